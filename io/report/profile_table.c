#include "io/report/profile_table.h"

#include <math.h>
#include <string.h>

bool profile_table_read(ProfileTable *profile, const Results *results, const Selection *selection, MdError *warnings,
                        MdError *err)
{
    static const char *const NEEDED[] = {"position", "number", "density", "temperature", "vx", "vy", "vz", NULL};
    const char *axis = setting_text(results_output(results, "profile"), "axis");
    *profile = (ProfileTable){.axis = !axis ? 2 : strcasecmp(axis, "x") == 0 ? 0 : strcasecmp(axis, "y") == 0 ? 1 : 2};
    if (!results_read_table(results, RESULT_PROFILE, NEEDED, selection, &profile->rows, warnings, err))
        return false;
    const double *step = columns_find(&profile->rows, "step"), *position = columns_find(&profile->rows, "position");
    const int64_t rows = profile->rows.rows;
    while (profile->bins < rows && step[profile->bins] == step[0])
        profile->bins++;
    profile->blocks = rows / profile->bins; /* A run may be in the middle of the last. */
    for (int64_t row = 1; row < rows; row++) {
        const bool begins = row % profile->bins == 0;
        if (begins ? step[row] <= step[row - 1] : step[row] != step[row - 1] || position[row] <= position[row - 1])
            return md_fail(err, MD_BAD_INPUT,
                           "%s: near step %.0f the rows are not %d bins in ascending order; use the file as mdrun "
                           "wrote it, or leave out that step with --from",
                           results->path[RESULT_PROFILE], step[row], profile->bins);
    }
    return true;
}

MdEstimate profile_table_mean(const ProfileTable *profile, const char *column, int bin, int64_t first)
{
    const bool is_of_particles = strcmp(column, "temperature") == 0 || column[0] == 'v';
    const double *values = columns_find(&profile->rows, column), *number = columns_find(&profile->rows, "number");
    const int64_t start = first * profile->bins + bin, end = profile->blocks * profile->bins;
    double sum = 0, weights = 0;
    for (int64_t row = start; row < end; row += profile->bins) {
        const double weight = is_of_particles ? number[row] : 1;
        sum += weight * values[row];
        weights += weight;
    }
    const double mean = sum / weights, mean_weight = weights / (double)(profile->blocks - first);
    MdAverage average = {0};
    for (int64_t row = start; row < end; row += profile->bins)
        md_average_add(&average, mean + (values[row] - mean) * (is_of_particles ? number[row] : 1) / mean_weight);
    return md_average_estimate(&average);
}
