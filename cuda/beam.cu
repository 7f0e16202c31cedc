/* Beams: the fields of moving charges, kicks in them, and emitters. */
#include "cuda/charge_target.cuh"
#include "cuda/sums.cuh"

static __global__ void place_sources(Particles p, const Control *control, const __grid_constant__ Electrics electrics,
                                     const __grid_constant__ Motion motion, PointCharge *points, SourceMotion *motions)
{
    await_previous_kernel();
    const int64_t slot = thread_index();
    if (slot >= p.count)
        return;
    points[slot] = point_charge(&p, control, &electrics, slot);
    motions[slot] = source_motion(&p, &motion, slot);
}

struct MovingCharge {
    Vec4 point;
    SourceMotion motion;
};

template <Tally TALLY>
static __global__ void __launch_bounds__(PLAIN_THREADS, 6)
    moving_charge_forces(const PointCharge *points, const SourceMotion *motions,
                         const __grid_constant__ Electrics electrics, int lanes, const __grid_constant__ StepContext c)
{
    await_previous_kernel();
    if (block_is_halted(c))
        return;
    const Target target = target_of(c.particles.count, lanes, points);
    const Vec3 here = seen_from(target.origin, points[target.slot]).xyz;
    Fields total = no_fields(), part = no_fields();
    Outcome outcome = no_outcome();
    for_all_sources<PLAIN_THREADS, MovingCharge>(
        c.particles.count, lanes,
        [&](int other) {
            return MovingCharge{seen_from(target.origin, points[other]), motions[other]};
        },
        [&](const MovingCharge &s, int other) {
            add_source_fields(&part, &outcome, TALLY, minus(here, s.point.xyz), s.point.w, s.motion,
                              other == target.slot, electrics.softening2);
        },
        [&] {
            total = {plus(total.electric, part.electric), plus(total.magnetic, part.magnetic),
                     total.potential + part.potential};
            part = no_fields();
        });

    total = {sum_across(total.electric, lanes), sum_across(total.magnetic, lanes),
             TALLY == TALLY_ALL ? sum_across(total.potential, lanes) : 0};
    sum_virial_across<TALLY>(outcome, lanes);
    if (!target.leads)
        return;
    take_fields(&c.particles, &c.motion, &electrics, total, target.slot, &outcome);
    float unused[STEP_SUMS];
    finish_particle(&c.particles, c.control, &c.motion, &c.pass, TALLY, target.slot, outcome, unused);
}

/* The kicks are separate here, so the pass only stores. */
void add_moving_charge_forces(Gpu &gpu, Pass pass)
{
    const int count = gpu.arrays.count, lanes = all_pairs_lanes(count);
    const Shape shape = shape_for_targets(count);
    gpu.device.launch(place_sources, thread_for_each(count), particles_at(&gpu.arrays, pass.step), gpu.control,
                      gpu.field->electrics, gpu.motion, gpu.points, gpu.motions);
    gpu.device.launch(
        pass.tally == TALLY_NOTHING ? moving_charge_forces<TALLY_NOTHING> : moving_charge_forces<TALLY_ALL>, shape,
        gpu.points, gpu.motions, gpu.field->electrics, lanes, step_context(gpu, pass, shape.blocks));
}

static __global__ void push_kernel(Particles p, Control *control, const __grid_constant__ Motion motion, Turn turn)
{
    await_previous_kernel();
    if (thread_index() < p.count && !is_halted(control, turn.step))
        push_particle(&p, control, &motion, turn, thread_index());
}

void push_all(Gpu &gpu, Turn turn)
{
    gpu.device.launch(push_kernel, thread_for_each(gpu.arrays.count), particles_at(&gpu.arrays, turn.step), gpu.control,
                      gpu.motion, turn);
}

static __global__ void emit_kernel(Particles p, const Control *control, const __grid_constant__ Motion motion,
                                   const __grid_constant__ Emission e)
{
    await_previous_kernel();
    if (thread_index() < e.count)
        emit_particle(&p, control, &motion, &e, e.first + thread_index());
}

void emit(Gpu &gpu, const Emission &emission)
{
    gpu.arrays.count += emission.count;
    gpu.device.launch(emit_kernel, thread_for_each(emission.count), particles_at(&gpu.arrays, emission.step),
                      gpu.control, gpu.motion, emission);
}
