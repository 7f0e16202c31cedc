/* Coulomb forces between all pairs, and the applied field. */
#include "cuda/forces/coulomb/charge_target.cuh"
#include "cuda/forces/pair_loop.cuh"
#include "cuda/forces/particle_loop.cuh"

static __global__ void place_charges(Particles p, const Control *control, const __grid_constant__ Coulomb coulomb,
                                     PointCharge *points)
{
    await_previous_kernel();
    if (thread_index() < p.count)
        points[thread_index()] = point_charge(&p, control, &coulomb, thread_index());
}

template <Tally TALLY>
static __global__ void __launch_bounds__(PLAIN_THREADS)
    direct_forces(const PointCharge *points, const __grid_constant__ Coulomb coulomb, int lanes,
                  const __grid_constant__ StepContext c)
{
    await_previous_kernel();
    if (block_is_halted(c))
        return;
    const Target target = target_of(c.particles.count, lanes, points);
    const Vec4 own = seen_from(target.origin, points[target.slot]);
    ForceSum total = zero_force_sum(), part = zero_force_sum();
    for_all_sources<PLAIN_THREADS, Vec4>(
        c.particles.count, lanes, [&](int other) { return seen_from(target.origin, points[other]); },
        [&](Vec4 source, int other) {
            const Vec3 d = minus(own.xyz, source.xyz);
            const PairValue value = bare_coulomb(dot(d, d) + coulomb.softening2);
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
            part = zero_force_sum();
        });

    ForceJob<TALLY>::join_lanes(total, lanes);
    float sums[USUAL_SUMS] = {};
    if (target.leads) {
        add_applied_field(&coulomb, c.particles.position[target.slot].type_charge, &total);
        ForceJob<TALLY>::finish(c, target.slot, 0, total, sums);
    }
    leave_sums(c, sums);
}

void gpu_direct_pass(Gpu &gpu, const Force &force, Pass pass)
{
    PointCharge *points = gpu.array<PointCharge>(gpu.data_of<AllPairs>(force).points);
    const int count = gpu.arrays.count, lanes = all_pairs_lanes(count);
    const Shape shape = shape_for_targets(count);
    gpu.device.launch(place_charges, thread_for_each(count), particles_at(&gpu.arrays, pass.step), gpu.control,
                      gpu.setup->coulomb, points);
    with_tally(pass.tally, [&](auto tally) {
        gpu.device.launch(direct_forces<tally.value>, shape, points, gpu.setup->coulomb, lanes,
                          step_context(gpu, pass, shape.blocks));
    });
}

struct FieldJob {
    Coulomb coulomb;

    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        ForceSum force_sum = zero_force_sum();
        add_applied_field(&coulomb, c.particles.position[slot].type_charge, &force_sum);
        return force_sum;
    }
};

void gpu_field_pass(Gpu &gpu, const Force &, Pass pass)
{
    launch_particle_loop(gpu, FieldJob{gpu.setup->coulomb}, pass);
}
