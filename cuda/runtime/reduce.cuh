/* Reductions over a whole kernel: each block leaves its part, and a second kernel adds the parts to totals that
 * cudaMemset has zeroed. Both go in a fixed order. */
#ifndef CUDA_RUNTIME_REDUCE_CUH
#define CUDA_RUNTIME_REDUCE_CUH

#include <algorithm>

#include "cuda/runtime/gpu.cuh"

constexpr int REDUCE_THREADS = 256, MOST_REDUCE_BLOCKS = 1024;

inline Shape reduce_shape(int64_t items)
{
    return {std::min(thread_for_each(items, REDUCE_THREADS).blocks, MOST_REDUCE_BLOCKS), REDUCE_THREADS, 0};
}

__device__ inline double combine(bool is_maximum, double a, double b)
{
    return is_maximum ? fmax(a, b) : a + b;
}

/* Thread k gets total k of the block. The one at `largest` is a maximum, and the others are sums. */
template <int N>
__device__ inline double combine_block(const double (&values)[N], int largest = -1)
{
    __shared__ double by_warp[REDUCE_THREADS / WARP][N];
#pragma unroll
    for (int k = 0; k < N; k++) {
        double value = values[k];
#pragma unroll
        for (int distance = 1; distance < WARP; distance *= 2)
            value = combine(k == largest, value, __shfl_xor_sync(WHOLE_WARP, value, distance));
        if (threadIdx.x % WARP == 0)
            by_warp[threadIdx.x / WARP][k] = value;
    }
    __syncthreads();
    double total = 0;
    for (int warp = 0; threadIdx.x < N && warp < REDUCE_THREADS / WARP; warp++)
        total = combine(int(threadIdx.x) == largest, total, by_warp[warp][threadIdx.x]);
    return total;
}

template <int N>
__device__ inline void leave_parts(const double (&values)[N], double *parts, int largest = -1)
{
    const double part = combine_block(values, largest);
    if (threadIdx.x < N)
        parts[threadIdx.x * gridDim.x + blockIdx.x] = part;
}

void add_parts(Device &device, const double *parts, int blocks, int count, double *totals, int largest = -1);

template <int N, class Job>
__global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_moments(const __grid_constant__ Job job, Particles p, const Control *control, double *parts)
{
    await_previous_kernel();
    double moments[N] = {};
    for (int64_t slot = thread_index(); slot < p.count; slot += gridDim.x * REDUCE_THREADS)
        job.add_moments(p, control, slot, moments);
    leave_parts(moments, parts);
}

/* For a force that rests on N sums over all particles. */
template <int N, class Job>
void sum_moments(Gpu &gpu, const Job &job, int64_t step, double *totals)
{
    const Shape shape = reduce_shape(gpu.arrays.count);
    gpu.device.zero(totals, N * sizeof *totals);
    gpu.device.launch(reduce_moments<N, Job>, shape, job, particles_at(&gpu.arrays, step), gpu.control,
                      gpu.reduce_parts);
    add_parts(gpu.device, gpu.reduce_parts, shape.blocks, N, totals);
}

#endif
