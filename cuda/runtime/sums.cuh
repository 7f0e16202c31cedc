/* Sums across the threads of a warp or a block, always in the same order. */
#ifndef CUDA_RUNTIME_SUMS_CUH
#define CUDA_RUNTIME_SUMS_CUH

#include "cuda/runtime/gpu.cuh"

/* Every one of `lanes` neighbouring threads gets their sum. */
template <class T>
__device__ inline T sum_across(T value, int lanes = WARP)
{
    for (int distance = 1; distance < lanes; distance *= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
}

__device__ inline Vec3 sum_across(Vec3 v, int lanes)
{
    return vec3(sum_across(v.x, lanes), sum_across(v.y, lanes), sum_across(v.z, lanes));
}

template <Tally TALLY>
__device__ inline void sum_virial_across(ForceSum &force_sum, int lanes)
{
#pragma unroll
    for (int k = 0; k < tallied_virials(TALLY); k++)
        force_sum.virial[k] = sum_across(force_sum.virial[k], lanes);
}

/* A block's part of COUNT of the step's sums, from FIRST on. Lane k of each warp keeps the k-th. */
template <int COUNT = USUAL_SUMS, int FIRST = 0>
class BlockSums
{
    double kept = 0;

  public:
    /* The whole warp calls this. */
    __device__ void add(const StepContext &context, const float (&sums)[COUNT])
    {
        if (!context.wanted_sums)
            return;
        float mine = 0;
#pragma unroll
        for (int k = 0; k < COUNT; k++)
            if (context.wanted_sums >> (FIRST + k) & 1) {
                const float total = sum_across(sums[k]);
                mine = threadIdx.x % WARP == k ? total : mine;
            }
        kept += mine;
    }

    /* The whole block calls this. */
    __device__ void store(const StepContext &context, int block = blockIdx.x) const
    {
        if (!context.wanted_sums)
            return;
        __shared__ double by_warp[512 / WARP][COUNT];
        const int k = threadIdx.x % WARP;
        if (k < COUNT)
            by_warp[threadIdx.x / WARP][k] = kept;
        __syncthreads();
        if (threadIdx.x < COUNT && context.wanted_sums >> (FIRST + k) & 1) {
            double total = 0;
            for (int warp = 0; warp < blockDim.x / WARP; warp++)
                total += by_warp[warp][k];
            context.partials[int64_t(FIRST + k) * context.partial_stride + block] = total;
        }
    }
};

/* Both, for a block whose threads have one set of sums each. */
template <int FIRST = 0, int COUNT>
__device__ inline void leave_sums(const StepContext &context, const float (&sums)[COUNT])
{
    BlockSums<COUNT, FIRST> block_sums;
    block_sums.add(context, sums);
    block_sums.store(context);
}

/* What each Langevin thermostat has given a thread's particles. */
struct Heat {
    float given[MD_MAX_THERMOSTATS] = {};

    __device__ void add(int thermostat, float heat)
    {
#pragma unroll
        for (int k = 0; k < MD_MAX_THERMOSTATS; k++)
            given[k] += k == thermostat ? heat : 0;
    }
};

/* The whole warp calls this, and gets the sum of what the blocks have left. */
__device__ inline double total_of(const double *values, int blocks)
{
    constexpr int AT_ONCE = 16; /* Loads in flight. */
    double mine = 0;
#pragma unroll 1
    for (int first = threadIdx.x % WARP; first < blocks; first += AT_ONCE * WARP) {
        double loaded[AT_ONCE];
#pragma unroll
        for (int n = 0; n < AT_ONCE; n++)
            loaded[n] = first + n * WARP < blocks ? values[first + n * WARP] : 0;
#pragma unroll
        for (double value : loaded)
            mine += value;
    }
    return sum_across(mine);
}

/* A fault can halt the run while a kernel is under way, so a block that meets at barriers must decide as one. */
__device__ inline bool block_is_halted(const StepContext &context)
{
    return __syncthreads_or(is_halted(context.control, context.pass.step));
}

#endif
