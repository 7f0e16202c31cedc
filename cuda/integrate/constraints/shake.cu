/* Constraints: a thread for each rigid water and each star, and a thread for each constraint of the other clusters. */
#include "cuda/integrate/constraints/dense_solve.cuh"
#include "cuda/integrate/constraints/one_thread.cuh"
#include "cuda/runtime/gpu.cuh"

constexpr int CONSTRAINT_THREADS = 128;

struct ConstraintContext {
    Particles particles;
    Control *control;
    Images images;
    Clusters clusters;
    ConstraintPass pass;
};

template <ConstraintProblem PROBLEM>
static __global__ void __launch_bounds__(CONSTRAINT_THREADS)
    constrain_simply(const __grid_constant__ ConstraintContext c)
{
    await_previous_kernel();
    const int64_t cluster = thread_index();
    const ConstraintPass pass = {PROBLEM, c.pass.step, c.pass.dt, c.pass.tally};
    if (cluster >= c.clusters.first_of_kind[SMALL_CLUSTERS] || is_halted(c.control, pass.step))
        return;
    if (cluster < c.clusters.first_of_kind[STAR_CLUSTERS])
        return constrain_water(&c.particles, c.control, &c.images, &c.clusters, &pass, cluster);
    Constraint sides[STAR_ARMS];
    const int arms = load_star(c.clusters, cluster, sides);
    constrain_star(&c.particles, c.control, &c.images, sides, arms, &pass, c.clusters.tolerance, cluster);
}

/* Whether it holds for all N threads of this cluster. */
template <int N>
static __device__ bool all_of_cluster(bool holds)
{
    return (~__ballot_sync(WHOLE_WARP, holds) >> threadIdx.x % WARP / N * N & ((1U << N) - 1)) == 0;
}

/* Newton's method, with N threads for each cluster of at most N constraints. */
template <int N>
static __global__ void __launch_bounds__(CONSTRAINT_THREADS)
    constrain_clusters(const __grid_constant__ ConstraintContext c, ClusterKind kind)
{
    __shared__ LoadedConstraint all_loaded[CONSTRAINT_THREADS];
    __shared__ float all_lambda[CONSTRAINT_THREADS];
    await_previous_kernel();
    if (__syncthreads_or(is_halted(c.control, c.pass.step)))
        return;
    const int own = threadIdx.x % N;
    const int64_t cluster = c.clusters.first_of_kind[kind] + thread_index() / N;
    const bool exists = cluster < c.clusters.first_of_kind[kind + 1];
    const int first = exists ? c.clusters.first[cluster] : 0,
              count = exists ? c.clusters.first[cluster + 1] - first : 0;
    LoadedConstraint *loaded = &all_loaded[threadIdx.x - own];
    float *lambda = &all_lambda[threadIdx.x - own];
    if (own < count)
        loaded[own] =
            load_constraint(&c.particles, c.control, &c.images, c.pass.problem, c.clusters.constraints[first + own]);
    lambda[own] = 0;
    __syncwarp();

    bool done = false;
    for (int iteration = 0; iteration < MOST_NEWTON_STEPS; iteration++) {
        ConstraintRow row = {{0, 0, 0}, 0, true};
        if (own < count)
            row = constraint_row(c.pass.problem, loaded, count, own, lambda, c.pass.dt, c.clusters.tolerance);
        done |= all_of_cluster<N>(row.met) && iteration > 0;
        if (__all_sync(WHOLE_WARP, done))
            break;
        float elements[N];
#pragma unroll
        for (int e = 0; e < N; e++)
            elements[e] = own < count && e < count ? constraint_element(&row, &loaded[own], &loaded[e]) : e == own;
        const float change = solve_across_threads(elements, row.missing);
        __syncwarp();
        lambda[own] += done ? 0 : change;
        __syncwarp();
        if (c.pass.problem != SOLVE_POSITIONS) {
            done = all_of_cluster<N>(isfinite(change));
            break;
        }
    }
    if (own < count && done)
        finish_constraint(&c.particles, c.control, &c.pass, loaded, count, lambda, own);
    else if (own < count)
        fail_cluster(c.control, c.pass.step, cluster);
}

static void constrain(Gpu &gpu, ConstraintProblem problem, const StepOp &op, int64_t step)
{
    const ConstraintPass pass = {problem, step, gpu.setup->integrator.dt, op.tally};
    const Clusters clusters = gpu.view(gpu.setup->clusters);
    Particles p = particles_at(&gpu.arrays, pass.step);
    p.velocity = op.on_spare ? p.spare : p.velocity;
    const ConstraintContext context = {p, gpu.control, gpu.grid.images, clusters, pass};
    const auto shape = [&](ClusterKind kind, int64_t threads_each) {
        return thread_for_each(threads_each * (clusters.first_of_kind[kind + 1] - clusters.first_of_kind[kind]),
                               CONSTRAINT_THREADS);
    };
    const auto simple = pass.problem == SOLVE_POSITIONS    ? constrain_simply<SOLVE_POSITIONS>
                        : pass.problem == SOLVE_VELOCITIES ? constrain_simply<SOLVE_VELOCITIES>
                                                           : constrain_simply<SOLVE_FORCES>;
    gpu.device.launch(simple, thread_for_each(clusters.first_of_kind[SMALL_CLUSTERS], CONSTRAINT_THREADS), context);
    gpu.device.launch(constrain_clusters<FEW_COUPLED>, shape(SMALL_CLUSTERS, FEW_COUPLED), context, SMALL_CLUSTERS);
    gpu.device.launch(constrain_clusters<MAX_COUPLED>, shape(LARGE_CLUSTERS, MAX_COUPLED), context, LARGE_CLUSTERS);
}

void gpu_shake_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    constrain(gpu, SOLVE_POSITIONS, op, step);
}

void gpu_rattle_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    constrain(gpu, SOLVE_VELOCITIES, op, step);
}

void gpu_constraint_virial_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    constrain(gpu, SOLVE_FORCES, op, step);
}
