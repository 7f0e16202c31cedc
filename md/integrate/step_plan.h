/* A step as a list of operations:
 *
 *     barostat, half a kick, SHAKE, drift  |  forces, half a kick, RATTLE, baths, barostat, thermostat
 *                 opening                                          closing
 *
 * A Langevin step opens with both half kicks, and has its noise within the drift (langevin.h).
 *
 * A plan covers the closing of one step and the opening of the next, or either alone. */
#ifndef MD_INTEGRATE_STEP_PLAN_H
#define MD_INTEGRATE_STEP_PLAN_H

#include "md/forces/force_sum.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each has a cpu_PREFIX_step and a gpu_PREFIX_step. */
/* clang-format off */
#define STEP_KINDS(X)                                                                                                  \
    X(PUSH, push)     /* Half a kick in a magnetic field, or at relativistic speeds. */                                \
    X(SHAKE, shake) X(RATTLE, rattle) X(CONSTRAINT_VIRIAL, constraint_virial)                                          \
    X(ELECTRONS, electrons) X(LANGEVIN, langevin) X(CATCH_UP, catch_up)                                                \
    X(BOOK_HEAT, book_heat) /* Takes what a Langevin bath has given out of the reservoir. */                           \
    X(SUM, sum)       /* Sums kinetic energy and virial for the thermostat and the barostat. */                        \
    X(COUPLE, couple) /* Advances their own variables. */                                                              \
    X(SCALE, scale)   /* Scales the velocities, and gives the opening half kick. */                                    \
    X(HASTE, haste) X(PACE, pace) /* With `max_move`: find the step's length, and set it. */ \
    X(DRIFT, drift) X(PLACE_SITES, place_sites)                                                                        \
    X(DESCEND, descend) X(EMIT, emit) X(INSPECT, inspect) /* In no plan: the driver queues these itself. */
/* clang-format on */

#define AS_KIND(id, prefix) STEP_##id,
typedef enum {
    STEP_KINDS(AS_KIND) STEP_CLOSE_RIGID, /* RATTLE and SUM in one kernel. Only a GPU has these three. */
    STEP_OPEN_RIGID,                      /* SCALE, SHAKE and DRIFT, and with `parts` the RATTLE before them. */
    STEP_LANGEVIN_RIGID,                  /* LANGEVIN with its constraints. */
    STEP_FORCES,                          /* The driver calls the forces itself. */
    STEP_KICK,                            /* Always fused into the forces. */
} StepKind;
#undef AS_KIND

typedef struct {
    StepKind kind;
    bool closes, opens;
    bool on_spare;       /* It changes the spare velocities. */
    unsigned due, parts; /* The latter are its kind's own. */
    Tally tally;
    AfterForces after;
    const void *data; /* Its kind's own. */
} StepOp;

static inline StepHalves halves_of(const StepOp *op, int64_t step)
{
    const StepHalves halves = {step, op->closes, op->opens, op->due};
    return halves;
}

enum { MAX_BATHS = 8, MAX_STEP_OPS = MAX_BATHS + 16 };

/* All that a plan depends on. */
typedef struct {
    const Integrator *integrator;
    bool has_langevin;
    int64_t thermostat_every[MD_MAX_THERMOSTATS], box_every; /* Steps between the turns of each; 0 for none. */
    int64_t stress_every; /* If not 0, a moving box makes do with the sums of every so many steps. */
    int bath_count;       /* Declared operations, which change velocities after the closing kick. */
    StepOp baths[MAX_BATHS];
    bool has_sites;
    bool fuses_constraints; /* Whether the back end can. */
} StepRules;

typedef struct {
    int count;
    StepOp op[MAX_STEP_OPS];
} StepPlan;

/* With `max_move` it may not both close and open. `age` counts the stage's steps. It touches no device, so the order on
 * a GPU can be tested without one. */
StepPlan plan_step(const StepRules *rules, int64_t age, bool closes, bool opens, bool measures);

/* Brings the velocities of a Langevin stage up to their step, or leaves that result in the spare ones. */
StepPlan plan_catching_up(const StepRules *rules, bool on_spare);

#ifdef __cplusplus
}
#endif
#endif
