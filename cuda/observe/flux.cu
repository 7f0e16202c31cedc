/* The sums of a row of flux.csv. Each block works on one of them, for some of the particles. */
#include "cuda/runtime/reduce.cuh"
#include "cuda/runtime/sums.cuh"

static __global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_flux(const __grid_constant__ Flux flux, Particles p, const Control *control, int blocks, double *parts)
{
    await_previous_kernel();
    const int row = blockIdx.x / blocks;
    double sum[3] = {};
    for (int64_t slot = blockIdx.x % blocks * REDUCE_THREADS + threadIdx.x; slot < p.count;
         slot += blocks * REDUCE_THREADS) {
        const double weight = flux_weight(&flux, row, species_of(p.position[slot].type_charge), p.built[slot].particle);
        double fraction[3];
        present_fraction(&p, control, slot, fraction);
        add_flux(&flux, row, weight, fraction, sum);
    }
    leave_parts(sum, parts);
}

/* A warp for each number. */
static __global__ void send_flux(const double *parts, int blocks, double (*on_host)[3])
{
    await_previous_kernel();
    const int row = blockIdx.x, axis = threadIdx.x / WARP;
    const double sum = total_of(&parts[(axis * gridDim.x + row) * blocks], blocks);
    if (threadIdx.x % WARP == 0)
        on_host[row][axis] = sum;
}

void sum_flux(Gpu &gpu, int64_t step, int sample)
{
    const int rows = flux_rows(&gpu.setup->flux);
    const int blocks = std::clamp(reduce_shape(gpu.arrays.count).blocks, 1, std::max(MOST_REDUCE_BLOCKS / rows, 1));
    gpu.device.launch(reduce_flux, {rows * blocks, REDUCE_THREADS, 0}, gpu.view(gpu.setup->flux),
                      particles_at(&gpu.arrays, step), gpu.control, blocks, gpu.reduce_parts);
    gpu.device.launch(send_flux, {rows, 3 * WARP, 0}, gpu.reduce_parts, blocks, gpu.flux + sample * rows);
}
