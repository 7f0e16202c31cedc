/* Divides a GPU's cells into bricks. */
#include "md/neighbors/bricks.h"
#include "md/neighbors/layout_shape.h"

enum {
    MANY_THREADS = 600000, /* From here on, bricks twice as large still give each processor many. */
    ROOMY_TILE = 3250,     /* Positions. A Hopper processor has room for BRICKS_AT_ONCE such tiles. */
};

/* For the fullest of bricks that hold this many on average. Those that lack threads take a second round. */
static double threads_for(double population, int lanes)
{
    return (population + 2.2 * sqrt(population)) * lanes;
}

/* Near `ideal`, and such that whole bricks use the most of `rows`. */
static int rows_per_brick(int rows, double ideal)
{
    int best = 1;
    double least_cost = INFINITY;
    for (int candidate = 1; candidate <= rows && candidate < ideal + 2; candidate++) {
        const double cost = (double)(rows % candidate) / rows + pow(log(candidate / ideal), 2);
        best = cost < least_cost ? candidate : best;
        least_cost = fmin(cost, least_cost);
    }
    return best;
}

/* While a GPU's processors get only a few bricks each, those that get one more set the time. */
static double bricks_in_column(const LayoutRequest *request, const Shape *shape, double columns, double population,
                               int lanes)
{
    const double ideal = shape->filling / (columns * population), usual = ceil(ideal);
    const double filled_columns = columns * request->count / shape->filling;
    const double each = usual * filled_columns / request->processors, per_column = request->processors / filled_columns;
    if (each <= BRICKS_AT_ONCE) {
        const bool are_full =
            threads_for(request->count / (ceil(each) * request->processors), lanes) > MOST_FORCE_THREADS;
        return fmax(floor(fmin(ceil(each) + are_full, BRICKS_AT_ONCE) * per_column), usual);
    }
    const double in_whole_waves = floor(floor(each / BRICKS_AT_ONCE) * BRICKS_AT_ONCE * per_column);
    return 1.025 * in_whole_waves >= ideal ? in_whole_waves : usual;
}

/* Bricks are about cubes, with `width` times their side along y and z. */
static bool divide_into_bricks(const LayoutRequest *request, const Shape *shape, int lanes, int rounds, double width,
                               Grid *grid)
{
    /* A row brings most of a chunk, and a neighbour about two candidates. */
    const double chunks = (22 + 0.27 * grid->mean_neighbors) / lanes;
    if (chunks > 0.86 * MOST_CHUNKS)
        return false;
    /* A little under whole rounds of a block's threads, since some bricks hold more particles. */
    const double population = fmin(0.94 * rounds * BRICK_THREADS / lanes, shape->density * pow(3 * shape->radius, 3));
    const double side = cbrt(population / shape->density);
    double cells[3], columns = 1;
    for (int k = 2; k >= 0; k--) {
        cells[k] = most_cells(shape, k, k == 0 ? FINEST_DIVISION : 2);
        if (cells[k] > MOST_CELLS)
            return false;
        const int most = (int)cells[k];
        const int bricks = k == 0 ? (int)fmin(bricks_in_column(request, shape, columns, population, lanes), most)
                                  : most / rows_per_brick(most, 2 * width * side / shape->radius);
        GridAxis *axis = &grid->axis[k], finer = *axis;
        divide_axis(shape, k, most - most % bricks, bricks, axis);
        /* One bin more to a brick may bring the tile's ends closer to what is needed. */
        divide_axis(shape, k, axis->count + bricks, bricks, &finer);
        if (k == 0 && !finer.folded && 1.03 * tile_cells(&finer) / finer.count < (double)tile_cells(axis) / axis->count)
            *axis = finer;
        columns *= bricks;
    }

    double population_ratio = 1;
    for (int k = 0; k < 3; k++) {
        /* A tile must not meet itself around the box, nor outgrow the positions' period, even as its particles stray.
         */
        const GridAxis *axis = &grid->axis[k];
        const double length =
            tile_cells(axis) * shape->width[k] / axis->per_edge + 2 * request->skin + 0.1 * shape->radius;
        if (length >= fmin(axis->periodic ? shape->width[k] : INFINITY, shape->position_period))
            return false;
        population_ratio *= (double)tile_cells(axis) / axis->count;
    }
    grid->tile_population = (float)(shape->filling * population_ratio);
    const double keys = (double)grid->axis[0].count * grid->axis[1].count * grid->axis[2].count;
    return keys <= (double)largest_table(request->count) && grid->tile_population < 0.93 * MOST_TILE_POSITIONS &&
           tile_cell_count(grid) < MOST_TILE_CELLS;
}

/* In a small system, all bricks should be under way at once. If their tiles are too large for that, narrower ones may
 * do, since they waste less of the rows. */
static void fit_one_wave(const LayoutRequest *request, const Shape *shape, int lanes, Grid *grid)
{
    const int wave = BRICKS_AT_ONCE * request->processors;
    Grid narrow = *grid;
    if (grid->tile_population > ROOMY_TILE && brick_count(grid) > wave - request->processors &&
        divide_into_bricks(request, shape, lanes, 1, 0.7, &narrow) && narrow.tile_population <= ROOMY_TILE &&
        brick_count(&narrow) <= wave)
        *grid = narrow;
}

bool choose_bricks(const LayoutRequest *request, const Shape *shape, Grid *grid)
{
    if (!request->on_gpu || request->needs->plain_lists || grid->mean_neighbors < 32 ||
        request->count < FEWEST_FOR_BRICKS || shape->least_image_bits[0] || shape->least_image_bits[1] ||
        shape->least_image_bits[2])
        return false;
    int skipped = 0;
    for (int lanes = grid->lanes; lanes <= MOST_LANES; lanes *= 2)
        for (int rounds = (double)request->count * lanes < MANY_THREADS ? 1 : 2; rounds > 0; rounds--) {
            if (!divide_into_bricks(request, shape, lanes, rounds, 1, grid))
                continue;
            if (skipped++ < request->crowding)
                break;
            grid->lanes = lanes;
            if (rounds == 1)
                fit_one_wave(request, shape, lanes, grid);
            const double warps = ceil(threads_for(shape->filling / brick_count(grid), lanes) / 32);
            grid->force_threads = rounds == 1 ? (int)fmin(fmax(32 * warps, 128), MOST_FORCE_THREADS) : BRICK_THREADS;
            return true;
        }
    return false;
}
