/* A copy of fixed pairs in the order of the slots, made anew after each sort. */
#ifndef CUDA_PARTICLES_SLOT_ROWS_CUH
#define CUDA_PARTICLES_SLOT_ROWS_CUH

#include "cuda/runtime/gpu.cuh"

class SlotRows
{
    int64_t build = 0;
    uint32_t *first = nullptr;
    PairEnd *ends = nullptr;

  public:
    /* Takes the host's rows, and returns the GPU's. A small system does without the copy, to save the launches. */
    PairRows follow(Gpu &gpu, const PairRows &on_host, int64_t step);
};

#endif
