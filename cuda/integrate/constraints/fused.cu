/* Where one thread can solve any cluster, the kernels before and after the constraints become one. A block takes a
 * batch of clusters through them in shared memory: threads work on its particles, then on its clusters, and then on its
 * particles again. Particles that are in none have blocks too. */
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
    int star_blocks, water_blocks; /* Stars take longest, so they come first. */
};

enum Members { ALONE = 1, WATER = 3, STAR = 1 + STAR_ARMS };

/* A thread has ROUNDS particles. A small system waits for the slowest thread, and so gets one. */
template <int ROUNDS, bool HAS_STARS>
class Batch
{
    static constexpr int PLACES = ROUNDS * PLAIN_THREADS, CLUSTERS = PLACES / STAR;
    const FusedContext &c;
    Members kind;
    int cluster, members; /* This thread's; 0 members if there is none. */
    Constraint given[3] = {};
    bool exists[ROUNDS];
    int slot[ROUNDS];
    FixedPosition built[ROUNDS];
    Vec4 force[ROUNDS];

    __device__ void find_cluster()
    {
        const int waters = c.clusters.first_of_kind[STAR_CLUSTERS], block = blockIdx.x;
        kind = HAS_STARS && block < c.star_blocks ? STAR : block < c.star_blocks + c.water_blocks ? WATER : ALONE;
        const int end = kind == STAR ? cluster_count(&c.clusters) : waters;
        const int wanted =
            (kind == STAR ? waters + block * CLUSTERS : (block - c.star_blocks) * CLUSTERS) + threadIdx.x % CLUSTERS;
        cluster = min(wanted, end - 1);
        members = kind == STAR ? 1 + load_star(c.clusters, cluster, given) : kind;
#pragma unroll
        for (int k = 0; k < 3 && kind == WATER; k++)
            given[k] = c.clusters.constraints[3 * int64_t(cluster) + k];
        members = wanted < end ? members : 0;
    }

    /* The oxygen, or the centre, comes first. A place that is not used gets some particle all the same. */
    __device__ int particle_at(int place, bool &is_used) const
    {
        const int member = place / CLUSTERS, free = (blockIdx.x - c.star_blocks - c.water_blocks) * PLACES + place;
        is_used = kind == ALONE ? free < c.free_count : member < members;
        if (kind == ALONE)
            return c.free_particles[min(free, c.free_count - 1)];
        return member == 0   ? given[0].second
               : member == 1 ? given[0].first
               : member == 2 ? given[1].first
                             : given[2].first;
    }

    template <Members N>
    __device__ void solve(ConstraintProblem problem, Vec4 *velocities) const
    {
        const int first = threadIdx.x % CLUSTERS;
        FixedPosition position[N];
        Vec4 velocity[N];
        int place[N];
        Constraint sides[3];
#pragma unroll
        for (int k = 0; k < N; k++) {
            position[k] = shared.position[first + k * CLUSTERS];
            velocity[k] = velocities[first + k * CLUSTERS];
            place[k] = k;
        }
#pragma unroll
        for (int k = 0; k < 3; k++)
            sides[k] = N == WATER && k == 2 ? Constraint{1, 2, given[k].length} : Constraint{k + 1, 0, given[k].length};
        Particles p = {N, position};
        p.velocity = velocity, p.slot_of = place;
        const ConstraintPass pass = {problem, c.step.pass.step, c.step.integrator.dt, TALLY_NOTHING};
        if constexpr (N == WATER)
            constrain_triangle(&p, c.step.control, &c.images, sides, &pass, cluster);
        else
            constrain_star(&p, c.step.control, &c.images, sides, members - 1, &pass, c.clusters.tolerance, cluster);
#pragma unroll
        for (int k = 0; k < N; k++)
            velocities[first + k * CLUSTERS] = velocity[k];
    }

    /* A team is CLUSTERS threads, one for each cluster. */
    __device__ void solve_by(int team, ConstraintProblem problem, Vec4 *velocities) const
    {
        const bool takes_part = threadIdx.x / CLUSTERS == team && members > 0;
        if (takes_part && kind == WATER)
            solve<WATER>(problem, velocities);
        if (takes_part && HAS_STARS && kind == STAR)
            solve<STAR>(problem, velocities);
    }

    __device__ static void meet()
    {
        if (ROUNDS < STAR) /* Otherwise a thread's particles are its own cluster's. */
            __syncthreads();
    }

  public:
    struct Shared {
        FixedPosition position[PLACES];
        Vec4 velocity[PLACES], spare[PLACES];
    } & shared;

    __device__ Batch(const FusedContext &context, Shared &memory) : c(context), shared(memory)
    {
        find_cluster();
#pragma unroll
        for (int round = 0; round < ROUNDS; round++)
            built[round].particle = particle_at(round * PLAIN_THREADS + threadIdx.x, exists[round]);
        await_previous_kernel();
        const Particles &p = c.step.particles;
#pragma unroll
        for (int round = 0; round < ROUNDS; round++) {
            const int place = round * PLAIN_THREADS + threadIdx.x;
            if (kind == WATER && place >= WATER * CLUSTERS)
                continue;
            slot[round] = p.slot_of[built[round].particle];
            shared.position[place] = p.position[slot[round]];
            shared.velocity[place] = p.velocity[slot[round]];
            shared.spare[place] = {};
            force[round] = p.force[slot[round]];
            prefetch(&p.built[slot[round]]);
        }
    }

    /* visit(a system of that one particle, its slot) */
    template <class Visit>
    __device__ void for_each_particle(Visit visit)
    {
#pragma unroll
        for (int round = 0; round < ROUNDS; round++) {
            if (!exists[round])
                continue;
            const int place = round * PLAIN_THREADS + threadIdx.x;
            Particles one = {1, &shared.position[place]};
            one.built = &built[round], one.force = &force[round];
            one.velocity = &shared.velocity[place], one.spare = &shared.spare[place];
            one.roles = c.step.particles.roles ? &c.step.particles.roles[slot[round]] : nullptr;
            visit(&one, slot[round]);
        }
    }

    __device__ void constrain(ConstraintProblem problem, Vec4 *velocities) const
    {
        meet();
        solve_by(0, problem, velocities);
        meet();
    }

    /* Neither needs the other's result, so a second team, if the block has one, takes the noise. */
    __device__ void constrain_noise_and_drift() const
    {
        meet();
        solve_by(CLUSTERS < PLAIN_THREADS, SOLVE_VELOCITIES, shared.spare);
        solve_by(0, SOLVE_POSITIONS, shared.velocity);
        meet();
    }
};

template <class Batch>
static __global__ void __launch_bounds__(PLAIN_THREADS) close_rigid(const __grid_constant__ FusedContext c)
{
    __shared__ typename Batch::Shared shared;
    Batch batch(c, shared);
    if (block_is_halted(c.step))
        return;
    batch.constrain(SOLVE_VELOCITIES, shared.velocity);
    float sums[USUAL_SUMS] = {};
    batch.for_each_particle([&](const Particles *one, int slot) {
        float own[USUAL_SUMS] = {};
        kinetic_sums(c.step.particles.velocity[slot] = *one->velocity, own);
#pragma unroll
        for (int sum = 0; sum < USUAL_SUMS; sum++)
            sums[sum] += own[sum];
    });
    leave_sums(c.step, sums);
}

template <class Batch>
static __global__ void __launch_bounds__(PLAIN_THREADS)
    open_rigid(const __grid_constant__ FusedContext c, StepHalves halves, bool rattles)
{
    __shared__ typename Batch::Shared shared;
    const StepContext &s = c.step;
    Batch batch(c, shared);
    if (block_is_halted(s))
        return;
    if (rattles)
        batch.constrain(SOLVE_VELOCITIES, shared.velocity);
    batch.for_each_particle([&](const Particles *one, int) {
        *one->velocity = opening_velocity(one, s.control, &s.integrator, halves, 0);
    });
    batch.constrain(SOLVE_POSITIONS, shared.velocity);
    batch.for_each_particle([&](const Particles *one, int slot) {
        drift(&s.particles, s.control, &s.integrator, halves.step, slot, *one->velocity);
    });
}

template <class Batch>
static __global__ void __launch_bounds__(PLAIN_THREADS)
    langevin_rigid(const __grid_constant__ FusedContext c, const __grid_constant__ Coupling coupling, StepHalves halves)
{
    __shared__ typename Batch::Shared shared;
    const StepContext &s = c.step;
    Batch batch(c, shared);
    if (block_is_halted(s))
        return;
    batch.for_each_particle([&](const Particles *one, int) {
        const Langevin bath = langevin_at(&coupling, s.control, thermostat_of(one, &s.integrator, 0), halves.step);
        store_noise(one, s.control, halves.step, 0,
                    kick_and_draw(one, s.control, &s.integrator, &coupling, bath, halves, 0));
    });
    batch.constrain_noise_and_drift();
    Heat heat;
    batch.for_each_particle([&](const Particles *one, int slot) {
        heat.add(thermostat_of(one, &s.integrator, 0),
                 drift_with_noise(&s.particles, s.control, &s.integrator, halves.step, slot,
                                  {*one->velocity, one->spare->xyz}, true));
    });
    leave_sums<SUM_BY_THERMOSTAT>(s, heat.given);
}

bool find_free_particles(Gpu &gpu, int count)
{
    const Clusters &clusters = gpu.setup->clusters;
    if (!clusters.first || clusters.first_of_kind[SMALL_CLUSTERS] < cluster_count(&clusters))
        return false;
    std::vector<bool> is_held(count);
    for (int k = 0; k < constraint_count(&clusters); k++)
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

/* launch(a null pointer of the batches' type, the context but for its step, the shape) */
template <class Launch>
static void with_batches(Gpu &gpu, Launch launch)
{
    const Clusters clusters = gpu.view(gpu.setup->clusters);
    const int waters = clusters.first_of_kind[STAR_CLUSTERS], stars = cluster_count(&clusters) - waters;
    const bool is_small = gpu.arrays.count < FEW_PARTICLES;
    const int places = (is_small ? 1 : STAR) * PLAIN_THREADS;
    const FusedContext c = {{},
                            gpu.grid.images,
                            clusters,
                            gpu.free_particles,
                            gpu.free_count,
                            thread_for_each(stars, places / STAR).blocks,
                            thread_for_each(waters, places / STAR).blocks};
    const Shape shape = {c.star_blocks + c.water_blocks + thread_for_each(gpu.free_count, places).blocks, PLAIN_THREADS,
                         0};
    with_flag(is_small, [&](auto small) {
        with_flag(stars > 0, [&](auto has_stars) {
            launch(static_cast<Batch<decltype(small)::value ? 1 : STAR, has_stars.value> *>(nullptr), c, shape);
        });
    });
}

template <class Pointer>
using BatchOf = std::remove_pointer_t<Pointer>;

void gpu_close_rigid_step(Gpu &gpu, const StepOp &, int64_t step)
{
    with_batches(gpu, [&](auto batch, FusedContext c, Shape shape) {
        c.step = step_context(gpu, {step, TALLY_NOTHING, THEN_CLOSE_AND_SUM}, shape.blocks);
        gpu.device.launch(close_rigid<BatchOf<decltype(batch)>>, shape, c);
    });
}

void gpu_open_rigid_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    with_batches(gpu, [&](auto batch, FusedContext c, Shape shape) {
        c.step = step_context(gpu, {step}, 0);
        gpu.device.launch(open_rigid<BatchOf<decltype(batch)>>, shape, c, halves_of(&op, step), op.parts != 0);
    });
}

void gpu_langevin_rigid_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    with_batches(gpu, [&](auto batch, FusedContext c, Shape shape) {
        c.step = heating_context(gpu, step, shape.blocks);
        gpu.device.launch(langevin_rigid<BatchOf<decltype(batch)>>, shape, c, gpu.setup->coupling,
                          halves_of(&op, step));
    });
}
