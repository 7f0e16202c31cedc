/* The runs of a sweep, or its members: every combination of some settings' values, the last setting fastest. They count
 * from 0 here, and from 1 for users. */
#ifndef IO_SWEEP_SWEEP_H
#define IO_SWEEP_SWEEP_H

#include <limits.h>

#include "io/input/input.h"
#include "io/input/syntax/setting.h"

enum { SWEEP_MOST_MEMBERS = 10000 };

typedef struct {
    char *path;
    Setting *values;  /* A list. */
    char **overrides; /* [value] PATH=VALUE, on one line. */
    int stride;       /* Members from one value to the next. */
} SweepAxis;

typedef struct {
    InputRequest input; /* What all members share. */
    const char *folder;
    int axis_count, member_count;
    SweepAxis *axes;
} Sweep;

/* Each of `axes` is PATH=[A, B, ...], and must outlive the sweep. Needs sweep_free either way. */
bool sweep_parse(Sweep *sweep, InputRequest input, const char *folder, const char *const *axes, int axis_count,
                 MdError *err);
void sweep_free(Sweep *sweep);

/* A member's value along an axis, and the way in which --set would spell it. */
const Setting *sweep_value(const Sweep *sweep, int member, int axis);
const char *sweep_value_text(const Sweep *sweep, int member, int axis);

void sweep_member_folder(const Sweep *sweep, int member, char folder[PATH_MAX]);

/* Writes "run 3 (seed=1, run.dt=0.002)". */
void sweep_name_member(const Sweep *sweep, int member, FILE *out);

/* Adds each line of `problems` to `err`, after the member's name. */
void sweep_blame(const Sweep *sweep, int member, const MdError *problems, MdError *err);

/* As input_load, with the member's values after all other overrides. The member has all its particles. */
bool sweep_load(const Sweep *sweep, int member, Input *input, MdError *warnings, MdError *err);

#endif
