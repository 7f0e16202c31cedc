/* Where one thread can solve any cluster, the kernels before and after the constraints become one. A thread takes a
 * copy of its cluster through them, in registers. Each particle that is in none has a thread too. */
#include <vector>

#include "cuda/integrate/constraints/one_thread.cuh"
#include "cuda/runtime/sums.cuh"
#include "md/integrate/langevin.h"

struct FusedContext {
    StepContext step;
    Images images;
    Clusters clusters;
    const int *free_particles;
    int free_count;
};

enum Members { ALONE = 1, WATER = 3, STAR = 1 + STAR_ARMS };

/* A system of a few particles. The oxygen, or the centre, comes first. */
template <Members N>
struct Copy {
    const FusedContext &c;
    int cluster, count = N;
    int slot[N], place[N];
    Constraint sides[3];
    FixedPosition position[N], built[N];
    Vec4 velocity[N], force[N], spare[N];
    uint8_t in_bath[N];

    __device__ Copy(const FusedContext &context, int index) : c(context), cluster(index)
    {
        Constraint given[3] = {};
        if (N == STAR)
            count = 1 + load_star(c.clusters, cluster, given);
#pragma unroll
        for (int k = 0; k < 3 && N != ALONE; k++) {
            given[k] = N == WATER ? c.clusters.constraints[3 * int64_t(cluster) + k] : given[k];
            sides[k] = N == WATER && k == 2 ? Constraint{1, 2, given[k].length} : Constraint{k + 1, 0, given[k].length};
        }
        const int centre = N == ALONE ? c.free_particles[index] : given[0].second;
        await_previous_kernel();
        const Particles &p = c.step.particles;
#pragma unroll
        for (int k = 0; k < N; k++) {
            built[k].particle = k == 0 ? centre : given[max(k - 1, 0)].first;
            slot[k] = p.slot_of[built[k].particle];
            place[k] = k;
            position[k] = p.position[slot[k]];
            velocity[k] = p.velocity[slot[k]];
            force[k] = p.force[slot[k]];
            in_bath[k] = is_in_bath(&p, &c.step.integrator, slot[k]);
            prefetch(&p.built[slot[k]]);
        }
    }

    __device__ Particles particles()
    {
        Particles p = {N, position};
        p.built = built, p.velocity = velocity, p.force = force, p.spare = spare, p.slot_of = place,
        p.in_bath = in_bath;
        return p;
    }

    template <class Visit>
    __device__ void for_each(Visit visit)
    {
        const Particles p = particles();
#pragma unroll
        for (int k = 0; k < N; k++)
            if (k < count)
                visit(&p, k);
    }

    __device__ void constrain(ConstraintProblem problem, Vec4 *velocities)
    {
        Particles p = particles();
        p.velocity = velocities;
        const ConstraintPass pass = {problem, c.step.pass.step, c.step.integrator.dt, TALLY_NOTHING};
        if constexpr (N == WATER)
            constrain_triangle(&p, c.step.control, &c.images, sides, &pass, cluster);
        if constexpr (N == STAR)
            constrain_star(&p, c.step.control, &c.images, sides, count - 1, &pass, c.clusters.tolerance, cluster);
    }
};

/* A whole kernel. Stars take longest, so they come first; each kind begins with a warp. */
template <bool HAS_STARS, class Work>
static __device__ void for_own_copy(const FusedContext &c, Work work)
{
    const auto whole_warps = [](int threads) { return (threads + WARP - 1) / WARP * WARP; };
    const int waters = c.clusters.first_of_kind[STAR_CLUSTERS], stars = cluster_count(&c.clusters) - waters;
    const int64_t water = thread_index() - whole_warps(stars), free = water - whole_warps(waters);
    float sums[STEP_SUMS] = {};
    const auto unless_halted = [&](auto &&copy) {
        if (!is_halted(c.step.control, c.step.pass.step))
            work(copy, sums);
    };
    if (HAS_STARS && thread_index() < stars)
        unless_halted(Copy<STAR>(c, waters + thread_index()));
    else if (water >= 0 && water < waters)
        unless_halted(Copy<WATER>(c, water));
    else if (free >= 0 && free < c.free_count)
        unless_halted(Copy<ALONE>(c, free));
    await_previous_kernel();
    BlockSums block_sums;
    block_sums.add(c.step, sums);
    block_sums.store(c.step);
}

template <bool HAS_STARS>
static __global__ void __launch_bounds__(PLAIN_THREADS) close_rigid(const __grid_constant__ FusedContext c)
{
    for_own_copy<HAS_STARS>(c, [&](auto &copy, float *sums) {
        copy.constrain(SOLVE_VELOCITIES, copy.velocity);
        copy.for_each([&](const Particles *, int k) {
            float own[STEP_SUMS] = {};
            kinetic_sums(c.step.particles.velocity[copy.slot[k]] = copy.velocity[k], copy.in_bath[k], own);
#pragma unroll
            for (int sum = 0; sum < STEP_SUMS; sum++)
                sums[sum] += own[sum];
        });
    });
}

template <bool HAS_STARS>
static __global__ void __launch_bounds__(PLAIN_THREADS)
    open_rigid(const __grid_constant__ FusedContext c, StepHalves halves, bool rattles)
{
    const StepContext &s = c.step;
    for_own_copy<HAS_STARS>(c, [&](auto &copy, float *) {
        if (rattles)
            copy.constrain(SOLVE_VELOCITIES, copy.velocity);
        copy.for_each([&](const Particles *p, int k) {
            copy.velocity[k] = opening_velocity(p, s.control, &s.integrator, halves, k);
        });
        copy.constrain(SOLVE_POSITIONS, copy.velocity);
        copy.for_each([&](const Particles *, int k) {
            drift(&s.particles, s.control, &s.integrator, halves.step, copy.slot[k], copy.velocity[k]);
        });
    });
}

template <bool HAS_STARS>
static __global__ void __launch_bounds__(PLAIN_THREADS)
    langevin_rigid(const __grid_constant__ FusedContext c, const __grid_constant__ Coupling coupling, StepHalves halves)
{
    const StepContext &s = c.step;
    for_own_copy<HAS_STARS>(c, [&](auto &copy, float *sums) {
        const Langevin bath = langevin_at(&coupling, step_of_run(s.control, halves.step));
        for (Vec4 &spare : copy.spare)
            spare = {};
        copy.for_each([&](const Particles *p, int k) {
            store_noise(p, s.control, halves.step, k,
                        kick_and_draw(p, s.control, &s.integrator, &coupling, bath, halves, k));
        });
        copy.constrain(SOLVE_VELOCITIES, copy.spare);
        copy.constrain(SOLVE_POSITIONS, copy.velocity);
        copy.for_each([&](const Particles *, int k) {
            sums[SUM_HEAT] += drift_with_noise(&s.particles, s.control, &s.integrator, halves.step, copy.slot[k],
                                               {copy.velocity[k], copy.spare[k].xyz}, true);
        });
    });
}

bool find_free_particles(Gpu &gpu, int count)
{
    const Clusters &clusters = gpu.setup->clusters;
    if (!clusters.first || clusters.first_of_kind[SMALL_CLUSTERS] < cluster_count(&clusters))
        return false;
    std::vector<bool> is_held(count);
    for (int k = 0; k < clusters.first[cluster_count(&clusters)]; k++)
        is_held[clusters.constraints[k].first] = is_held[clusters.constraints[k].second] = true;
    std::vector<int> free;
    for (int particle = 0; particle < count; particle++)
        if (!is_held[particle])
            free.push_back(particle);
    gpu.free_count = free.size();
    gpu.free_particles = free.data();
    gpu.device.upload(gpu.free_particles, free.size(), "the molecules");
    gpu.device.wait();
    return true;
}

static Shape fused_shape(const Gpu &gpu)
{
    return thread_for_each(cluster_count(&gpu.setup->clusters) + gpu.free_count + 2 * WARP, PLAIN_THREADS);
}

template <class Kernel, class... Arguments>
static void launch_fused(Gpu &gpu, Kernel with_stars, Kernel without, StepContext step, const Arguments &...arguments)
{
    const Clusters clusters = gpu.view(gpu.setup->clusters);
    gpu.device.launch(clusters.first_of_kind[STAR_CLUSTERS] < cluster_count(&clusters) ? with_stars : without,
                      fused_shape(gpu),
                      FusedContext{step, gpu.grid.images, clusters, gpu.free_particles, gpu.free_count}, arguments...);
}

void gpu_close_rigid_step(Gpu &gpu, const StepOp &, int64_t step)
{
    launch_fused(gpu, close_rigid<true>, close_rigid<false>,
                 step_context(gpu, {step, TALLY_NOTHING, THEN_CLOSE_AND_SUM}, fused_shape(gpu).blocks));
}

void gpu_open_rigid_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    launch_fused(gpu, open_rigid<true>, open_rigid<false>, step_context(gpu, {step}, 0), halves_of(&op, step),
                 op.parts != 0);
}

void gpu_langevin_rigid_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    launch_fused(gpu, langevin_rigid<true>, langevin_rigid<false>, heating_context(gpu, step, fused_shape(gpu).blocks),
                 gpu.setup->coupling, halves_of(&op, step));
}
