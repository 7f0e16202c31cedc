/* Chooses which of a step's sums a kernel makes. Where the force kernel cannot make them, one of their own does. */
#include <algorithm>

#include "cuda/forces/all_pairs.cuh"
#include "cuda/forces/particle_loop.cuh"

static __global__ void sum_kernel(const __grid_constant__ StepContext c)
{
    for_own_particle<STEP_SUMS>(c, [&](int slot, float *sums) {
        stored_sums(&c.particles, c.control, &c.integrator, c.pass.tally, slot, sums);
    });
}

/* For the kernel with the most blocks. */
void reserve_partial_sums(Gpu &gpu)
{
    const int fused_lanes =
        gpu.arrays.count < FEW_PARTICLES ? 2 : 1; /* fused.cu gives a cluster of two four threads. */
    const int lanes = std::max({gpu.grid.lanes, all_pairs_lanes(gpu.arrays.count), fused_lanes});
    const int64_t threads = int64_t(gpu.arrays.count) * lanes + 3 * PLAIN_THREADS; /* fused.cu pads its kinds. */
    gpu.partials.stride =
        std::max(thread_for_each(threads, PLAIN_THREADS).blocks + gpu.busy.blocks, brick_count(&gpu.grid));
    /* A halted step's sums are read before they are thrown away. */
    const size_t count = with_headroom(gpu.partials.stride) * STEP_SUMS;
    if (count > gpu.partial_room) {
        gpu.device.reserve(gpu.partials.values, gpu.partial_room = count, "sums");
        gpu.device.zero(gpu.partials.values, count * sizeof(double));
    }
}

static unsigned three_sums_from(int first)
{
    return 7U << first;
}

static unsigned sums_by_thermostat(const Gpu &gpu)
{
    return ((1U << gpu.setup->coupling.thermostat_count) - 1) << SUM_BY_THERMOSTAT;
}

static StepContext context_with_sums(Gpu &gpu, Pass pass, unsigned wanted, int blocks)
{
    for (int k = 0; k < STEP_SUMS; k++)
        gpu.partials.blocks[k] = wanted >> k & 1 ? blocks : gpu.partials.blocks[k];
    return {particles_at(&gpu.arrays, pass.step),
            gpu.control,
            gpu.setup->integrator,
            pass,
            wanted,
            gpu.partials.values,
            gpu.partials.stride};
}

StepContext step_context(Gpu &gpu, Pass pass, int blocks)
{
    const Integrator &integrator = gpu.setup->integrator;
    const bool has_virial = pass.tally != TALLY_NOTHING;
    const unsigned wanted =
        three_sums_from(SUM_KINETIC) | three_sums_from(SUM_MOMENTUM) | (has_virial ? three_sums_from(SUM_VIRIAL) : 0) |
        (integrator.sums_dipole ? three_sums_from(SUM_DIPOLE) : 0) |
        (integrator.shears ? three_sums_from(SUM_SHEAR_KINETIC) | three_sums_from(SUM_SHEAR_VIRIAL) : 0) |
        (integrator.has_groups ? sums_by_thermostat(gpu) : 0);
    return context_with_sums(gpu, pass, pass.after == THEN_CLOSE_AND_SUM ? wanted : 0, blocks);
}

StepContext heating_context(Gpu &gpu, int64_t step, int blocks)
{
    return context_with_sums(gpu, Pass{step}, sums_by_thermostat(gpu), blocks);
}

/* The operation's data are the sums over all ranks, if there are several. */
PartialSums take_partial_sums(Gpu &gpu, const StepOp &op)
{
    PartialSums partials = gpu.partials;
    if (op.data) { /* As if one block had left them. */
        partials.stride = 1;
        std::fill_n(partials.blocks, STEP_SUMS, 1);
        gpu.device.copy(partials.values, op.data, STEP_SUMS * sizeof(double));
    }
    std::fill_n(gpu.partials.blocks, STEP_SUMS, 0);
    return partials;
}

void gpu_sum_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    const Shape shape = thread_for_each(gpu.arrays.count);
    gpu.device.launch(sum_kernel, shape, step_context(gpu, Pass{step, op.tally, THEN_CLOSE_AND_SUM}, shape.blocks));
}
