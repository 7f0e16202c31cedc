/* mpirun may bind a rank to a few of the cores. Open MPI does by default, and gives one or two ranks one core each. */
#ifndef TOOLS_MDRUN_BINDING_H
#define TOOLS_MDRUN_BINDING_H

#include "md/md.h"

/* The cores that mpirun has bound this rank to, or 0 if it has not. */
int binding_cores(void);

/* Warns if that leaves cores idle, or crowds the threads that were asked for. */
void binding_check(const MdComm *comm, MdDeviceRequest request, const MdDevice *device, MdError *warnings);

/* Under OMP_PROC_BIND or OMP_PLACES, OpenMP binds the team of every thread to the same first places. This lets the
 * calling thread's team use them all. */
void binding_release_team(void);

#endif
