/* The second kernel of a reduction. */
#include "cuda/runtime/reduce.cuh"

/* A block for each total. */
static __global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_blocks(const double *parts, int blocks, double *totals, int largest)
{
    await_previous_kernel();
    const int k = blockIdx.x;
    double sum = 0;
    for (int block = threadIdx.x; block < blocks; block += REDUCE_THREADS)
        sum = combine(k == largest, sum, parts[k * blocks + block]);
    sum = combine_block<1>({sum}, k == largest ? 0 : -1);
    if (threadIdx.x == 0)
        totals[k] = combine(k == largest, totals[k], sum);
}

void add_parts(Device &device, const double *parts, int blocks, int count, double *totals, int largest)
{
    device.launch(reduce_blocks, {count, REDUCE_THREADS, 0}, parts, blocks, totals, largest);
}
