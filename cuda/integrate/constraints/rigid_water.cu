/* Where all constraints are those of rigid water, the kernels before and after them become one. A thread takes a copy
 * of one molecule through them, in registers. Other particles have a thread each. */
#include <vector>

#include "cuda/runtime/sums.cuh"

struct WaterContext {
    StepContext step;
    Images images;
    Clusters clusters;
    const int *dry_particles;
    int dry_count;

    __device__ int dry_slot() const
    {
        const int64_t index = thread_index() - cluster_count(&clusters);
        return index < dry_count ? step.particles.slot_of[dry_particles[index]] : -1;
    }
};

/* A system of one molecule: O, H and H. */
struct Water {
    int slot[3], place[3] = {0, 1, 2};
    Constraint sides[3];
    FixedPosition position[3];
    Vec4 velocity[3], force[3];
    uint8_t in_bath[3];

    __device__ Water(const WaterContext &c, bool with_forces)
    {
        const Particles &p = c.step.particles;
        const Constraint *given = &c.clusters.constraints[3 * thread_index()];
        const int particle[3] = {given[0].second, given[0].first, given[1].first};
#pragma unroll
        for (int k = 0; k < 3; k++) {
            sides[k] = {k == 1 ? 2 : 1, k == 2 ? 2 : 0, given[k].length};
            slot[k] = p.slot_of[particle[k]];
            position[k] = p.position[slot[k]];
            velocity[k] = p.velocity[slot[k]];
            force[k] = with_forces ? p.force[slot[k]] : Vec4{};
            in_bath[k] = is_in_bath(&p, &c.step.integrator, slot[k]);
        }
    }

    __device__ Particles particles()
    {
        Particles p = {3, position};
        p.velocity = velocity, p.force = force, p.slot_of = place, p.in_bath = in_bath;
        return p;
    }

    __device__ void constrain(const WaterContext &c, ConstraintProblem problem)
    {
        const Particles p = particles();
        const ConstraintPass pass = {problem, c.step.pass.step, c.step.integrator.dt, TALLY_NOTHING};
        constrain_triangle(&p, c.step.control, &c.images, sides, &pass, thread_index());
    }
};

static __global__ void __launch_bounds__(PLAIN_THREADS) close_waters(const __grid_constant__ WaterContext c)
{
    const StepContext &s = c.step;
    await_previous_kernel();
    if (block_is_halted(s))
        return;
    float sums[STEP_SUMS] = {};
    if (thread_index() < cluster_count(&c.clusters)) {
        Water water(c, false);
        water.constrain(c, SOLVE_VELOCITIES);
#pragma unroll
        for (int k = 0; k < 3; k++) {
            float own[STEP_SUMS] = {};
            kinetic_sums(s.particles.velocity[water.slot[k]] = water.velocity[k], water.in_bath[k], own);
#pragma unroll
            for (int sum = 0; sum < STEP_SUMS; sum++)
                sums[sum] += own[sum];
        }
    } else if (const int slot = c.dry_slot(); slot >= 0) {
        kinetic_sums(s.particles.velocity[slot], is_in_bath(&s.particles, &s.integrator, slot), sums);
    }
    BlockSums block_sums;
    block_sums.add(s, sums);
    block_sums.store(s);
}

static __global__ void __launch_bounds__(PLAIN_THREADS)
    open_waters(const __grid_constant__ WaterContext c, StepHalves halves, bool rattles)
{
    const StepContext &s = c.step;
    await_previous_kernel();
    if (is_halted(s.control, halves.step))
        return;
    if (thread_index() < cluster_count(&c.clusters)) {
        Water water(c, true);
        if (rattles)
            water.constrain(c, SOLVE_VELOCITIES);
        const Particles own = water.particles();
#pragma unroll
        for (int k = 0; k < 3; k++)
            water.velocity[k] = opening_velocity(&own, s.control, &s.integrator, halves, k);
        water.constrain(c, SOLVE_POSITIONS);
#pragma unroll
        for (int k = 0; k < 3; k++)
            drift(&s.particles, s.control, &s.integrator, halves.step, water.slot[k], water.velocity[k]);
    } else if (const int slot = c.dry_slot(); slot >= 0) {
        drift(&s.particles, s.control, &s.integrator, halves.step, slot,
              opening_velocity(&s.particles, s.control, &s.integrator, halves, slot));
    }
}

bool find_dry_particles(Gpu &gpu, int count)
{
    const Clusters &clusters = gpu.setup->clusters;
    if (!clusters.first || clusters.first_of_kind[SMALL_CLUSTERS] < cluster_count(&clusters))
        return false;
    std::vector<bool> is_in_water(count);
    for (int64_t k = 0; k < 3 * int64_t(cluster_count(&clusters)); k++)
        is_in_water[clusters.constraints[k].first] = is_in_water[clusters.constraints[k].second] = true;
    std::vector<int> dry;
    for (int particle = 0; particle < count; particle++)
        if (!is_in_water[particle])
            dry.push_back(particle);
    gpu.dry_count = dry.size();
    gpu.dry_particles = dry.data();
    gpu.device.upload(gpu.dry_particles, dry.size(), "the molecules");
    gpu.device.wait();
    return true;
}

static Shape water_shape(const Gpu &gpu)
{
    return thread_for_each(cluster_count(&gpu.setup->clusters) + gpu.dry_count, PLAIN_THREADS);
}

static WaterContext water_context(Gpu &gpu, Pass pass)
{
    return {step_context(gpu, pass, water_shape(gpu).blocks), gpu.grid.images, gpu.view(gpu.setup->clusters),
            gpu.dry_particles, gpu.dry_count};
}

void gpu_close_water_step(Gpu &gpu, const StepOp &, int64_t step)
{
    gpu.device.launch(close_waters, water_shape(gpu), water_context(gpu, {step, TALLY_NOTHING, THEN_CLOSE_AND_SUM}));
}

void gpu_open_water_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    gpu.device.launch(open_waters, water_shape(gpu), water_context(gpu, {step}), halves_of(&op, step), op.parts != 0);
}
