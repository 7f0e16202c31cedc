#include "tools/mdrun/binding.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static int launcher_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(getppid(), sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 0;
}

int binding_cores(void)
{
    /* Open MPI sets the first; MPICH and Intel MPI set the second. */
    const bool is_launched = getenv("OMPI_COMM_WORLD_SIZE") || getenv("MPI_LOCALNRANKS");
    return is_launched && omp_get_num_procs() < launcher_cores() ? omp_get_num_procs() : 0;
}

void binding_check(const MdComm *comm, MdDeviceRequest request, const MdDevice *device, MdError *warnings)
{
    const int cores = binding_cores(), all = launcher_cores();
    const bool chose_threads = request.threads > 0 || getenv("OMP_NUM_THREADS");
    const int wanted = chose_threads ? device->threads : all / (comm ? comm->local_size : 1);
    if (device->kind == MD_DEVICE_CPU && cores > 0 && wanted > cores)
        md_fail(warnings, MD_FAILURE,
                "mpirun has bound this rank to %d of its %d cores, though it could use %d; add `--bind-to none` to "
                "mpirun's options",
                cores, all, wanted);
}

void binding_release_team(void)
{
    if (omp_get_num_places() == 0)
        return;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int ids[omp_get_place_num_procs(place)];
        omp_get_place_proc_ids(place, ids);
        for (int k = 0; k < omp_get_place_num_procs(place); k++)
            CPU_SET(ids[k], &cores);
    }
#pragma omp parallel
    sched_setaffinity(0, sizeof cores, &cores);
}
