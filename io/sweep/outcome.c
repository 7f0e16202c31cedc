#include "io/sweep/outcome.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/output/csv_table.h"
#include "io/report/results.h"
#include "io/store/turns.h"
#include "io/text/atomic_file.h"
#include "md/model/memory.h"

static void add_quantity(Outcome *outcome, const char *name, double mean, double error)
{
    if (outcome->count == MD_MAX_COLUMNS)
        return;
    Quantity *quantity = &outcome->quantities[outcome->count++];
    *quantity = (Quantity){.mean = mean, .error = error};
    snprintf(quantity->name, sizeof quantity->name, "%.*s", MD_NAME_CAPACITY - 1, name);
}

static bool take_last_row(const Results *results, Outcome *outcome, MdError *err)
{
    const Selection all = selection_of_all();
    Columns table = {0};
    const bool read =
        results_read_table(results, RESULT_THERMO, (const char *[]){NULL}, &all, &table, &(MdError){0}, err);
    for (int k = COLUMN_FIRST_MEASURED; read && k < table.count; k++)
        add_quantity(outcome, table.columns[k].name, table.columns[k].values[table.rows - 1], NAN);
    columns_free(&table);
    return read;
}

static bool take_results(const Results *results, Outcome *outcome, MdError *err)
{
    const Setting *stages = setting_member(results->summary, "stages");
    const Setting *averages = setting_member(results->summary, "averages");
    if (!setting_integer(results->summary, "finished") || setting_count(stages) == 0)
        return md_fail(err, MD_FAILURE, "%s does not tell of a finished run", results->path[RESULT_SUMMARY]);
    const bool ends_with_dynamics = setting_member(setting_item(stages, setting_count(stages) - 1), "averages");
    if (!ends_with_dynamics || !setting_member(averages, "potential"))
        return take_last_row(results, outcome, err);
    for (int k = 0; k < averages->count; k++) {
        const Setting *average = averages->items[k];
        add_quantity(outcome, average->name, setting_real(average, "mean"), setting_real(average, "error"));
    }
    return true;
}

bool outcome_read(const char *folder, Outcome *outcome, MdError *err)
{
    Results results;
    turn_begin();
    const bool opened = results_open(&results, folder, &(MdError){0}, err);
    turn_end();
    outcome->count = 0;
    const bool read = opened && take_results(&results, outcome, err);
    results_close(&results);
    if (read)
        outcome->status = STATUS_FINISHED;
    return read;
}

const Quantity *outcome_find(const Outcome *outcome, const char *name)
{
    for (int k = 0; k < outcome->count; k++)
        if (strcmp(outcome->quantities[k].name, name) == 0)
            return &outcome->quantities[k];
    return NULL;
}

/* The names that any member has, in the order of their first appearance. */
typedef struct {
    int count;
    const char **names;
} Heading;

static void add_to_heading(Heading *heading, const char *name)
{
    for (int k = 0; k < heading->count; k++)
        if (strcmp(heading->names[k], name) == 0)
            return;
    heading->names[heading->count++] = name;
}

static void put_heading(FILE *out, const Sweep *sweep, const Heading *heading)
{
    fputs("run", out);
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        const char *path = sweep->axes[axis].path;
        fputc(',', out);
        csv_put_text(out, strcmp(path, "run") == 0 ? "run_value" : path);
    }
    for (int k = 0; k < 2 * heading->count; k++) {
        char name[LABEL_CAPACITY];
        snprintf(name, sizeof name, "%s%s", heading->names[k / 2], k % 2 ? "_error" : "");
        fputc(',', out);
        csv_put_text(out, name);
    }
    fputs(",status\n", out);
}

static void put_row(FILE *out, const Sweep *sweep, const Heading *heading, int member, const Outcome *outcome)
{
    fprintf(out, "%d", member + 1);
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        const Setting *value = sweep_value(sweep, member, axis);
        const char *text = value->type == SETTING_TEXT ? value->text : sweep_value_text(sweep, member, axis);
        fputc(',', out);
        if (value->type == SETTING_INTEGER)
            fprintf(out, "%lld", (long long)value->integer);
        else if (value->type == SETTING_REAL)
            fputs(text, out);
        else
            csv_put_text(out, text);
    }
    for (int k = 0; k < heading->count; k++) {
        const Quantity *quantity = outcome_find(outcome, heading->names[k]);
        csv_put_number(out, quantity ? quantity->mean : NAN);
        csv_put_number(out, quantity ? quantity->error : NAN);
    }
    fprintf(out, ",%d\n", (int)outcome->status);
}

bool outcomes_write(const char *path, const Sweep *sweep, const Outcome *outcomes, MdError *err)
{
    const int most = MD_FIXED_COLUMNS + sweep->member_count * MD_MAX_COLUMNS;
    Heading heading = {.names = md_allocate(most, sizeof(char *), "the table of a sweep", err)};
    AtomicFile file;
    bool written = heading.names && atomic_file_open(&file, path, err);
    if (written) {
        for (int k = 0; k < MD_FIXED_COLUMNS; k++)
            add_to_heading(&heading, MD_FIXED_COLUMN[k].name);
        for (int member = 0; member < sweep->member_count; member++)
            for (int k = 0; k < outcomes[member].count; k++)
                add_to_heading(&heading, outcomes[member].quantities[k].name);
        put_heading(file.stream, sweep, &heading);
        for (int member = 0; member < sweep->member_count; member++)
            put_row(file.stream, sweep, &heading, member, &outcomes[member]);
        written = atomic_file_commit(&file, err);
    }
    free((void *)heading.names);
    return written;
}
