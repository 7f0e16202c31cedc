/* What became of a member, and sweep.csv, which has a row for each. */
#ifndef IO_SWEEP_OUTCOME_H
#define IO_SWEEP_OUTCOME_H

#include "io/run/status.h"
#include "io/sweep/sweep.h"
#include "md/md.h"

typedef struct {
    char name[MD_NAME_CAPACITY];
    double mean, error; /* Not finite if unknown. */
} Quantity;

/* It holds no pointer, so that ranks can send it. */
typedef struct {
    Status status;
    int count; /* 0 unless the member has finished. */
    Quantity quantities[MD_MAX_COLUMNS];
} Outcome;

/* Fails unless `folder` holds a finished run. If that ends with a minimisation or has no averages, the last row of
 * thermo.csv stands for them. */
bool outcome_read(const char *folder, Outcome *outcome, MdError *err);

/* NULL if the member has none of this name. */
const Quantity *outcome_find(const Outcome *outcome, const char *name);

/* `outcomes` is by member. */
bool outcomes_write(const char *path, const Sweep *sweep, const Outcome *outcomes, MdError *err);

#endif
