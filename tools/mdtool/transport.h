/* What the conductivities and viscosity share. Each has one series for the whole system, so errors come from blocks of
 * time. */
#ifndef TOOLS_MDTOOL_TRANSPORT_H
#define TOOLS_MDTOOL_TRANSPORT_H

#include "tools/mdtool/analysis.h"

/* Evenly spaced samples of a quantity with several components. */
typedef struct {
    MdCorrelation kind;
    int components;
    bool rattles;    /* It counts crossings of a face. */
    bool lacks_mean; /* Its mean has been taken out. */
    int64_t length;
    double interval;
    double *values;  /* [component][sample] */
    double *room;    /* As large; it starts with the latest correlation. */
    MdWindow window; /* The lags that give the coefficient. */
    bool settled;    /* The transport integral has stopped changing there. */
} Signal;

double thermo_mean(const Analysis *analysis, const char *column);
bool find_thermal_energy(Analysis *analysis, double *energy);

/* Returns its strength. */
double electric_field(const Analysis *analysis, double field[3]);

/* Makes room for the evenly spaced rows of `table`, of which `first` is the first. `values` needs free(). */
bool signal_start(Analysis *analysis, const Columns *table, Signal *signal, int64_t *first);

/* Sets the window, and leaves the correlation of the whole signal in `room`. */
bool signal_correlate(Analysis *analysis, Signal *signal);

/* Starts the curve with `time` and a column for the caller to fill. */
double *signal_start_curve(Analysis *analysis, const Signal *signal, int64_t rows, const char *name);

/* Takes the correlation from `room`, which it then reuses. `factor` turns the transport integral of one component into
 * the coefficient. NULL after a failure. */
Finding *signal_add_coefficient(Analysis *analysis, const Signal *signal, double factor, const char *name,
                                const char *unit);

/* The same for one component, over the window of them all. */
Finding *signal_add_component(Analysis *analysis, const Signal *signal, int component, double factor, const char *name,
                              const char *unit);

typedef struct {
    const char *name;
    double factor;
    const char *unit, *correlation_unit;
    const char *if_coarse, *if_rising; /* Why there may be no value. */
} GreenKubo;

/* Makes the curve of the running integral, and adds the coefficient or says why not. NULL after a failure. */
Finding *signal_green_kubo(Analysis *analysis, Signal *signal, const GreenKubo *integral);

/* Adds the mean of one value for each row of thermo.csv, without the transient at their start. Its curve is their
 * running mean. NULL after a failure. */
Finding *add_steady_mean(Analysis *analysis, const double *values, const char *name, const char *unit);

#endif
