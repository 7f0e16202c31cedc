#include "io/report/sweep_page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/report/csv_reader.h"
#include "io/report/figures.h"
#include "io/report/html.h"
#include "io/report/quantities.h"
#include "md/model/memory.h"

typedef struct {
    TextTable table;
    int end_of_paths; /* The swept paths are the columns from 1 up to this. */
    int x;            /* The column on the charts' axis: a path, or `run`. */
    Results member;   /* The first that can be read, which tells the units. */
    char member_name[PATH_MAX];
    int family_count; /* Runs that differ in nothing but x and their seed. */
    char families[CHART_MOST_CURVES][LABEL_CAPACITY];
} Scan;

static const char *name_of(const Scan *scan, int column)
{
    return text_table_cell(&scan->table, -1, column);
}

static bool is_seed(const Scan *scan, int column)
{
    return strcmp(name_of(scan, column), "seed") == 0;
}

/* 0 unless all are numbers. */
static int count_values(const Scan *scan, int column)
{
    int count = 0;
    for (int64_t row = 0; row < scan->table.rows; row++) {
        if (isnan(text_table_number(&scan->table, row, column)))
            return 0;
        int64_t first = 0;
        while (strcmp(text_table_cell(&scan->table, first, column), text_table_cell(&scan->table, row, column)) != 0)
            first++;
        count += first == row;
    }
    return count;
}

static void choose_axis(Scan *scan)
{
    for (int column = 1, most = 1; column < scan->end_of_paths; column++) {
        const int count = is_seed(scan, column) ? 0 : count_values(scan, column);
        if (count > most) {
            most = count;
            scan->x = column;
        }
    }
}

static void name_family(const Scan *scan, int64_t row, char name[LABEL_CAPACITY])
{
    name[0] = '\0';
    for (int column = 1; column < scan->end_of_paths; column++) {
        const char *path = name_of(scan, column), *dot = strrchr(path, '.');
        const size_t used = strlen(name);
        if (column != scan->x && !is_seed(scan, column))
            snprintf(name + used, LABEL_CAPACITY - used, "%s%s %s", used > 0 ? ", " : "", dot ? dot + 1 : path,
                     text_table_cell(&scan->table, row, column));
    }
}

/* `family_count` if it is new. */
static int family_of(const Scan *scan, const char *name)
{
    int family = 0;
    while (family < scan->family_count && strcmp(scan->families[family], name) != 0)
        family++;
    return family;
}

/* More than can be told apart become one. */
static void find_families(Scan *scan)
{
    for (int64_t row = 0; row < scan->table.rows; row++) {
        char name[LABEL_CAPACITY];
        name_family(scan, row, name);
        if (family_of(scan, name) == CHART_MOST_CURVES) {
            scan->family_count = 1;
            return;
        }
        if (family_of(scan, name) == scan->family_count)
            memcpy(scan->families[scan->family_count++], name, sizeof name);
    }
}

static const char *unit_of(const Scan *scan, int column)
{
    const Results *member = &scan->member;
    return member->units == MD_UNITS_COUNT
               ? ""
               : dimension_unit(member->units, results_dimension(member, name_of(scan, column)));
}

static double error_of(const Scan *scan, int64_t row, int column)
{
    char name[LABEL_CAPACITY];
    snprintf(name, sizeof name, "%s_error", name_of(scan, column));
    return text_table_number(&scan->table, row, text_table_column(&scan->table, name));
}

/* Those that differ among the runs, and that a run's own report would show. */
static bool is_shown(const Scan *scan, int column)
{
    static const char ERROR[] = "_error";
    const char *name = name_of(scan, column), *ending = strrchr(name, '_');
    if ((ending && strcmp(ending, ERROR) == 0) || strcmp(name, "status") == 0 || strcmp(name, "conserved") == 0 ||
        strcmp(name, "total") == 0 || !thermo_is_headline(name, results_dimension(&scan->member, name)))
        return false;
    double low = INFINITY, high = -INFINITY;
    for (int64_t row = 0; row < scan->table.rows; row++) {
        low = fmin(low, text_table_number(&scan->table, row, column));
        high = fmax(high, text_table_number(&scan->table, row, column));
    }
    return high > low || (high == low && strcmp(name, "potential") == 0);
}

static void add_figure(Figures *figures, const Scan *scan, int column)
{
    const TextTable *table = &scan->table;
    double *x =
        figure_begin(figures, table->rows, (AxisLabel){name_of(scan, scan->x), ""},
                     (AxisLabel){name_of(scan, column), unit_of(scan, column)}, "Mean %s", name_of(scan, column));
    for (int family = 0; family < scan->family_count; family++) {
        double *errors, *values = figure_add_points(figures, scan->families[family], &errors);
        for (int64_t row = 0; values && row < table->rows; row++) {
            char name[LABEL_CAPACITY];
            name_family(scan, row, name);
            x[row] = text_table_number(table, row, scan->x);
            if (scan->family_count > 1 && family_of(scan, name) != family)
                continue;
            values[row] = text_table_number(table, row, column);
            errors[row] = error_of(scan, row, column);
        }
    }
}

static const char *state_of(const Scan *scan, int64_t row)
{
    enum { UNFINISHED = 75 };
    const double status = text_table_number(&scan->table, row, text_table_column(&scan->table, "status"));
    return status == UNFINISHED ? "not finished" : status > 0 ? "failed" : "";
}

static void put_runs(FILE *out, const Scan *scan, const int *shown, int count)
{
    fputs("<section class=\"wide\"><h2>Runs</h2>\n<table><tr>", out);
    for (int column = 0; column < scan->end_of_paths; column++)
        html_put_element(out, "<th>", name_of(scan, column), "");
    for (int k = 0; k < count; k++) {
        html_put_element(out, "<th>", name_of(scan, shown[k]), "");
        fprintf(out, " <small>%s</small>", unit_of(scan, shown[k]));
    }
    fputs("<th>\n", out);
    for (int64_t row = 0; row < scan->table.rows; row++) {
        fputs("<tr>", out);
        for (int column = 0; column < scan->end_of_paths; column++)
            html_put_element(out, "<td>", text_table_cell(&scan->table, row, column), "");
        for (int k = 0; k < count; k++)
            fprintf(out, "<td>%s",
                    rounded(text_table_number(&scan->table, row, shown[k]), error_of(scan, row, shown[k])).text);
        fprintf(out, "<td>%s\n", state_of(scan, row));
    }
    fputs("</table>\n<p>Means over each run's last stage. <code>mdtool plot</code> on a run's folder shows the "
          "rest.</p></section>\n",
          out);
}

static void open_member(Scan *scan, const Results *sweep)
{
    for (int64_t row = 0; row < scan->table.rows; row++) {
        MdError unheard = {0};
        results_close(&scan->member);
        snprintf(scan->member_name, PATH_MAX, "%s/%.0f", sweep->name, text_table_number(&scan->table, row, 0));
        if (results_open(&scan->member, scan->member_name, &unheard, &unheard) && scan->member.summary)
            return;
    }
}

static bool put_page(FILE *out, const Scan *scan, const Results *sweep, MdError *warnings, MdError *err)
{
    Figures figures = {.err = err};
    int shown[MOST_FIGURES], count = 0, lacking = 0;
    for (int column = scan->end_of_paths; column < scan->table.count && count < MOST_FIGURES; column++)
        if (is_shown(scan, column))
            add_figure(&figures, scan, shown[count++] = column);
    for (int64_t row = 0; row < scan->table.rows; row++)
        lacking += *state_of(scan, row) != '\0';
    if (lacking > 0)
        md_fail(warnings, MD_BAD_INPUT, "%d of the %lld runs have failed or not finished, and have no averages",
                lacking, (long long)scan->table.rows);
    if (!figures.has_failed) {
        html_begin(out, sweep->name);
        fprintf(out, "A sweep of %lld runs", (long long)scan->table.rows);
        html_begin_sections(out, warnings->text);
        html_put_charts(out, figures.charts, figures.count);
        put_runs(out, scan, shown, count);
        html_end(out, "Settings of one run", scan->member.input_text);
    }
    figures_free(&figures);
    return !figures.has_failed;
}

/* The means follow the paths, and must be numbers or empty. */
static bool check_means(Scan *scan, const char *path, MdError *err)
{
    const TextTable *table = &scan->table;
    scan->end_of_paths = text_table_column(table, MD_FIXED_COLUMN[0].name);
    if (scan->end_of_paths < 0 || text_table_column(table, "run") != 0 || table->rows == 0)
        return md_fail(
            err, MD_BAD_INPUT,
            "%s: expected `run` first, `%s` later, and a row for each run; `mdrun --restart` writes it again", path,
            MD_FIXED_COLUMN[0].name);
    for (int64_t row = 0; row < table->rows; row++)
        for (int column = 0; column < text_table_column(table, "status"); column++)
            if ((column == 0 || (column >= scan->end_of_paths && *text_table_cell(table, row, column))) &&
                isnan(text_table_number(table, row, column)))
                return md_fail(
                    err, MD_BAD_INPUT, "%s:%lld: `%s` is \"%.40s\", which is not a number; mend or remove the row",
                    path, (long long)table->lines[row], name_of(scan, column), text_table_cell(table, row, column));
    return true;
}

bool sweep_page_write(FILE *out, const Results *sweep, MdError *warnings, MdError *err)
{
    const char *path = sweep->path[RESULT_SWEEP];
    Scan *scan = md_allocate(1, sizeof *scan, "a sweep", err);
    if (!scan)
        return false;
    bool done = csv_read_texts(&scan->table, path, "run", err) && check_means(scan, path, err);
    if (done) {
        open_member(scan, sweep);
        choose_axis(scan);
        find_families(scan);
        done = put_page(out, scan, sweep, warnings, err);
    }
    results_close(&scan->member);
    text_table_free(&scan->table);
    free(scan);
    return done;
}
