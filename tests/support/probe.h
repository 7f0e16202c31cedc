/* A potential for testing neighbour lists: a soft Morse repulsion. It is finite at r = 0, so particles may lie
 * anywhere, and at the cutoff it still has a tenth of its largest energy and force, so a single missed pair shows. */
#ifndef TESTS_SUPPORT_PROBE_H
#define TESTS_SUPPORT_PROBE_H

#include "md/neighbors/grid.h"
#include "tests/support/trial.h"

#define PROBE_CUTOFF 2.5

typedef enum { FORMULA, TABLE, ALLOY } Probe;

typedef struct {
    int cells[3];
    double spacing, skin;
    const char *boundary; /* The first letter of each. */
    Probe probe;
    double strain_rate[6];
    const char *baths; /* More keys for the stage, or NULL. */
} ProbeSetup;

/* Two species on a simple cubic lattice, with speeds of about 1 and steps of 0.02. */
Trial *load_probe(ProbeSetup s);

/* Holds the particles' present energies and forces to sums over all their neighbours. */
void check_pairs(Trial *trial);

/* Starts the trial, and checks its pairs then and after each advance. */
void check_run(Trial *trial, int checks, int steps_between);

/* Runs straight through, and again with stops, reads and a new simulation at each. */
void check_stops_change_no_bit(Trial *trial, int stops, int steps_between);

/* What the rules choose for the trial's box, so that a change to them cannot quietly leave a path untested. */
Grid probe_layout(const Trial *trial, bool on_gpu);
bool probe_is_inspected(const Trial *trial, bool on_gpu);

#endif
