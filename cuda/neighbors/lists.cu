/* Makes room for the neighbour lists. The amount never changes what they hold: a build that lacks room halts the run,
 * and is repeated with more. */
#include <algorithm>

#include "cuda/runtime/gpu.cuh"

static int expected_words(const Grid &grid)
{
    const double entries = 1.15 * grid.mean_neighbors / grid.lanes + 12;
    return int(std::clamp(std::ceil(entries / (grid.has_bricks ? BRICK_WORD : PLAIN_WORD)), double(WORDS_AHEAD), 1e9));
}

/* On a card with only 64 kB of shared memory, there is room for fewer. */
int most_tile_positions(const Device &device)
{
    return device.most_shared_bytes > 65536 ? MOST_TILE_POSITIONS : 3072;
}

static int tile_room(double positions, int most)
{
    return std::min(int(1.06 * positions + 40) / BRICK_WORD * BRICK_WORD, most);
}

static size_t list_count(int count, const Grid &grid)
{
    return (size_t(count) * grid.lanes + WARP - 1) / WARP * WARP;
}

static double list_bytes(int count, const Grid &grid)
{
    const double tiles = grid.has_bricks ? double(brick_count(&grid)) *
                                               tile_room(grid.tile_population, MOST_TILE_POSITIONS) * sizeof(int)
                                         : 0;
    return double(list_count(count, grid)) * (double(expected_words(grid)) * sizeof(uint4) + sizeof(int)) + tiles;
}

double gpu_list_bytes(int count, const ForceNeeds *needs, const Grid *grid)
{
    const double sorting = sizeof(int) + 2 * (grid->key_shift ? sizeof(uint64_t) : sizeof(uint32_t));
    return count * sorting + double(cell_table_size(grid)) * sizeof(int) +
           (needs->list_passes > 0 ? list_bytes(count, *grid) : 0);
}

/* The caller has sorted the particles by `gpu.grid`, which replaced `before`. */
void build_lists(Gpu &gpu, int64_t step, const Grid &before, Shortfall shortfall)
{
    const Grid &grid = gpu.grid;
    Lists &lists = gpu.lists;
    const char *what = "the neighbour lists";
    if (grid.has_bricks != before.has_bricks || grid.lanes != before.lanes) {
        lists.capacity = expected_words(grid);
        lists.tile_capacity = grid.has_bricks ? tile_room(grid.tile_population, most_tile_positions(gpu.device)) : 0;
    } else {
        lists.capacity = std::max(lists.capacity, shortfall.words + shortfall.words / 12);
        lists.tile_capacity =
            shortfall.tile ? tile_room(shortfall.tile, most_tile_positions(gpu.device)) : lists.tile_capacity;
    }
    lists.lane_bits = __builtin_ctz(grid.lanes);

    const size_t threads = list_count(
        int(std::min<size_t>(with_headroom(listed_count(&gpu.arrays, &gpu.grid)), gpu.arrays.capacity)), grid);
    gpu.device.reserve(lists.words, threads * lists.capacity, what);
    gpu.device.reserve(lists.word_count, threads, what);
    lists.is_inert = grid.has_bricks && gpu.setup->is_inert ? gpu.view(*gpu.setup->is_inert) : nullptr;
    if (lists.is_inert)
        gpu.device.reserve(gpu.turn_order, gpu.arrays.capacity, what);
    lists.turn_order = lists.is_inert ? gpu.turn_order : nullptr;
    if (!grid.has_bricks)
        return build_plain_lists(gpu, step);
    const size_t bricks = with_headroom(brick_count(&grid));
    gpu.device.reserve(gpu.stored_grid, 1, what);
    gpu.device.reserve(lists.bricks, bricks, what);
    gpu.device.reserve(lists.tile_slots, bricks * lists.tile_capacity, what);
    build_brick_lists(gpu, step);
}
