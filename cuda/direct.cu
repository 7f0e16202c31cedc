/* Coulomb forces between all pairs, and the applied field. */
#include "cuda/charge_target.cuh"
#include "cuda/pair_loop.cuh"
#include "cuda/particle_loop.cuh"

static __global__ void place_charges(Particles p, const Control *control, const __grid_constant__ Electrics electrics,
                                     PointCharge *points)
{
    await_previous_kernel();
    if (thread_index() < p.count)
        points[thread_index()] = point_charge(&p, control, &electrics, thread_index());
}

template <Tally TALLY>
static __global__ void __launch_bounds__(PLAIN_THREADS)
    direct_forces(const PointCharge *points, const __grid_constant__ Electrics electrics, int lanes,
                  const __grid_constant__ StepContext c)
{
    await_previous_kernel();
    if (block_is_halted(c))
        return;
    const Target target = target_of(c.particles.count, lanes, points);
    const Vec4 own = seen_from(target.origin, points[target.slot]);
    Outcome total = no_outcome(), part = no_outcome();
    for_all_sources<PLAIN_THREADS, Vec4>(
        c.particles.count, lanes, [&](int other) { return seen_from(target.origin, points[other]); },
        [&](Vec4 source, int other) {
            const Vec3 d = minus(own.xyz, source.xyz);
            const PairValue value = bare_coulomb(dot(d, d) + electrics.softening2);
            const PairValue counted = other == target.slot
                                          ? pair_value(0, 0)
                                          : pair_value(source.w * value.energy, source.w * value.force_over_r);
            ForceJob<TALLY>::add_pair(part, Neighbor{d}, counted);
        },
        [&] {
            total.force = plus_scaled(total.force, own.w, part.force);
            total.coulomb = madd(own.w, part.energy, total.coulomb);
#pragma unroll
            for (int k = 0; k < tallied_virials(TALLY); k++)
                total.virial[k] = madd(own.w, part.virial[k], total.virial[k]);
            part = no_outcome();
        });

    ForceJob<TALLY>::join_lanes(total, lanes);
    float sums[STEP_SUMS] = {};
    if (target.leads) {
        add_applied_field(&electrics, c.particles.site[target.slot].tag, &total);
        ForceJob<TALLY>::finish(c, target.slot, 0, total, sums);
    }
    BlockSums block_sums;
    block_sums.add(c, sums);
    block_sums.store(c);
}

void add_direct_forces(Gpu &gpu, Pass pass)
{
    const int count = gpu.arrays.count, lanes = all_pairs_lanes(count);
    const Shape shape = shape_for_targets(count);
    gpu.device.launch(place_charges, thread_for_each(count), particles_at(&gpu.arrays, pass.step), gpu.control,
                      gpu.field->electrics, gpu.points);
    with_tally(pass.tally, [&](auto tally) {
        gpu.device.launch(direct_forces<tally.value>, shape, gpu.points, gpu.field->electrics, lanes,
                          step_context(gpu, pass, shape.blocks));
    });
}

struct FieldJob {
    Electrics electrics;

    __device__ Outcome operator()(const StepContext &c, int slot) const
    {
        Outcome outcome = no_outcome();
        add_applied_field(&electrics, c.particles.site[slot].tag, &outcome);
        return outcome;
    }
};

void add_field_forces(Gpu &gpu, Pass pass)
{
    launch_particle_loop(gpu, FieldJob{gpu.field->electrics}, pass);
}
