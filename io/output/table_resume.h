/* Takes over the table that an earlier run left, even if a spreadsheet has saved it since. */
#ifndef IO_OUTPUT_TABLE_RESUME_H
#define IO_OUTPUT_TABLE_RESUME_H

#include "io/output/csv_table.h"
#include "io/output/folder.h"

/* Opens the table with its rows up to `last_step`, for a run that goes on from `step`. If anything but later rows would
 * be lost, the old file is kept aside. */
bool table_resume(CsvTable *table, const Folder *folder, FolderFile file, int64_t stage, int64_t step,
                  int64_t last_step, MdError *warnings, MdError *err);

#endif
