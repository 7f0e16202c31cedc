/* When an output falls due. It depends on the step alone, so a restarted run keeps the same grid. */
#ifndef IO_RUN_SCHEDULE_H
#define IO_RUN_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t every;    /* 0 for never. */
    bool log_spacing; /* Also 1, 2, 4, ... steps into each block of `every` steps. */
    bool at_minima;   /* Also where a minimisation ends, which only the run can tell. */
} Schedule;

bool schedule_due(Schedule schedule, int64_t step);

/* The first step after `step` that is due, or INT64_MAX. */
int64_t schedule_next(Schedule schedule, int64_t step);

#endif
