/* profile.csv, whose rows are a block of bins for each time. */
#ifndef IO_REPORT_PROFILE_TABLE_H
#define IO_REPORT_PROFILE_TABLE_H

#include "io/report/results.h"
#include "md/analysis/average.h"

typedef struct {
    Columns rows;
    int bins, axis;
    int64_t blocks;
} ProfileTable;

/* The selection may not be a slice. `rows` needs columns_free either way. */
bool profile_table_read(ProfileTable *profile, const Results *results, const Selection *selection, MdError *warnings,
                        MdError *err);

/* One bin's mean over the blocks from `first` on. Temperatures and velocities are means over the particles, so that the
 * zeros of an empty bin do not count; they are NAN if it is always empty. */
MdEstimate profile_table_mean(const ProfileTable *profile, const char *column, int bin, int64_t first);

#endif
