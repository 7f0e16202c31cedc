/* Spreads the charges over the mesh. The sums are integers, so their order does not matter and atomics may serve.
 *
 * A block's particles stand close together. It sums their charges in shared memory, and then adds each node that it
 * has touched to the mesh once. Where they are too far apart for that, it adds a few charges at a time to
 * the mesh itself, so that its threads' nodes stand side by side. In a small system, LANES threads share a charge. */
#include "cuda/forces/coulomb/mesh.cuh"
#include "md/forces/coulomb/pme.h"

constexpr int SPREAD_CHARGES = 128, PATCH_NODES = 6144, LONGEST_PATCH = 128;

/* The box of nodes around a block's stencils, counted from the first particle's. */
struct Patch {
    int origin[3], low[3], high[3];
    int offset[3][LONGEST_PATCH]; /* Of each of its lines in the mesh. */
};

static __device__ int whole_weight(float charge, float z, float y, float x)
{
    return __float2int_rn(charge * y * x * z);
}

template <int ORDER>
struct Charge {
    int first[3];
    float charge, weight[3][ORDER];
};

template <int ORDER, int LANES>
static __device__ void spread_directly(const Mesh &mesh, const Stencil &stencil, float charge, Charge<ORDER> *charges,
                                       int *sums)
{
    Charge<ORDER> &own = charges[threadIdx.x % SPREAD_CHARGES];
#pragma unroll
    for (int axis = 0; axis < 3 && threadIdx.x < SPREAD_CHARGES; axis++) {
        own.charge = charge;
        own.first[axis] = stencil.first[axis];
#pragma unroll
        for (int k = 0; k < ORDER; k++)
            own.weight[axis][k] = stencil.spline[axis].value[k];
    }
    __syncthreads();
    const auto wrapped = [&](int axis, int node) { return wrapped_node(mesh.size[axis], node); };
    const int plane = mesh.size[0] * mesh.size[1];
    for (int item = threadIdx.x; item < SPREAD_CHARGES * ORDER * ORDER; item += SPREAD_CHARGES * LANES) {
        const Charge<ORDER> &c = charges[item / (ORDER * ORDER)];
        const int i = item % ORDER, j = item / ORDER % ORDER, first_z = c.first[2];
        int *column = &sums[wrapped(1, c.first[1] + j) * mesh.size[0] + wrapped(0, c.first[0] + i)];
#pragma unroll
        for (int k = 0; k < ORDER; k++)
            atomicAdd(&column[wrapped(2, first_z + k) * plane],
                      whole_weight(c.charge, c.weight[2][k], c.weight[1][j], c.weight[0][i]));
    }
}

/* Returns this particle's first node within the patch. */
static __device__ int3 enclose(const Mesh &mesh, const Stencil &stencil, Patch &patch)
{
    if (threadIdx.x == 0)
        for (int axis = 0; axis < 3; axis++) {
            patch.origin[axis] = stencil.first[axis];
            patch.low[axis] = patch.high[axis] = 0;
        }
    __syncthreads();
    int at[3];
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const int size = mesh.size[axis], ahead = stencil.first[axis] - patch.origin[axis];
        at[axis] = ahead + (2 * ahead < -size ? size : 2 * ahead > size ? -size : 0);
        const int low = -warp_max(-at[axis]), high = warp_max(at[axis]);
        if (threadIdx.x % WARP == 0) {
            atomicMin(&patch.low[axis], low);
            atomicMax(&patch.high[axis], high);
        }
    }
    __syncthreads();
    return {at[0] - patch.low[0], at[1] - patch.low[1], at[2] - patch.low[2]};
}

template <int ORDER, int LANES>
static __global__ void __launch_bounds__(SPREAD_CHARGES *LANES)
    spread(const __grid_constant__ Mesh mesh, Particles p, const Control *control, int64_t step, float per_fixed_charge,
           int *sums)
{
    __shared__ int nodes[PATCH_NODES];
    __shared__ Patch patch;
    await_previous_kernel_alone(); /* Waiting blocks of the next kernel would take room from the pairs. */
    if (__syncthreads_or(is_halted(control, step)))
        return;
    constexpr int THREADS = SPREAD_CHARGES * LANES;
    const int wanted = blockIdx.x * SPREAD_CHARGES + threadIdx.x % SPREAD_CHARGES, slot = min(wanted, p.count - 1);
    const float charge = slot == wanted ? per_fixed_charge * fixed_charge(p.position[slot].type_charge) : 0;
    double fraction[3];
    present_fraction(&p, control, slot, fraction);
    const Stencil stencil = stencil_of(&mesh, ORDER, fraction);
    const int3 at = enclose(mesh, stencil, patch);
    const int size[3] = {patch.high[0] - patch.low[0] + ORDER, patch.high[1] - patch.low[1] + ORDER,
                         patch.high[2] - patch.low[2] + ORDER};
    if (max(size[0], max(size[1], size[2])) > LONGEST_PATCH || size[0] * size[1] * size[2] > PATCH_NODES) {
        static_assert(SPREAD_CHARGES * sizeof(Charge<ORDER>) <= sizeof nodes);
        return spread_directly<ORDER, LANES>(mesh, stencil, charge, reinterpret_cast<Charge<ORDER> *>(nodes), sums);
    }

    const int count = size[0] * size[1] * size[2];
    for (int k = threadIdx.x; k < count; k += THREADS)
        nodes[k] = 0;
#pragma unroll
    for (int axis = 0, stride = 1; axis < 3; stride *= mesh.size[axis++])
        if (threadIdx.x < size[axis])
            patch.offset[axis][threadIdx.x] =
                (patch.origin[axis] + patch.low[axis] + mesh.size[axis] + int(threadIdx.x)) % mesh.size[axis] * stride;
    __syncthreads();
    int *first = &nodes[(at.z * size[1] + at.y) * size[0] + at.x];
    const BSpline *s = stencil.spline;
#pragma unroll
    for (int node = 0; node < ORDER * ORDER * ORDER; node++) {
        const int i = node % ORDER, j = node / ORDER % ORDER, k = node / (ORDER * ORDER);
        if (LANES == 1 || node / ORDER % LANES == threadIdx.x / SPREAD_CHARGES)
            atomicAdd(&first[(k * size[1] + j) * size[0] + i],
                      whole_weight(charge, s[2].value[k], s[1].value[j], s[0].value[i]));
    }
    __syncthreads();

    /* A multiplication divides numbers this small exactly. */
    const unsigned per_x = 0xffffffffU / size[0] + 1, per_y = 0xffffffffU / size[1] + 1;
    for (int k = threadIdx.x; k < count; k += THREADS)
        if (nodes[k] != 0) {
            const int row = __umulhi(k, per_x), z = __umulhi(row, per_y);
            atomicAdd(
                &sums[patch.offset[0][k - row * size[0]] + patch.offset[1][row - z * size[1]] + patch.offset[2][z]],
                nodes[k]);
        }
}

/* Also clears the sums for the next step. Four nodes a thread; the arrays are padded for that. */
static __global__ void to_floats(int64_t count, int4 *sums, float unit, float4 *nodes, Control *control, Fault overflow,
                                 int64_t step)
{
    await_previous_kernel();
    const int64_t k = thread_index();
    if (k >= count)
        return;
    const int4 sum = sums[k];
    nodes[k] = {unit * sum.x, unit * sum.y, unit * sum.z, unit * sum.w};
    sums[k] = {0, 0, 0, 0}; /* Ahead of the line above, while its load is under way, this takes three times as long. */
    const unsigned half_range = 1U << 30;
    if (int((sum.x + half_range) | (sum.y + half_range) | (sum.z + half_range) | (sum.w + half_range)) < 0 &&
        !is_halted(control, step))
        raise_fault(control, overflow, step);
}

template <int LANES>
static void launch_spread(Gpu &gpu, const GpuMesh &w, float per_fixed_charge, int64_t step)
{
    const int order = w.mesh.order;
    const auto kernel = order == 4   ? spread<4, LANES>
                        : order == 5 ? spread<5, LANES>
                        : order == 6 ? spread<6, LANES>
                        : order == 7 ? spread<7, LANES>
                                     : spread<8, LANES>;
    gpu.device.launch(kernel, {thread_for_each(gpu.arrays.count, SPREAD_CHARGES).blocks, SPREAD_CHARGES * LANES, 0},
                      w.mesh, particles_at(&gpu.arrays, step), gpu.control, step, per_fixed_charge, w.sums);
}

void spread_charges(Gpu &gpu, const GpuMesh &w, Fault overflow, int64_t step)
{
    constexpr int FEWEST_FOR_ONE_LANE = 10000;
    /* A node has room for 64 of the largest charges, or for 32 times the mean number at a node. */
    const float per_fixed_charge = 1 / (128 * fmaxf(1, 0.5F * gpu.arrays.count / node_count(&w.mesh)));
    (gpu.arrays.count < FEWEST_FOR_ONE_LANE ? launch_spread<4> : launch_spread<1>)(gpu, w, per_fixed_charge, step);
    const int64_t fours = (node_count(&w.mesh) + 3) / 4;
    gpu.device.launch(to_floats, thread_for_each(fours), fours, reinterpret_cast<int4 *>(w.sums),
                      gpu.setup->coulomb.unit / per_fixed_charge, reinterpret_cast<float4 *>(w.nodes), gpu.control,
                      overflow, step);
}
