/* The two ways to walk a list. Both hand each neighbour to the same function, so a force term is written once. */
#ifndef CUDA_NEIGHBORS_WALK_CUH
#define CUDA_NEIGHBORS_WALK_CUH

#include <utility>

#include "cuda/runtime/gpu.cuh"

struct Neighbor {
    Vec3 d; /* From the neighbour to the particle. */
    float r2;
    uint32_t payload; /* The last word of its position. */
    uint32_t entry;
};

struct Neighborhood {
    Lists lists;
    Images images;
    const FixedPosition *positions;
    float far;         /* Where padding stands. */
    bool begins_early; /* Beside the kernel before it. */
    bool precedes_inspection;
};

/* Calls `visit` on each word of a list. The next is on its way to a register, and a later one to the cache. */
template <class Visit>
__device__ inline void for_each_word(const Lists &lists, int work, Visit visit)
{
    const uint4 *next = lists.first_word(work);
    uint4 word = __ldcs(next);
    for (int left = lists.word_count[work]; left > 0; left--) {
        const uint4 present = word;
        next += WARP;
        if (left > 1)
            word = __ldcs(next);
        if (left > WORDS_AHEAD)
            prefetch(next + (WORDS_AHEAD - 1) * WARP);
        visit(present);
    }
}

/* Reads each neighbour's position from global memory. */
class PlainWalk
{
    const Neighborhood &n;
    Metric metric;

  public:
    static constexpr int THREADS = PLAIN_THREADS, BLOCKS_AT_ONCE = 6;
    int block, first, end; /* This block's threads' numbers. */

    __device__ PlainWalk(const Neighborhood &neighborhood, const StepContext &context)
        : n(neighborhood), metric(context.control->metric), block(blockIdx.x), first(blockIdx.x * THREADS),
          end(min(first + THREADS, context.particles.count << n.lists.lane_bits))
    {
    }

    __device__ static int slot_of(const Lists &lists, int work)
    {
        return work >> lists.lane_bits;
    }

    __device__ void stage(Vec4 *)
    {
    }

    template <class Visit>
    __device__ void for_each(int work, FixedPosition own, Visit visit) const
    {
        const uint32_t slot = work >> n.lists.lane_bits;
        const bool tilted = is_tilted(&metric);
        for_each_word(n.lists, work, [&](uint4 word) {
            const uint32_t entry[PLAIN_WORD] = {word.x, word.y, word.z, word.w};
            FixedPosition other[PLAIN_WORD];
#pragma unroll
            for (int k = 0; k < PLAIN_WORD; k++)
                other[k] = n.positions[entry[k] & n.images.slot_mask];
            if (n.images.any)
#pragma unroll
                for (int k = 0; k < PLAIN_WORD; k++)
                    other[k] = position_in_image(&n.images, other[k], entry[k]);
#pragma unroll
            for (int k = 0; k < PLAIN_WORD; k++) {
                const Vec3 d = separation(&metric, tilted, own, other[k]);
                visit(Neighbor{d, entry[k] == slot ? n.far * n.far : dot(d, d), other[k].payload, entry[k]});
            }
        });
    }
};

/* First copies the brick's tile into shared memory, as floats relative to its centre. That settles the periodic
 * images too, so a pair's separation is three subtractions. */
class BrickWalk
{
    const Neighborhood &n;
    const Control *control;
    Brick brick;
    const Vec4 *tile;

    __device__ Vec3 from_centre(const Metric &metric, FixedPosition position) const
    {
        return separation(&metric, true, position, brick.centre);
    }

  public:
    static constexpr int THREADS = MOST_FORCE_THREADS, BLOCKS_AT_ONCE = BRICKS_AT_ONCE;
    int block, first, end;

    /* Every other step goes backwards, and so begins with what may still be in the cache. */
    __device__ static int brick_of_block(const StepContext &context)
    {
        return context.pass.step & 1 ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    }

    __device__ BrickWalk(const Neighborhood &neighborhood, const StepContext &context)
        : n(neighborhood), control(context.control), brick(n.lists.bricks[brick_of_block(context)]),
          block(brick_of_block(context)), first(brick.first << n.lists.lane_bits), end(brick.end << n.lists.lane_bits)
    {
    }

    __device__ static int slot_of(const Lists &lists, int work)
    {
        return lists.slot_of(work);
    }

    __device__ void stage(Vec4 *shared)
    {
        constexpr int AT_ONCE = 7; /* Loads in flight. */
        const Metric metric = control->metric;
        const int *slots = &n.lists.tile_slots[int64_t(block) * n.lists.tile_capacity];
        const int threads = blockDim.x;
        if (threadIdx.x < n.lists.dummies())
            shared[threadIdx.x] = vec4(vec3(n.far, 0, 0), 0);
        for (int start = n.lists.dummies() + threadIdx.x; start < brick.tile_size; start += AT_ONCE * threads) {
            FixedPosition position[AT_ONCE];
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++)
                position[k] = n.positions[slots[min(start + k * threads, brick.tile_size - 1)]];
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++)
                if (start + k * threads < brick.tile_size)
                    shared[start + k * threads] = vec4(from_centre(metric, position[k]), float_of(position[k].payload));
        }
        tile = shared;
        __syncthreads();
    }

    template <class Visit>
    __device__ void for_each(int work, FixedPosition own, Visit visit) const
    {
        const Vec3 here = from_centre(control->metric, own);
        for_each_word(n.lists, work, [&](uint4 word) {
            const uint32_t halves[4] = {word.x, word.y, word.z, word.w};
#pragma unroll
            for (int k = 0; k < BRICK_WORD; k++) {
                const uint32_t offset = k % 2 ? halves[k / 2] >> 16 : halves[k / 2] & 0xffff;
                const float4 other = *reinterpret_cast<const float4 *>(reinterpret_cast<const char *>(tile) + offset);
                const Vec3 d = minus(here, vec3(other.x, other.y, other.z));
                visit(Neighbor{d, dot(d, d), bits_of(other.w), offset});
            }
        });
    }
};

inline Neighborhood neighborhood_of(Gpu &gpu, const FixedPosition *positions)
{
    return {gpu.lists,          gpu.grid.images, positions, 100 * gpu.grid.radius, gpu.device.latest_only_reads,
            gpu.owes_inspection};
}

#endif
