/* The two-temperature model's step. */
#include "md/cpu/cpu.h"
#include "md/integrate/electrons/electrons.h"

static void sweep(const Electrons *e, int threads, double part, const double *restrict from, double *restrict to)
{
    const int nx = e->size[0], ny = e->size[1], nz = e->size[2];
#pragma omp parallel for num_threads(threads) if ((int64_t)nx * ny * nz > 16384)
    for (int64_t row = 0; row < (int64_t)ny * nz; row++) {
        const int64_t y = row % ny, z = row / ny;
        const double *here = &from[row * nx];
        const double *south = &from[(z * ny + (y + ny - 1) % ny) * nx], *north = &from[(z * ny + (y + 1) % ny) * nx];
        const double *below = &from[((z + nz - 1) % nz * ny + y) * nx], *above = &from[((z + 1) % nz * ny + y) * nx];
        for (int x = 0; x < nx; x++)
            to[row * nx + x] = diffused(e, part, here[x], here[x > 0 ? x - 1 : nx - 1] + here[x + 1 < nx ? x + 1 : 0],
                                        south[x] + north[x], below[x] + above[x]);
    }
}

void cpu_electrons_step(Cpu *cpu, const StepOp *op, int64_t step)
{
    const Electrons *e = op->data;
    const Particles p = particles_at(&cpu->arrays, step);
    double *temperature = electron_temperatures(e, &cpu->arrays, step - 1);
    int64_t *losses = cpu->arrays.at[e->loss];
    const float dt = step_length(&cpu->setup->integrator, &cpu->control);
#pragma omp parallel for num_threads(cpu->threads)
    for (int slot = 0; slot < p.count; slot++) {
        const int64_t cell = electron_cell(e, &p, &cpu->control, slot);
        const int64_t loss = meet_electrons(e, &p, dt, temperature[cell], step, slot);
#pragma omp atomic
        losses[cell] += loss;
    }
    for (int slot = 0; slot < p.count; slot++) {
        const int64_t cell = electron_cell(e, &p, &cpu->control, slot);
        charge_electrons(e, &cpu->control, step, losses[cell], &temperature[cell]);
        losses[cell] = 0;
    }
    for (int k = 0; k < e->sweeps; k++)
        sweep(e, cpu->threads, part_of_step(&cpu->setup->integrator, &cpu->control),
              electron_temperatures(e, &cpu->arrays, step + k - 1), electron_temperatures(e, &cpu->arrays, step + k));
}
