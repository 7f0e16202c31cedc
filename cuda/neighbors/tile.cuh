/* Gathers a brick's tile for a list build: which slots it holds, where each of its cells begins, and the positions.
 *
 * Positions are kept in half precision, in list radii, so that one instruction tests two candidates. The build makes
 * up for that with a slightly larger radius. */
#ifndef CUDA_NEIGHBORS_TILE_CUH
#define CUDA_NEIGHBORS_TILE_CUH

#include <cub/block/block_scan.cuh>
#include <cuda_fp16.h>

#include "cuda/runtime/gpu.cuh"

struct Tile {
    int cells[3];    /* Along each axis. */
    int corner[3];   /* The grid's cell at the tile's first. */
    __half *x[3];    /* [position] */
    uint16_t *start; /* [cell], and one past the end. */
    int *key_part;   /* [cell along x, then y, then z]; negative beyond the end of an open axis. */

    __device__ int cell_index(int cx, int cy, int cz) const
    {
        return (cz * cells[1] + cy) * cells[0] + cx;
    }
};

__host__ __device__ inline size_t tile_bytes(const Grid &grid, int capacity)
{
    const int along_axes = tile_cells(&grid.axis[0]) + tile_cells(&grid.axis[1]) + tile_cells(&grid.axis[2]);
    return 3 * capacity * sizeof(__half) + along_axes * sizeof(int) + (tile_cell_count(&grid) + 1) * sizeof(uint16_t);
}

/* Places this block's tile in `memory`, and describes its brick but for the tile's size. */
__device__ inline Tile lay_out_tile(const Grid &grid, const int *first_slot, int capacity, void *memory, Brick &brick)
{
    Tile tile;
    uint32_t centre[3];
    int rest = blockIdx.x;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const GridAxis &axis = grid.axis[k];
        const int first_cell = rest % axis.bricks * axis.per_brick;
        rest /= axis.bricks;
        tile.cells[k] = tile_cells(&axis);
        tile.corner[k] = first_cell - axis.reach;
        tile.x[k] = static_cast<__half *>(memory) + k * capacity;
        centre[k] = position_coordinate(&grid, k, axis.low + (first_cell + 0.5 * axis.per_brick) / axis.per_edge);
    }
    tile.key_part = reinterpret_cast<int *>(tile.x[2] + capacity);
    tile.start = reinterpret_cast<uint16_t *>(tile.key_part + tile.cells[0] + tile.cells[1] + tile.cells[2]);
    const int64_t keys = grid.axis[0].brick_stride;
    brick = {
        {centre[0], centre[1], centre[2], 0}, first_slot[blockIdx.x * keys], first_slot[(blockIdx.x + 1) * keys], 0};
    return tile;
}

__device__ inline void tabulate_key_parts(const Grid &grid, const Tile &tile)
{
    int *parts = tile.key_part;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        for (int cell = threadIdx.x; cell < tile.cells[k]; cell += BRICK_THREADS) {
            int turns;
            const int on_ring = onto_ring(&grid.axis[k], tile.corner[k] + cell, &turns);
            parts[cell] = turns && !is_ring(&grid.axis[k]) ? -1 : int(key_part(&grid.axis[k], on_ring));
        }
        parts += tile.cells[k];
    }
    __syncthreads();
}

struct Slots {
    int first, end;
};

/* Calls visit(cell, its own slots, its ghosts' slots) for this thread's part of the tile's cells, which are
 * consecutive. */
template <class Visit>
__device__ inline void for_own_cells(const Grid &grid, const Tile &tile, const int *first_slot, Visit visit)
{
    const int all = tile.cells[0] * tile.cells[1] * tile.cells[2], slice = (all + BRICK_THREADS - 1) / BRICK_THREADS;
    const int first = threadIdx.x * slice, end = min(first + slice, all);
    int x = first % tile.cells[0], y = first / tile.cells[0] % tile.cells[1], z = first / tile.cells[0] / tile.cells[1];
    for (int cell = first; cell < end; cell++) {
        const int a = tile.key_part[x], b = tile.key_part[tile.cells[0] + y],
                  c = tile.key_part[tile.cells[0] + tile.cells[1] + z];
        const bool exists = (a | b | c) >= 0;
        const auto slots_at = [&](bool any, int64_t key) {
            return any ? Slots{first_slot[key], first_slot[key + 1]} : Slots{};
        };
        visit(cell, slots_at(exists, a + b + c),
              slots_at(exists && grid.subdomain.is_shared, grid.key_count + a + b + c));
        if (++x == tile.cells[0]) {
            x = 0;
            z += ++y == tile.cells[1];
            y = y == tile.cells[1] ? 0 : y;
        }
    }
}

/* Returns the tile's size; beyond the capacity, nothing is filled in. `scratch` has room for a slot per position. */
__device__ inline int fill_tile(const Grid &grid, const int *first_slot, const FixedPosition *built, const Lists &lists,
                                const Tile &tile, FixedPosition centre, int *scratch)
{
    using Scan = cub::BlockScan<int, BRICK_THREADS>;
    __shared__ typename Scan::TempStorage scan_space;
    tabulate_key_parts(grid, tile);
    int mine = 0, next, size;
    for_own_cells(grid, tile, first_slot,
                  [&](int, Slots own, Slots ghosts) { mine += own.end - own.first + ghosts.end - ghosts.first; });
    Scan(scan_space).ExclusiveSum(mine, next, size);
    next += lists.dummies();
    size += lists.dummies();
    if (size > lists.tile_capacity)
        return size;

    const auto note = [&](Slots slots) {
#pragma unroll 1
        for (int slot = slots.first; slot < slots.end; slot++)
            scratch[next++] = slot;
    };
    for_own_cells(grid, tile, first_slot, [&](int cell, Slots own, Slots ghosts) {
        tile.start[cell] = next;
        note(own);
        note(ghosts);
    });
    if (threadIdx.x == 0)
        tile.start[tile_cell_count(&grid)] = size;
    __syncthreads();

    const float per_radius = 1 / grid.radius;
#pragma unroll 4
    for (int k = threadIdx.x; k < (size + BRICK_WORD - 1) / BRICK_WORD * BRICK_WORD; k += BRICK_THREADS) {
        Vec3 position = vec3(100, 0, 0);
        if (k >= lists.dummies() && k < size) {
            lists.tile_slots[int64_t(blockIdx.x) * lists.tile_capacity + k] = scratch[k];
            position = scaled(separation(&grid.metric, true, built[scratch[k]], centre), per_radius);
        }
        tile.x[0][k] = __float2half(position.x);
        tile.x[1][k] = __float2half(position.y);
        tile.x[2][k] = __float2half(position.z);
    }
    __syncthreads();
    return size;
}

struct Whereabouts {
    int cell, position; /* In the tile; both are -1 for a particle outside it. */
};

__device__ inline Whereabouts find_in_tile(const Grid &grid, const int *first_slot, const Tile &tile,
                                           const Place &place, int slot)
{
    int at[3], key = 0;
    const int *parts = tile.key_part;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const int ring = is_ring(&grid.axis[k]) ? grid.axis[k].count : 0;
        at[k] = place.cell[k] - tile.corner[k];
        at[k] += at[k] < 0 ? ring : at[k] >= tile.cells[k] ? -ring : 0;
        if (at[k] < 0 || at[k] >= tile.cells[k])
            return {-1, -1};
        key += parts[at[k]];
        parts += tile.cells[k];
    }
    const int cell = tile.cell_index(at[0], at[1], at[2]);
    return {cell, tile.start[cell] + slot - first_slot[key]};
}

/* The squared distance, in list radii, under which half precision puts every pair that is truly within one radius. */
inline float half_precision_limit(const Grid &grid)
{
    const Metric &c = grid.cell;
    const Metric size = {c.xx, c.yy, c.zz, fabsf(c.xy), fabsf(c.xz), fabsf(c.yz)};
    const Vec3 span =
        transform(&size, true, vec3(tile_cells(&grid.axis[0]), tile_cells(&grid.axis[1]), tile_cells(&grid.axis[2])));
    const auto ulp = [&](float length) { return ldexp(1, ilogb(0.501 * length / grid.radius) - 10); };
    const double blur = sqrt(pow(ulp(span.x), 2) + pow(ulp(span.y), 2) + pow(ulp(span.z), 2));
    return float(pow(1 + blur, 2) * (1 + 0x1p-10) + 0x1p-10);
}

#endif
