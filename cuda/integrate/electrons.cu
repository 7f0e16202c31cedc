/* The two-temperature model's step. */
#include "cuda/runtime/gpu.cuh"
#include "md/integrate/electrons/electrons.h"

static __global__ void meet(const __grid_constant__ Electrons e, Particles p, const Control *control,
                            const __grid_constant__ Integrator integrator, int64_t step, const double *temperature,
                            int64_t *loss)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot >= p.count || is_halted(control, step))
        return;
    const int64_t cell = electron_cell(&e, &p, control, slot);
    atomicAdd(
        reinterpret_cast<unsigned long long *>(&loss[cell]),
        meet_electrons(&e, &p, step_length(&integrator, control), temperature[cell], step_of_run(control, step), slot));
}

/* Whichever of a cell's particles comes first subtracts the cell's whole loss. That spares a pass over the empty
 * cells. */
static __global__ void settle_losses(const __grid_constant__ Electrons e, Particles p, Control *control, int64_t step,
                                     double *temperature, int64_t *loss)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot >= p.count || is_halted(control, step))
        return;
    const int64_t cell = electron_cell(&e, &p, control, slot);
    if (const int64_t lost = atomicExch(reinterpret_cast<unsigned long long *>(&loss[cell]), 0))
        charge_electrons(&e, control, step, lost, &temperature[cell]);
}

constexpr int TILE_X = 64, TILE_Y = 4, COLUMN = 16;

static int tiles_along(int size, int tile)
{
    return (size + tile - 1) / tile;
}

/* A thread walks up a column of cells, with those below and above in registers. Its neighbours in the plane come from
 * the cache, which measures faster than staging the plane in shared memory. */
static __global__ void __launch_bounds__(TILE_X *TILE_Y)
    sweep(const __grid_constant__ Electrons e, int2 tiles, const Control *control,
          const __grid_constant__ Integrator integrator, int64_t step, const double *__restrict__ from,
          double *__restrict__ to)
{
    await_previous_kernel();
    const int nx = e.size[0], ny = e.size[1], nz = e.size[2];
    const int x = blockIdx.x % tiles.x * TILE_X + threadIdx.x % TILE_X,
              y = blockIdx.x / tiles.x % tiles.y * TILE_Y + threadIdx.x / TILE_X;
    if (x >= nx || y >= ny || is_halted(control, step))
        return;
    const int first_z = blockIdx.x / tiles.x / tiles.y * COLUMN, end_z = min(first_z + COLUMN, nz);
    const int64_t plane = int64_t(nx) * ny, column = int64_t(y) * nx + x;
    const int west = x > 0 ? -1 : nx - 1, east = x + 1 < nx ? 1 : 1 - nx;
    const int64_t south = y > 0 ? -nx : plane - nx, north = y + 1 < ny ? nx : nx - plane;
    double below = from[(first_z + nz - 1) % nz * plane + column], here = from[first_z * plane + column];
    const double part = part_of_step(&integrator, control);
#pragma unroll 4
    for (int z = first_z; z < end_z; z++) {
        const double *cell = &from[z * plane + column], above = z + 1 < nz ? cell[plane] : from[column];
        to[z * plane + column] =
            diffused(&e, part, here, cell[west] + cell[east], cell[south] + cell[north], below + above);
        below = here;
        here = above;
    }
}

void gpu_electrons_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    const Electrons &e = *static_cast<const Electrons *>(op.data);
    const Particles p = particles_at(&gpu.arrays, step);
    double *temperature = electron_temperatures(&e, &gpu.arrays, step - 1);
    int64_t *loss = gpu.array<int64_t>(e.loss);
    gpu.device.launch(meet, thread_for_each(p.count), e, p, gpu.control, gpu.setup->integrator, step, temperature,
                      loss);
    gpu.device.launch(settle_losses, thread_for_each(p.count), e, p, gpu.control, step, temperature, loss);
    const int2 tiles = {tiles_along(e.size[0], TILE_X), tiles_along(e.size[1], TILE_Y)};
    const Shape shape = {tiles.x * tiles.y * tiles_along(e.size[2], COLUMN), TILE_X * TILE_Y, 0};
    for (int k = 0; k < e.sweeps; k++)
        gpu.device.launch(sweep, shape, e, tiles, gpu.control, gpu.setup->integrator, step,
                          electron_temperatures(&e, &gpu.arrays, step + k - 1),
                          electron_temperatures(&e, &gpu.arrays, step + k));
}
