/* A pair term's forces. */
#include "cuda/pair_job.cuh"

void pair_forces(Gpu &gpu, int term, Pass pass)
{
    launch_pair_term<PairJob, ONE_SPECIES>(gpu, term, pass);
}
