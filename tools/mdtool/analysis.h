/* One analysis: what it reads, and the curve and the numbers that it leaves. */
#ifndef TOOLS_MDTOOL_ANALYSIS_H
#define TOOLS_MDTOOL_ANALYSIS_H

#include "io/report/chart.h"
#include "io/report/quantities.h"
#include "md/analysis/molecules.h"
#include "md/analysis/series.h"
#include "tools/mdtool/tool.h"

/* Columns by pair of species grow as the square, and S(q) also needs a mesh for each species. */
enum { MOST_RDF_SPECIES = 64, MOST_SQ_SPECIES = 32, MOST_FINDINGS = MOST_RDF_SPECIES * MOST_RDF_SPECIES };
_Static_assert((int)MOST_FINDINGS > (int)MD_MAX_SPECIES, "each species has a diffusion coefficient");

typedef struct {
    char name[LABEL_CAPACITY];
    double value, error; /* Each is NAN if it is unknown. */
    const char *unit;
    char remark[LABEL_CAPACITY];
} Finding;

typedef struct {
    Tool *tool;
    const Options *options;
    MdError *warnings, *err;
    const Results *results;
    Selection selection;
    MdUnitSystem units;
    const UnitLabels *labels;
    Frames frames;
    MdMoleculeList molecules; /* These two are empty until they are asked for. */
    MdSystem centres;
    bool has_failed; /* While reading a frame. */
    Columns table;   /* The rows of thermo.csv. */

    Columns curve;
    Chart chart;
    char columns[4 * LABEL_CAPACITY]; /* What they mean, with their units. */
    int finding_count;
    Finding findings[MOST_FINDINGS];
} Analysis;

Analysis *analysis_new(Tool *tool, const Results *results);
void analysis_free(Analysis *analysis);

bool analyze_rdf(Analysis *analysis);
bool analyze_rdf_for_report(Analysis *analysis);
bool analyze_sq(Analysis *analysis);
bool analyze_density(Analysis *analysis);
bool analyze_msd(Analysis *analysis);
bool analyze_vacf(Analysis *analysis);
bool analyze_chains(Analysis *analysis);
bool analyze_rmsd(Analysis *analysis);
bool analyze_dielectric(Analysis *analysis);
bool analyze_tension(Analysis *analysis);
bool analyze_thermo(Analysis *analysis);
bool analyze_conductivity(Analysis *analysis);
bool analyze_viscosity(Analysis *analysis);
bool analyze_thermal_conductivity(Analysis *analysis);

/* Opens the selected frames and reads the first. Only the species that have particles are kept, and more than
 * `most_species` become one. */
bool analysis_open_frames(Analysis *analysis, int most_species);

/* The same again, after particles have changed species or become MD_LEFT_OUT. False if none is left. */
bool analysis_keep_species(Analysis *analysis, int most);

/* Like frames_read, but it joins up `molecules` and moves `centres`. The second also shows the progress. */
bool analysis_read_frame(Analysis *analysis, int64_t k);
bool analysis_next_frame(Analysis *analysis, const char *task, int64_t k);

/* False also if the frame is damaged, which changes the list. */
bool analysis_read_intact_frame(Analysis *analysis, int64_t k);

/* A curve with a row for each frame. Its `time` is filled in at the end, when damaged frames have left the list. */
bool analysis_start_curve_of_frames(Analysis *analysis);
bool analysis_end_curve_of_frames(Analysis *analysis);

/* Reads the selected rows of thermo.csv into `table`. */
bool analysis_read_thermo(Analysis *analysis, const char *const *needed);

/* Leaves the run's last frame in `frames`. */
bool analysis_read_last_frame(Analysis *analysis);

/* The selection for a second table. --frames counts the rows of the first, and the second's follow by their times. */
Selection analysis_selection_beside(const Analysis *analysis, const Columns *first);

/* Fails, saying what the input would have told, if there is none. */
bool analysis_require_input(Analysis *analysis, const char *question);

/* The last stage of the input that passes the test, among those of `table`'s rows, or else of the frames; or NULL. */
const Setting *analysis_find_stage(const Analysis *analysis, bool (*test)(const Setting *stage));

/* Each fails if those stages are several, if any of them drives its sample, or if any shears it. */
bool analysis_require_one_stage(Analysis *analysis);
bool analysis_require_rest(Analysis *analysis);
bool analysis_refuse_shear(Analysis *analysis, const char *quantity);

/* Warns, in one line, of the THERMO_STATE_COLUMNS that have not settled in `table`, unless it is a minimisation. */
void analysis_check_settled(Analysis *analysis);

Finding *analysis_add_finding(Analysis *analysis, double value, double error, const char *unit, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

void finding_add_remark(Finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Takes the number away, and leaves the reason as its remark. */
void finding_withhold(Finding *finding, const char *reason);

/* The same, unless the user has chosen the lags: then the number stays, with the reason as a remark and a warning. */
void analysis_doubt(Analysis *analysis, Finding *finding, const char *reason);

void analysis_describe_columns(Analysis *analysis, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Charts `count` columns of the curve, from `first` on, against its column 0. */
void analysis_chart(Analysis *analysis, const char *title, const char *x_unit, const char *y_unit, int first,
                    int count);

/* The evenly spaced stretch of `time` that correlations can use. Warns if it leaves out more than the ends. */
bool analysis_even_stretch(Analysis *analysis, const double *time, int64_t count, MdWindow *stretch);

/* The lags of --fit, or else `window` as it came, made to hold two of the first `count` lags at least. */
bool analysis_fit_window(Analysis *analysis, double interval, int64_t count, MdWindow *window);

/* How many lags --max asks for, or else `usual`; at most `count`. */
int64_t analysis_lag_count(const Analysis *analysis, double interval, int64_t usual, int64_t count);

void analysis_remark_on_window(const Analysis *analysis, Finding *finding, double interval, MdWindow window);

#endif
