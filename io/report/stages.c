#include "io/report/stages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/report/csv_reader.h"
#include "io/store/checkpoint.h"
#include "md/model/memory.h"

static void copy_from_summary(Results *results, const Setting *stages)
{
    for (int k = 0; k < setting_count(stages); k++) {
        const Setting *stage = setting_item(stages, k);
        const char *kind = setting_text(stage, "kind");
        /* A rerun's rows have the steps of its frames. */
        results->first_steps[k] = kind && strcmp(kind, "rerun") == 0 ? -1 : setting_integer(stage, "first_step");
        if (setting_member(setting_member(stage, "averages"), "potential"))
            results->last_stage = k + 1;
    }
    results->stage_count = setting_count(stages);
}

/* A minimisation ends with a row, and its time stands still. */
static int64_t end_of_minimisation(const double *step, const double *time, int64_t rows, int64_t first_step)
{
    int64_t row = 0;
    while (row + 1 < rows && step[row] < (double)first_step)
        row++;
    while (row + 1 < rows && time[row + 1] == time[row])
        row++;
    return llround(step[row]);
}

/* The checkpoint has the stages that had begun by its step. The later ones follow, as far as the rows have come. */
static void follow_input(Results *results, const Setting *stages, const Columns *thermo)
{
    const double *step = columns_find(thermo, "step"), *time = columns_find(thermo, "time");
    if (!step || !time || thermo->rows == 0)
        return;
    const int count = setting_count(stages);
    int64_t *first = results->first_steps;
    const int recorded = checkpoint_first_steps(results->path[RESULT_CHECKPOINT], count, first);
    for (int k = 0; k < count && (k == 0 || (double)first[k] < step[thermo->rows - 1]); k++) {
        const Setting *stage = setting_item(stages, k), *minimize = setting_member(stage, "minimize");
        const double steps = minimize
                                 ? fmin(setting_real(minimize, "max_steps"),
                                        (double)(end_of_minimisation(step, time, thermo->rows, first[k]) - first[k]))
                                 : setting_real(stage, "steps");
        if (k + 1 >= recorded)
            first[k + 1] = first[k] + (int64_t)steps;
        if (!minimize && fmin((double)first[k + 1], step[thermo->rows - 1]) > (double)first[k])
            results->last_stage = k + 1;
        results->stage_count = k + 1;
    }
}

bool stages_find(Results *results, MdError *err)
{
    const Setting *stages =
        results->summary ? setting_member(results->summary, "stages") : setting_member(results->input, "run");
    if (!(results->first_steps = md_allocate(setting_count(stages) + 1, sizeof(int64_t), "the stages", err)))
        return false;
    Columns thermo = {0};
    MdError unheard = {0};
    if (results->summary)
        copy_from_summary(results, stages);
    else if (stages && csv_read(&thermo, results->path[RESULT_THERMO], &unheard, &unheard))
        follow_input(results, stages, &thermo);
    results->first_steps[setting_count(stages)] = INT64_MAX;
    columns_free(&thermo);
    return true;
}
