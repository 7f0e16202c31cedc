#include "md/driver/layout.h"

#include "md/kernel/bricks.h"

enum {
    MOST_CELLS = 1 << 20, /* Along an axis, so that a key fits 64 bits. */
    MOST_COPY_BITS = 18,
    MOST_LANES = 8,
    FINEST_DIVISION = 6,    /* Cells in a list radius. */
    FEW_THREADS = 25000,    /* Below this, several threads share each list so as to keep the GPU busy. */
    FEW_PARTICLES = 100000, /* Below this, a step's time goes mostly into launching kernels. */
    MANY_THREADS = 600000,  /* From here on, bricks twice as large still give each processor many. */
    FEWEST_FOR_BRICKS = 10000,
    FEWEST_PAIRS_TO_INSPECT = 5000000,
};

double choose_skin(const MdModel *model, const Scales *scales, const ForceField *field, double clumping, bool on_gpu)
{
    const double spacing = mean_spacing(model) / cbrt(clumping) / scales->length;
    if (model->has_skin && model->skin > 0)
        return model->skin / scales->length;
    if (field->cutoff == 0)
        return spacing; /* No lists: it only bounds how far sites stray. */
    if (model->has_skin)
        return 0;
    /* A small system prefers fewer builds to shorter lists. With many neighbours, sorting counts for less. */
    const bool is_small = on_gpu && md_particles_at(model, 1) / md_team_size(model->system.team) < FEW_PARTICLES;
    const double spacings = is_small ? 0.6 : 0.45 * fmin(1, pow(2.4 * spacing / field->cutoff, 1.5));
    const double skin = fmin(fmax(spacings * spacing, 0.1 * field->cutoff), 0.35 * field->cutoff);
    /* A star has only a few rays, so sifting a list of more than about 18 would take most of its time. */
    return field->has_three_body && !is_small ? fmin(skin, fmax(1.62 * spacing - field->cutoff, 0.22 * spacing)) : skin;
}

void box_widths(const double edge[3][3], double width[3])
{
    const double shear = (edge[1][0] * edge[2][1] / edge[1][1] - edge[2][0]) / edge[2][2];
    width[0] = edge[0][0] / sqrt(1 + pow(edge[1][0] / edge[1][1], 2) + shear * shear);
    width[1] = edge[1][1] / hypot(1, edge[2][1] / edge[2][2]);
    width[2] = edge[2][2];
}

/* The margin covers the rounding of single-precision distances. */
static double list_radius(const LayoutRequest *request)
{
    return (request->field->cutoff + request->skin) * (1 + 1e-5);
}

void list_reach(const LayoutRequest *request, double reach[3])
{
    box_widths(request->edge, reach);
    for (int k = 0; k < 3; k++)
        reach[k] = list_radius(request) / reach[k];
}

/* What the rules go by. */
typedef struct {
    double radius, density, site_period;
    double filling;   /* Particles, if all cells had that density. */
    double width[3];  /* Between opposite faces. */
    double extent[3]; /* Of the cells, likewise. */
    double low[3];
    int least_copy_bits[3];
} Shape;

/* As many cells as fit, of at least 1/per_radius of the list radius. */
static double most_cells(const Shape *shape, int axis, int per_radius)
{
    return fmax(1, floor(shape->extent[axis] * per_radius / (shape->radius * (1 + 1e-6))));
}

static int reach_in_cells(const Shape *shape, int axis, double cells)
{
    return (int)fmin(ceil(shape->radius * cells / shape->extent[axis]), 1 << MOST_COPY_BITS);
}

/* A ring of cells needs enough copies of the box for no cell to be within reach twice. */
static int copy_bits_for(double cells, int reach)
{
    int bits = 0;
    while (ldexp(cells, bits) <= 2 * reach)
        bits++;
    return bits;
}

/* Ranks may divide a periodic axis differently, so they all take the copies that any division would need. */
static void narrow_to_window(Bounds window, int k, Shape *shape)
{
    for (int per_radius = 1; per_radius <= FINEST_DIVISION; per_radius++) {
        const double cells = most_cells(shape, k, per_radius);
        shape->least_copy_bits[k] =
            (int)fmax(shape->least_copy_bits[k], copy_bits_for(cells, reach_in_cells(shape, k, cells)));
    }
    const double span = fmax(window.high[k] - window.low[k], shape->radius / shape->width[k]);
    if (shape->least_copy_bits[k] == 0 && 1.002 * span < 1) {
        shape->low[k] = window.low[k] - 0.0005 * span;
        shape->extent[k] = 1.001 * span * shape->width[k];
    }
}

static Shape shape_of(const LayoutRequest *request)
{
    Shape shape = {.radius = list_radius(request)};
    shape.site_period = (request->field->has_molecules ? MOLECULE_SITE_PERIOD : SITE_PERIOD) * shape.radius;
    box_widths(request->edge, shape.width);
    double volume = upright_volume(request->edge);
    for (int k = 0; k < 3; k++) {
        shape.extent[k] = shape.width[k];
        if (request->boundary[k] != MD_PERIODIC) {
            const Bounds *limit = request->in_team ? &request->window : &request->bounds;
            shape.low[k] = fmax(request->bounds.low[k], limit->low[k]);
            const double span = fmin(request->bounds.high[k], limit->high[k]) - shape.low[k];
            shape.extent[k] = fmax(span * shape.width[k], shape.radius) * 1.001;
        } else if (request->in_team) {
            narrow_to_window(request->window, k, &shape);
        }
        volume *= shape.extent[k] / shape.width[k];
    }
    shape.density = fmax(request->count / volume, request->least_density);
    shape.filling = fmax(request->count, request->least_density * volume);
    return shape;
}

static void divide_axis(const Shape *shape, int k, double cells, int bricks, GridAxis *axis)
{
    axis->folded = cells > MOST_CELLS;
    if (axis->folded)
        cells = floor(cells / MOST_CELLS) * MOST_CELLS;
    axis->count = (int)fmin(cells, MOST_CELLS);
    axis->low = shape->low[k];
    axis->per_edge = axis->periodic && !axis->windowed ? cells : cells * shape->width[k] / shape->extent[k];
    axis->reach = reach_in_cells(shape, k, cells);
    axis->bricks = bricks;
    axis->per_brick = axis->count / bricks;
}

/* Narrow rows waste fewer distance tests, and wide ones less time between them. */
static void divide_plainly(const Shape *shape, bool on_gpu, Grid *grid)
{
    const bool narrow_rows = grid->mean_neighbors >= (on_gpu ? 48 : 300);
    const int bins = narrow_rows ? FINEST_DIVISION : grid->mean_neighbors >= 8 ? 4 : 1;
    for (int k = 0; k < 3; k++)
        divide_axis(shape, k, most_cells(shape, k, k == 0 ? bins : narrow_rows ? 2 : 1), 1, &grid->axis[k]);
}

static int64_t largest_table(int count)
{
    return (int64_t)fmin(8.0 * count + 65536, INT32_MAX - 2);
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
static double bricks_in_column(const LayoutRequest *request, const Shape *shape, double columns, double population)
{
    const double ideal = shape->filling / (columns * population), usual = ceil(ideal);
    const double filled_columns = columns * request->count / shape->filling;
    const double each = usual * filled_columns / request->processors, per_column = request->processors / filled_columns;
    if (each <= BRICKS_AT_ONCE)
        return fmax(floor(ceil(each) * per_column), usual);
    const double in_whole_waves = floor(floor(each / BRICKS_AT_ONCE) * BRICKS_AT_ONCE * per_column);
    return 1.025 * in_whole_waves >= ideal ? in_whole_waves : usual;
}

static bool divide_into_bricks(const LayoutRequest *request, const Shape *shape, int lanes, int rounds, Grid *grid)
{
    /* A row brings most of a chunk, and a neighbour about two candidates. */
    const double chunks = (22 + 0.27 * grid->mean_neighbors) / lanes;
    if (chunks > 0.86 * MOST_CHUNKS)
        return false;
    /* A little under whole rounds of a block's threads, since bricks differ in their share. */
    const double population = fmin(0.94 * rounds * BRICK_THREADS / lanes, shape->density * pow(3 * shape->radius, 3));
    const double side = cbrt(population / shape->density);
    double cells[3], columns = 1;
    for (int k = 2; k >= 0; k--) {
        cells[k] = most_cells(shape, k, k == 0 ? FINEST_DIVISION : 2);
        if (cells[k] > MOST_CELLS)
            return false;
        const int most = (int)cells[k];
        const int bricks = k == 0 ? (int)fmin(bricks_in_column(request, shape, columns, population), most)
                                  : most / rows_per_brick(most, 2 * side / shape->radius);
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
        /* A tile must not meet itself around the box, nor outgrow the sites' period, even as its particles stray. */
        const GridAxis *axis = &grid->axis[k];
        const double length =
            tile_cells(axis) * shape->width[k] / axis->per_edge + 2 * request->skin + 0.1 * shape->radius;
        if (length >= fmin(axis->periodic ? shape->width[k] : INFINITY, shape->site_period))
            return false;
        population_ratio *= (double)tile_cells(axis) / axis->count;
    }
    grid->tile_population = (float)(shape->filling * population_ratio);
    const double keys = (double)grid->axis[0].count * grid->axis[1].count * grid->axis[2].count;
    return keys <= (double)largest_table(request->count) && grid->tile_population < 0.93 * MOST_TILE_SITES &&
           tile_cell_count(grid) < MOST_TILE_CELLS;
}

static int choose_lanes(const LayoutRequest *request, double neighbors)
{
    int lanes = 1;
    while (request->on_gpu && !request->field->has_three_body && lanes < MOST_LANES && neighbors >= 24 * lanes &&
           (double)request->count * lanes < FEW_THREADS * sqrt(fmax(1, neighbors / 100)))
        lanes *= 2;
    return lanes;
}

/* The largest bricks that fit, and that have not proved too crowded. */
static bool choose_bricks(const LayoutRequest *request, const Shape *shape, Grid *grid)
{
    if (!request->on_gpu || request->field->has_three_body || grid->mean_neighbors < 32 ||
        request->count < FEWEST_FOR_BRICKS || shape->least_copy_bits[0] || shape->least_copy_bits[1] ||
        shape->least_copy_bits[2])
        return false;
    int skipped = 0;
    for (int lanes = grid->lanes; lanes <= MOST_LANES; lanes *= 2)
        for (int rounds = (double)request->count * lanes < MANY_THREADS ? 1 : 2; rounds > 0; rounds--) {
            if (!divide_into_bricks(request, shape, lanes, rounds, grid))
                continue;
            if (skipped++ < request->crowding)
                break;
            grid->lanes = lanes;
            const double warps = ceil(1.15 * shape->filling / brick_count(grid) * lanes / 32);
            grid->force_threads = rounds == 1 ? (int)fmin(fmax(32 * warps, 128), MOST_FORCE_THREADS) : BRICK_THREADS;
            return true;
        }
    return false;
}

static void number_cells(int count, Grid *grid)
{
    int64_t stride = 1;
    for (int k = 0; k < 3; k++) {
        grid->axis[k].cell_stride = stride;
        stride *= grid->axis[k].per_brick;
    }
    for (int k = 0; k < 3; k++) {
        grid->axis[k].brick_stride = stride;
        stride *= grid->axis[k].bricks;
        grid->folded |= grid->axis[k].folded;
    }
    grid->key_count = stride;
    while (grid->key_count >> grid->key_shift > largest_table(count))
        grid->key_shift++;
}

static bool choose_quanta(const Shape *shape, int count, Grid *grid, MdError *err)
{
    Copies *copies = &grid->copies;
    int used = 0, copy_bits = 0;
    while ((int64_t)1 << used < count)
        used++;
    copies->slot_mask = (uint32_t)(((uint64_t)1 << used) - 1);
    for (int k = 0; k < 3; k++) {
        const GridAxis *axis = &grid->axis[k];
        if (axis->periodic && !axis->windowed)
            copies->bits[k] = (int)fmax(shape->least_copy_bits[k], copy_bits_for(axis->count, axis->reach));
        copies->shift[k] = copies->bits[k] ? used + copy_bits : 0;
        copy_bits += copies->bits[k];
        const double periods = shape->width[k] / shape->site_period;
        grid->quantum[k] = ldexp(1 / (axis->periodic ? fmax(1, floor(periods)) : periods), copies->bits[k] - 32);
    }
    copies->any = copy_bits > 0;
    if (copy_bits > MOST_COPY_BITS || used + copy_bits > 32)
        return md_fail(err, MD_BAD_INPUT,
                       "the box is too thin: between opposite faces it is %.3g, %.3g and %.3g times the cutoff plus "
                       "skin. Replicate the system along its thin axes, or shorten the cutoff",
                       shape->width[0] / shape->radius, shape->width[1] / shape->radius,
                       shape->width[2] / shape->radius);
    return true;
}

/* In a team, a missed pair could be with a particle that is no ghost. On a GPU, an inspection hides only behind a long
 * loop over pairs. */
static bool gains_from_inspection(const LayoutRequest *request, const Grid *grid)
{
    const ForceField *field = request->field;
    if (request->in_team || grid->copies.any || grid->folded || field->count == 0)
        return false;
    const double pairs = request->count * (double)grid->mean_neighbors * (field->has_eam ? 2 : 1);
    return !request->on_gpu || (!field->has_three_body && pairs >= FEWEST_PAIRS_TO_INSPECT);
}

bool choose_grid(const LayoutRequest *request, Grid *grid, MdError *err)
{
    const Shape shape = shape_of(request);
    *grid = (Grid){.radius = (float)shape.radius};
    grid->mean_neighbors = (float)(shape.density * 4 * M_PI / 3 * pow(shape.radius, 3));
    grid->lanes = choose_lanes(request, grid->mean_neighbors);
    for (int k = 0; k < 3; k++) {
        grid->axis[k].periodic = request->boundary[k] == MD_PERIODIC;
        grid->axis[k].windowed = grid->axis[k].periodic && shape.extent[k] < shape.width[k];
    }
    grid->has_bricks = choose_bricks(request, &shape, grid);
    if (!grid->has_bricks)
        divide_plainly(&shape, request->on_gpu, grid);
    number_cells(request->count, grid);
    if (!choose_quanta(&shape, request->count, grid, err))
        return false;

    grid->is_inspected = gains_from_inspection(request, grid);

    const double cell[3] = {1 / grid->axis[0].per_edge, 1 / grid->axis[1].per_edge, 1 / grid->axis[2].per_edge};
    grid->cell = metric_of(request->edge, cell);
    grid->bins_per_length = 1 / grid->cell.xx;
    grid->metric = metric_of(request->edge, grid->quantum);
    return true;
}
