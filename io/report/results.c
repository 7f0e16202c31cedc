#include "io/report/results.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/input/syntax/parse.h"
#include "io/report/csv_reader.h"
#include "io/report/json.h"
#include "io/report/stages.h"
#include "io/store/checkpoint.h"
#include "io/store/dimension_names.h"
#include "io/store/file_names.h"
#include "io/text/reader.h"
#include "io/text/words.h"

static const struct {
    const char *name, *setting;
} FILES[RESULT_COUNT] = {
    [RESULT_INPUT] = {INPUT_FILE_NAME, NULL},
    [RESULT_SUMMARY] = {SUMMARY_FILE_NAME, NULL},
    [RESULT_THERMO] = {THERMO_FILE_NAME, NULL},
    [RESULT_FLUX] = {FLUX_FILE_NAME, "output.flux.every"},
    [RESULT_HEAT_FLUX] = {HEAT_FLUX_FILE_NAME, "output.heat_flux.every"},
    [RESULT_PROFILE] = {PROFILE_FILE_NAME, "output.profile"},
    [RESULT_TRAJECTORY] = {TRAJECTORY_FILE_NAME, "output.trajectory.every"},
    [RESULT_CHECKPOINT] = {CHECKPOINT_FILE_NAME, NULL},
    [RESULT_SWEEP] = {SWEEP_FILE_NAME, NULL},
    [RESULT_REPORT] = {"report.html", NULL},
};

static void find_units(Results *results)
{
    const char *name = setting_text(results->input, "units");
    name = name ? name : setting_text(results->summary, "units");
    if (!name || !text_to_units(name, &results->units))
        stored_units(results_particles(results), &results->units, &(bool){false});
}

bool results_open(Results *results, const char *name, MdError *warnings, MdError *err)
{
    *results = (Results){.name = name, .units = MD_UNITS_COUNT};
    struct stat status;
    if (stat(name, &status) != 0)
        return md_fail(err, MD_BAD_INPUT, "cannot open %s: %s", name, strerror(errno));
    if (strlen(name) > PATH_MAX - NAME_MAX)
        return md_fail(err, MD_BAD_INPUT, "the path %.40s... is too long", name);
    results->is_folder = S_ISDIR(status.st_mode);
    if (!results->is_folder) {
        snprintf(results->path[RESULT_TRAJECTORY], PATH_MAX, "%s", name);
        return true;
    }
    bool any = false;
    for (ResultFile file = 0; file < RESULT_COUNT; file++) {
        snprintf(results->path[file], PATH_MAX, "%s%s%s", name, name[strlen(name) - 1] == '/' ? "" : "/",
                 FILES[file].name);
        any |= file != RESULT_INPUT && results_have(results, file);
    }
    if (!any)
        return md_fail(err, MD_BAD_INPUT, "%s holds no results; name the output folder of a run, such as NAME-out",
                       name);
    if (results_have(results, RESULT_INPUT) &&
        (results->input_text = text_read_file(results->path[RESULT_INPUT], LONGEST_INPUT, warnings)))
        results->input = parse_text(results->input_text, results->path[RESULT_INPUT], warnings);
    if (results_have(results, RESULT_SUMMARY))
        results->summary = json_read(results->path[RESULT_SUMMARY], warnings);
    find_units(results);
    return stages_find(results, err);
}

void results_close(Results *results)
{
    free(results->input_text);
    free(results->first_steps);
    setting_free(results->input);
    setting_free(results->summary);
    *results = (Results){0};
}

bool results_have(const Results *results, ResultFile file)
{
    return access(results->path[file], F_OK) == 0;
}

bool results_require(const Results *results, ResultFile file, MdError *err)
{
    if (results_have(results, file))
        return true;
    if (!results->is_folder)
        return md_fail(err, MD_BAD_INPUT, "%s is a file; name the output folder of a run", results->name);
    if (results_have(results, RESULT_SWEEP))
        return md_fail(err, MD_BAD_INPUT, "%s holds a sweep; name one of its runs, such as the folder 1 in it",
                       results->name);
    if (FILES[file].setting)
        return md_fail(err, MD_BAD_INPUT, "there is no %s; run with `%s` set", results->path[file],
                       FILES[file].setting);
    return md_fail(err, MD_BAD_INPUT, "there is no %s; copy the whole output folder", results->path[file]);
}

const char *results_particles(const Results *results)
{
    return results->path[results_have(results, RESULT_TRAJECTORY) ? RESULT_TRAJECTORY : RESULT_CHECKPOINT];
}

const Setting *results_output(const Results *results, const char *name)
{
    return setting_member(setting_member(results->input, "output"), name);
}

MdDimension results_dimension(const Results *results, const char *column)
{
    const char *stored = setting_text(setting_member(results->summary, "dimensions"), column);
    char checkpointed[MD_NAME_CAPACITY];
    if (!results->summary) {
        checkpoint_dimension(results->path[RESULT_CHECKPOINT], column, checkpointed);
        stored = checkpointed;
    }
    for (MdDimension dimension = 0; stored && dimension_name(dimension); dimension++)
        if (strcmp(stored, dimension_name(dimension)) == 0)
            return dimension;
    for (int k = 0; k < MD_FIXED_COLUMNS; k++)
        if (strcmp(column, MD_FIXED_COLUMN[k].name) == 0)
            return MD_FIXED_COLUMN[k].dimension;
    return MD_ENERGY; /* Version 0.1 stored no dimensions, and all its other columns are energies. */
}

bool results_select_stage(const Results *results, int stage, Selection *selection, MdError *err)
{
    const int count = results->stage_count;
    if (count == 0)
        return md_fail(err, MD_BAD_INPUT, "no file in %s tells its stages; choose by time with --from", results->name);
    if (stage > count)
        return md_fail(err, MD_BAD_INPUT, "there is no stage %d: the run in %s has %d", stage, results->name, count);
    selection->first_step = results->first_steps[stage - 1] + 1;
    selection->last_step = results->first_steps[stage];
    return true;
}

bool results_may_select_stage(const Results *results, int stage, const Selection *selection)
{
    Selection own = selection_of_all();
    if (!results_select_stage(results, stage, &own, &(MdError){0}))
        return results->stage_count == 0;
    return own.first_step <= selection->last_step && selection->first_step <= own.last_step;
}

bool results_check_columns(const Results *results, ResultFile file, const Columns *table, const char *const *needed,
                           MdError *err)
{
    for (; *needed; needed++)
        if (!columns_find(table, *needed))
            return md_fail(err, MD_BAD_INPUT,
                           "%s: there is no column `%s` with numbers; use the file as mdrun wrote it",
                           results->path[file], *needed);
    return true;
}

bool results_read_table(const Results *results, ResultFile file, const char *const *needed, const Selection *selection,
                        Columns *table, MdError *warnings, MdError *err)
{
    const char *path = results->path[file];
    if (!results_require(results, file, err) || !csv_read(table, path, warnings, err) ||
        !results_check_columns(results, file, table, (const char *const[]){"step", "time", NULL}, err) ||
        !results_check_columns(results, file, table, needed, err))
        return false;
    const double *step = columns_find(table, "step"), *time = columns_find(table, "time");
    const int64_t stored = table->rows;
    table->rows = 0;
    for (int64_t row = 0; row < stored; row++) {
        if (!selection_takes(selection, row, stored, llround(step[row]), time[row]))
            continue;
        for (int k = 0; k < table->count; k++)
            table->columns[k].values[table->rows] = table->columns[k].values[row];
        table->rows++;
    }
    return table->rows > 0 ||
           md_fail(err, MD_BAD_INPUT, "none of the %lld rows of %s is in the range", (long long)stored, path);
}
