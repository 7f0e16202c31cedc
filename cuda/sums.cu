/* Chooses which of a step's sums a kernel makes, and makes them where no other kernel can. */
#include "cuda/particle_loop.cuh"

static __global__ void sum_kernel(const __grid_constant__ StepContext c)
{
    for_own_particle(
        c, [&](int slot, float *sums) { stored_sums(&c.particles, c.control, &c.motion, c.pass.tally, slot, sums); });
}

static unsigned three_sums_from(int first)
{
    return 7U << first;
}

static StepContext context_with_sums(Gpu &gpu, Pass pass, unsigned wanted, int blocks)
{
    for (int k = 0; k < STEP_SUMS; k++)
        gpu.partials.blocks[k] = wanted >> k & 1 ? blocks : gpu.partials.blocks[k];
    return {particles_at(&gpu.arrays, pass.step),
            gpu.control,
            gpu.motion,
            pass,
            wanted,
            gpu.partials.values,
            gpu.partials.stride};
}

static unsigned kinetic_sums_of(const Gpu &gpu)
{
    return three_sums_from(SUM_KINETIC) | three_sums_from(gpu.motion.has_group ? SUM_OTHER_KINETIC : SUM_MOMENTUM);
}

StepContext step_context(Gpu &gpu, Pass pass, int blocks)
{
    const unsigned wanted = kinetic_sums_of(gpu) | (gpu.motion.sums_dipole ? three_sums_from(SUM_DIPOLE) : 0) |
                            (pass.tally != TALLY_NOTHING ? three_sums_from(SUM_VIRIAL) : 0);
    return context_with_sums(gpu, pass, pass.sequel == THEN_CLOSE_AND_SUM ? wanted : 0, blocks);
}

StepContext heating_context(Gpu &gpu, int64_t step, int blocks)
{
    return context_with_sums(gpu, Pass{step}, kinetic_sums_of(gpu) | 1U << SUM_HEAT, blocks);
}

void sum_step(Gpu &gpu, int64_t step, Tally tally)
{
    const Shape shape = thread_for_each(gpu.arrays.count);
    gpu.device.launch(sum_kernel, shape, step_context(gpu, Pass{step, tally, THEN_CLOSE_AND_SUM}, shape.blocks));
}
