/* The kinds of table that a run writes. A new kind takes a name here, a line in tables.c and a file in folder.h. */
#ifndef IO_OUTPUT_TABLES_H
#define IO_OUTPUT_TABLES_H

#include "io/output/csv_table.h"
#include "io/output/folder.h"
#include "io/output/profile.h"
#include "io/store/checkpoint.h"
#include "md/md.h"

typedef enum {
    TABLE_THERMO = MD_THERMO_ROW,
    TABLE_FLUX = MD_FLUX_ROW,
    TABLE_HEAT_FLUX = MD_HEAT_FLUX_ROW,
    TABLE_PROFILE = MD_PROFILE_ROW,
    TABLE_COUNT
} TableId;

enum { THERMO_MAX_COLUMNS = COLUMN_FIRST_MEASURED + MD_MAX_COLUMNS };

/* What a row may draw on. */
typedef struct {
    const Input *input;
    const MdRow *row;
    const ImageCounts *first_images;
    const ProfileAverage *profile;
    int bin;
} RowSource;

typedef struct {
    FolderFile file;
    int64_t (*every)(const Input *input); /* Steps between rows; 0 for no table. */
    bool (*start)(CsvTable *table, const char *path, const Input *input, const MdPlan *plan, MdError *err);
    void (*fill)(RowSource source, double *measured); /* The columns after `time`. */
} TableKind;

const TableKind *table_kind(TableId table);

#endif
