/* Stillinger-Weber and Tersoff forces, in the two passes of md/forces/three_body/three_body.h. */
#include "cuda/forces/particle_loop.cuh"
#include "cuda/neighbors/walk.cuh"
#include "md/forces/three_body/three_body.h"

/* Without ALLOY the compiler knows that there is one element, and keeps its coefficients in registers. */
template <ThreeBodyForm FORM, bool ALLOY>
static __global__ void __launch_bounds__(PLAIN_THREADS)
    evaluate_environments(const __grid_constant__ Neighborhood neighborhood, ThreeBodyTerm term, PartialForces partials,
                          int listed, const __grid_constant__ StepContext context)
{
    await_previous_kernel();
    const PlainWalk walk(neighborhood, context);
    const int slot = walk.first + threadIdx.x;
    if (slot >= listed || is_halted(context.control, context.pass.step))
        return;

    float only_cutoff2;
    SwCoeffs only_sw;
    TersoffCoeffs only_tersoff;
    if (!ALLOY) {
        only_cutoff2 = *term.cutoff2;
        if (FORM != FORM_STILLINGER_WEBER)
            only_tersoff = *term.tersoff;
        else
            only_sw = *term.sw;
        term.elements = 1;
        term.cutoff2 = &only_cutoff2;
        term.sw = &only_sw;
        term.tersoff = &only_tersoff;
    }

    const FixedPosition own = neighborhood.positions[slot];
    const int centre = ALLOY ? term.element_of[species_of(own.type_charge)] : 0;
    static_assert(ENVIRONMENT_THREADS == PLAIN_THREADS);
    __shared__ NearNeighbor shared_neighbors[SHARED_NEIGHBORS * ENVIRONMENT_THREADS];
    __shared__ Vec4 shared_gradients[SHARED_NEIGHBORS * ENVIRONMENT_THREADS];
    EnvironmentStore store;
    const Environment environment = {&store, &shared_neighbors[threadIdx.x], &shared_gradients[threadIdx.x]};
    int count = 0;
    walk.for_each(slot, own, [&](const Neighbor &n) {
        count = environment_add(&term, &partials, centre, &environment, count, n.entry,
                                ALLOY ? term.element_of[species_of(n.payload)] : 0, scaled(n.d, -1), n.r2);
    });
    if (!environment_fits(&term, &partials, context.control, context.pass.step, count))
        return;
    const Tally tally = context.pass.tally;
    ForceSum force_sum = environment_evaluate(FORM, &term, tally, &partials, slot, centre, &environment, count);
    if (slot >= context.particles.count) /* Of a ghost, only the partial forces matter. */
        return;
    if (context.pass.adds)
        add_stored_force_sum(&context.particles, tally, slot, &force_sum);
    store_force_sum(&context.particles, tally, slot, &force_sum);
}

struct GatherJob {
    PartialForces partials;
    Images images;

    __device__ ForceSum operator()(const StepContext &, int slot) const
    {
        return gather_partial_forces(&partials, &images, slot);
    }
};

static __global__ void gather_heat_virials(PartialForces partials, Particles p, const Control *control,
                                           const __grid_constant__ Images images, int64_t step)
{
    await_previous_kernel();
    if (thread_index() < p.count && !is_halted(control, step))
        add_three_body_heat_virial(&partials, &p, &control->metric, &images, thread_index());
}

template <ThreeBodyForm FORM>
static void three_body_pass(Gpu &gpu, const Force &force, Pass pass)
{
    const ThreeBodyTerm term = gpu.data_of<ThreeBodyTerm>(force);
    const PartialForces partials = partial_forces_in(&gpu.arrays, &term);
    if (pass.index > 0) {
        if (wants_heat_virial(&gpu.arrays, pass))
            gpu.device.launch(gather_heat_virials, thread_for_each(gpu.arrays.count, PLAIN_THREADS), partials,
                              particles_at(&gpu.arrays, pass.step), gpu.control, gpu.grid.images, pass.step);
        pass.adds = true;
        return launch_particle_loop(gpu, GatherJob{partials, gpu.grid.images}, pass);
    }
    const int listed = listed_count(&gpu.arrays, &gpu.grid);
    const Shape shape = thread_for_each(listed, PLAIN_THREADS);
    gpu.device.launch(term.elements > 1 ? evaluate_environments<FORM, true> : evaluate_environments<FORM, false>, shape,
                      neighborhood_of(gpu, particles_at(&gpu.arrays, pass.step).position), term, partials, listed,
                      step_context(gpu, pass, shape.blocks));
}

void gpu_stillinger_weber_pass(Gpu &gpu, const Force &force, Pass pass)
{
    three_body_pass<FORM_STILLINGER_WEBER>(gpu, force, pass);
}

void gpu_tersoff_pass(Gpu &gpu, const Force &force, Pass pass)
{
    if (gpu.data_of<ThreeBodyTerm>(force).form == FORM_TERSOFF_ZBL)
        three_body_pass<FORM_TERSOFF_ZBL>(gpu, force, pass);
    else
        three_body_pass<FORM_TERSOFF>(gpu, force, pass);
}
