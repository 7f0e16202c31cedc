/* A look at one member before any runs: whether it can, what it needs, and how far it has come. */
#ifndef IO_SWEEP_MEMBER_H
#define IO_SWEEP_MEMBER_H

#include "io/run/run.h"
#include "io/sweep/outcome.h"

/* It holds no pointer, so that ranks can send it. */
typedef struct {
    double particles, steps, steps_done; /* A minimisation counts at its longest. */
    double host_bytes, gpu_bytes;
    uint32_t input_sum;
    Fingerprint fingerprint;
} MemberPlan;

/* Writes nothing, and leaves the folder alone if `request` is NULL. The outcome is STATUS_STOPPED unless a restart
 * finds nothing to do. Several threads may call it. */
bool member_check(const Sweep *sweep, int member, const MdDevice *device, const RunRequest *request, MemberPlan *plan,
                  Outcome *outcome, MdError *warnings, MdError *err);

/* A member reads its input again as it starts, which may be days later. This fails if that has been edited. */
bool member_is_unchanged(const MemberPlan *plan, const Run *run, MdError *err);

#endif
