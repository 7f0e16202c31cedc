/* Named columns of numbers, and their CSV form. */
#ifndef IO_REPORT_COLUMNS_H
#define IO_REPORT_COLUMNS_H

#include <stdio.h>

#include "md/model/system.h"

enum { LABEL_CAPACITY = 2 * MD_NAME_CAPACITY + 32 };

typedef struct {
    char name[LABEL_CAPACITY];
    double *values;
} NamedColumn;

/* Start from `Columns table = {.rows = ...}`. */
typedef struct {
    int64_t rows;
    int count;
    NamedColumn *columns;
} Columns;

/* Adds a column of zeros and returns it, or NULL. */
double *columns_add(Columns *table, MdError *err, const char *format, ...) __attribute__((format(printf, 3, 4)));
void columns_free(Columns *table);

/* The last column of this name, or NULL. */
double *columns_find(const Columns *table, const char *name);

void csv_write(const Columns *table, FILE *out);

/* A cell that every reader takes for text: quoted if need be, and never a spreadsheet's formula. */
void csv_put_text(FILE *out, const char *text);

/* A cell after a comma; empty if the number is not finite. */
void csv_put_number(FILE *out, double number);

#endif
