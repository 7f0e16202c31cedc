/* Searches around the strays for a pair that the lists lack. A block finds those among its slots, and its warps then
 * take one each, with a thread for each row of cells. */
#include "cuda/gpu.cuh"
#include "md/kernel/strays.h"

constexpr int STRAY_THREADS = 256;

static __global__ void __launch_bounds__(STRAY_THREADS)
    inspect_kernel(const __grid_constant__ Grid grid, Cells cells, Particles p, Control *control, int64_t step,
                   int most)
{
    __shared__ int strays[STRAY_THREADS], stray_count;
    await_previous_kernel();
    if (threadIdx.x == 0)
        stray_count = 0;
    const int64_t slot = thread_index();
    const bool has_strayed = slot < p.count && is_stray(&p, control, slot) && !is_halted(control, step);
    const int count = __syncthreads_count(has_strayed);
    if (count > most)
        return spend_lists(control, step);
    if (count == 0)
        return;
    if (has_strayed)
        strays[atomicAdd(&stray_count, 1)] = slot;
    __syncthreads();
    for (int k = threadIdx.x / WARP; k < stray_count; k += STRAY_THREADS / WARP)
        if (may_miss_a_pair(&p, control, &grid, &cells, strays[k], threadIdx.x % WARP, WARP))
            spend_lists(control, step);
}

void inspect_lists(Gpu &gpu, int64_t step)
{
    gpu.device.launch(inspect_kernel, thread_for_each(gpu.arrays.count, STRAY_THREADS), gpu.grid,
                      Cells{gpu.first_slot, gpu.keys}, particles_at(&gpu.arrays, step), gpu.control, step,
                      int(TUNE("STRAYS", most_strays(STRAY_THREADS))));
}
