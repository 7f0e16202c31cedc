/* `lienard-wiechert`: the fields of moving charges, between all pairs. */
#include "cuda/forces/coulomb/charge_target.cuh"
#include "cuda/runtime/sums.cuh"

static __global__ void place_sources(Particles p, const Control *control, const __grid_constant__ Coulomb coulomb,
                                     const __grid_constant__ Integrator integrator, const Signal *signals,
                                     PointCharge *points, SourceMotion *motions)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot >= p.count)
        return;
    points[slot] = point_charge(&p, control, &coulomb, slot);
    motions[slot] = source_motion(&integrator, signals[slot]);
}

struct MovingCharge {
    Vec4 point;
    SourceMotion source;
};

template <Tally TALLY>
static __global__ void __launch_bounds__(PLAIN_THREADS, 6)
    moving_charge_forces(const PointCharge *points, const SourceMotion *motions,
                         const __grid_constant__ Coulomb coulomb, int lanes, const __grid_constant__ StepContext c)
{
    await_previous_kernel();
    if (block_is_halted(c))
        return;
    const Target target = target_of(c.particles.count, lanes, points);
    const Vec3 here = seen_from(target.origin, points[target.slot]).xyz;
    Fields total = no_fields(), part = no_fields();
    ForceSum force_sum = zero_force_sum();
    for_all_sources<PLAIN_THREADS, MovingCharge>(
        c.particles.count, lanes,
        [&](int other) {
            return MovingCharge{seen_from(target.origin, points[other]), motions[other]};
        },
        [&](const MovingCharge &s, int other) {
            add_source_fields(&part, &force_sum, TALLY, minus(here, s.point.xyz), s.point.w, s.source,
                              other == target.slot, coulomb.softening2);
        },
        [&] {
            total = {plus(total.electric, part.electric), plus(total.magnetic, part.magnetic),
                     total.potential + part.potential};
            part = no_fields();
        });

    total = {sum_across(total.electric, lanes), sum_across(total.magnetic, lanes),
             TALLY == TALLY_ALL ? sum_across(total.potential, lanes) : 0};
    sum_virial_across<TALLY>(force_sum, lanes);
    if (!target.leads)
        return;
    take_fields(&c.particles, &c.integrator, &coulomb, total, target.slot, &force_sum);
    float unused[USUAL_SUMS];
    finish_particle(&c.particles, c.control, &c.integrator, &c.pass, TALLY, target.slot, force_sum, unused);
}

/* The kicks are separate here, so the pass only stores. */
void gpu_moving_charges_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const AllPairs all = gpu.data_of<AllPairs>(force);
    PointCharge *points = gpu.array<PointCharge>(all.points);
    SourceMotion *motions = gpu.array<SourceMotion>(all.motions);
    const int count = gpu.arrays.count, lanes = all_pairs_lanes(count);
    const Shape shape = shape_for_targets(count);
    gpu.device.launch(place_sources, thread_for_each(count), particles_at(&gpu.arrays, pass.step), gpu.control,
                      gpu.setup->coulomb, gpu.setup->integrator, signals_in(&gpu.setup->arrays, &gpu.arrays), points,
                      motions);
    gpu.device.launch(pass.tally == TALLY_NOTHING ? moving_charge_forces<TALLY_NOTHING>
                                                  : moving_charge_forces<TALLY_ALL>,
                      shape, points, motions, gpu.setup->coulomb, lanes, step_context(gpu, pass, shape.blocks));
}
