/* What a data file says about its types beside their masses: coefficients and labels, as they stand in it. */
#ifndef IO_STRUCTURE_TYPE_TABLES_H
#define IO_STRUCTURE_TYPE_TABLES_H

#include "md/model/system.h"

enum { MAX_COEFF_COLUMNS = 1 + 3 * MD_MAX_FOURIER_TERMS, MAX_BONDED_TYPES = 100000 };

typedef struct {
    int a, b; /* Types, from 0. They differ only in PairIJ Coeffs. */
    int count;
    double values[MAX_COEFF_COLUMNS];
    char style[MD_NAME_CAPACITY]; /* The row's own, as under `hybrid`, or "". */
    int64_t line;                 /* 0 if the row is not from a text file. */
} CoeffsRow;

typedef struct {
    int count;
    CoeffsRow *rows;
    char style_hint[MD_NAME_CAPACITY]; /* The comment on the section's heading, or "". */
} CoeffsTable;

/* The tables of bonded interactions come first, by their kind. */
enum { PAIR_COEFFS_TABLE = MD_BONDED_KINDS, COEFFS_TABLE_COUNT };

typedef struct {
    CoeffsTable coeffs[COEFFS_TABLE_COUNT];
    char (*labels[MD_BONDED_KINDS])[MD_NAME_CAPACITY]; /* [kind][type], or NULL for a kind that has none. */
    bool has_twins[MD_TOPOLOGY_KINDS]; /* The file's types are followed by a copy of each, for the items that are held.
                                        */
    bool needs_topology;               /* The force field is in a prmtop file, and in none of these. */
} TypeTables;

/* How many types a file has. It numbers a twin as its original. `tables` may be NULL. */
int type_tables_count(const TypeTables *tables, const MdSystem *system, MdBondedKind kind);

/* The type, from 0, that a number or a label stands for; or -1. */
int type_tables_find(const TypeTables *tables, const MdSystem *system, MdBondedKind kind, const char *word);

/* Whether the rows go by their own styles. */
bool coeffs_are_hybrid(const CoeffsTable *table);

void coeffs_table_free(CoeffsTable *table);
void type_tables_free(TypeTables *tables);

#endif
