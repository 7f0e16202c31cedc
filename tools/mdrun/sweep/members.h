/* The members of a sweep, as every rank knows them, and the phases that they go through together. */
#ifndef TOOLS_MDRUN_SWEEP_MEMBERS_H
#define TOOLS_MDRUN_SWEEP_MEMBERS_H

#include "io/sweep/member.h"
#include "tools/mdrun/program.h"

typedef struct {
    Program *program;
    Sweep sweep;
    int threads; /* This rank's, for all its members. */

    /* By member. */
    MemberPlan *plans;
    Outcome *outcomes;

    double seconds, particle_steps; /* Of members_run, on all ranks. */
} Members;

/* Fills in the plans and outcomes, or reports the problems of one member. */
bool members_check(Members *members);

/* Runs all that have not finished, until they end or the program stops. That one of them fails is no failure. */
bool members_run(Members *members);

#endif
