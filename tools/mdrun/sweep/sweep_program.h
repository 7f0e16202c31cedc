/* mdrun --sweep: checks all members, runs them side by side, and tabulates their results. */
#ifndef TOOLS_MDRUN_SWEEP_SWEEP_PROGRAM_H
#define TOOLS_MDRUN_SWEEP_SWEEP_PROGRAM_H

#include "tools/mdrun/program.h"

void sweep_program_run(Program *program);

#endif
