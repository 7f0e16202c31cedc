/* Runs Thrust's algorithms on the back end's stream and memory. */
#ifndef CUDA_RUNTIME_WITH_THRUST_CUH
#define CUDA_RUNTIME_WITH_THRUST_CUH

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>

#include "cuda/runtime/gpu.cuh"

/* Thrust would otherwise allocate, and so wait, at every call. Each call here asks for one block. */
struct SortSpace {
    using value_type = char;
    Gpu &gpu;

    char *allocate(std::ptrdiff_t bytes)
    {
        gpu.device.reserve(gpu.sort_space, with_headroom(bytes), "sorting");
        if (!gpu.device.ok())
            throw std::bad_alloc();
        return gpu.sort_space;
    }

    void deallocate(char *, size_t)
    {
    }
};

template <class Call>
void with_thrust(Gpu &gpu, Call call)
{
    SortSpace space = {gpu};
    gpu.device.flush();
    try {
        if (gpu.device.ok())
            call(thrust::cuda::par_nosync(space).on(gpu.device.stream));
    } catch (const std::exception &problem) {
        if (gpu.device.ok())
            md_fail(&gpu.device.failure, MD_FAILURE, "the GPU failed: %s", problem.what());
    }
}

#endif
