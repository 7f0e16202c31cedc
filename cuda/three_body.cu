/* Stillinger-Weber and Tersoff forces, in the two passes of md/kernel/three_body.h. */
#include "cuda/neighbors.cuh"
#include "cuda/particle_loop.cuh"

/* Without ALLOY the compiler knows that there is one element, and keeps its coefficients in registers. */
template <TermKind KIND, bool ALLOY>
static __global__ void __launch_bounds__(PLAIN_THREADS)
    evaluate_stars(const __grid_constant__ Neighborhood neighborhood, ThreeBodyTerm term, const int *element_of,
                   Rays rays, int listed, const __grid_constant__ StepContext context)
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
        if (KIND == TERM_TERSOFF)
            only_tersoff = *term.tersoff;
        else
            only_sw = *term.sw;
        term = {1, &only_cutoff2, &only_sw, &only_tersoff};
    }

    const Site own = neighborhood.sites[slot];
    const int centre = ALLOY ? element_of[species_of(own.tag)] : 0;
    static_assert(STAR_THREADS == PLAIN_THREADS);
    __shared__ Ray near_rays[NEAR_RAYS * STAR_THREADS];
    __shared__ Vec4 near_gradients[NEAR_RAYS * STAR_THREADS];
    StarStore store;
    const Star star = {&store, &near_rays[threadIdx.x], &near_gradients[threadIdx.x]};
    int count = 0;
    walk.for_each(slot, own, [&](const Neighbor &n) {
        count = star_add(&term, &rays, centre, &star, count, n.entry, ALLOY ? element_of[species_of(n.tag)] : 0,
                         scaled(n.d, -1), n.r2);
    });
    if (!star_fits(&rays, context.control, context.pass.step, count))
        return;
    const Tally tally = context.pass.tally;
    Outcome outcome = star_evaluate(KIND, &term, tally, &rays, slot, centre, &star, count);
    if (slot >= context.particles.count) /* Of a ghost, only the rays matter. */
        return;
    if (context.pass.adds)
        add_stored_outcome(&context.particles, tally, slot, &outcome);
    store_outcome(&context.particles, tally, slot, &outcome);
}

struct CollectJob {
    Rays rays;
    Copies copies;

    __device__ Outcome operator()(const StepContext &, int slot) const
    {
        return collect_rays(&rays, &copies, slot);
    }
};

void three_body_stars(Gpu &gpu, int index, Pass pass)
{
    const Term &term = gpu.terms[index];
    const bool alloy = term.three_body.elements > 1;
    const auto kernel =
        term.kind == TERM_TERSOFF
            ? (alloy ? evaluate_stars<TERM_TERSOFF, true> : evaluate_stars<TERM_TERSOFF, false>)
            : (alloy ? evaluate_stars<TERM_STILLINGER_WEBER, true> : evaluate_stars<TERM_STILLINGER_WEBER, false>);
    const Shape shape = thread_for_each(gpu.listed_count(), PLAIN_THREADS);
    gpu.device.launch(kernel, shape, neighborhood_of(gpu, particles_at(&gpu.arrays, pass.step).site), term.three_body,
                      term.element_of, gpu.rays, gpu.listed_count(), step_context(gpu, pass, shape.blocks));
}

void three_body_forces(Gpu &gpu, Pass pass)
{
    launch_particle_loop(gpu, CollectJob{gpu.rays, gpu.grid.copies}, pass);
}

void reserve_rays(Gpu &gpu, int capacity)
{
    Rays &rays = gpu.rays;
    const size_t count = (size_t(gpu.capacity) + WARP - 1) / WARP * WARP;
    rays.capacity = capacity;
    rays.stride = int64_t(count);
    gpu.device.reserve(rays.count, count, "three-body forces");
    gpu.device.reserve(rays.ends, count * capacity / 4, "three-body forces");
    gpu.device.zero(rays.ends, count * capacity / 4 * sizeof(RayEnds));
    gpu.device.reserve(rays.gradient, count * capacity, "three-body forces");
}
