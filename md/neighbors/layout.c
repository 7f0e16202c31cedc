#include "md/neighbors/layout.h"

#include "md/neighbors/layout_shape.h"

enum {
    FEW_THREADS = 25000, /* Below this, several threads share each list so as to keep the GPU busy. */
    FEWEST_PAIRS_TO_INSPECT = 5000000,
};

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
    return (request->needs->cutoff + request->skin) * (1 + 1e-5);
}

void list_reach(const LayoutRequest *request, double reach[3])
{
    box_widths(request->edge, reach);
    for (int k = 0; k < 3; k++)
        reach[k] = list_radius(request) / reach[k];
}

/* A periodic axis needs enough images of the box for no cell to be within reach twice. */
static int image_bits_for(double cells, int reach)
{
    int bits = 0;
    while (ldexp(cells, bits) <= 2 * reach)
        bits++;
    return bits;
}

/* Ranks may divide a periodic axis differently, so they all take the images that any division would need. */
static void narrow_to_window(Bounds window, int k, Shape *shape)
{
    for (int per_radius = 1; per_radius <= FINEST_DIVISION; per_radius++) {
        const double cells = most_cells(shape, k, per_radius);
        shape->least_image_bits[k] =
            (int)fmax(shape->least_image_bits[k], image_bits_for(cells, reach_in_cells(shape, k, cells)));
    }
    const double span = fmax(window.high[k] - window.low[k], shape->radius / shape->width[k]);
    if (shape->least_image_bits[k] == 0 && 1.002 * span < 1) {
        shape->low[k] = window.low[k] - 0.0005 * span;
        shape->extent[k] = 1.001 * span * shape->width[k];
    }
}

static Shape shape_of(const LayoutRequest *request)
{
    Shape shape = {.radius = list_radius(request)};
    shape.position_period = (request->needs->spans_bonds ? MOLECULE_POSITION_PERIOD : POSITION_PERIOD) * shape.radius;
    box_widths(request->edge, shape.width);
    double volume = upright_volume(request->edge);
    for (int k = 0; k < 3; k++) {
        shape.extent[k] = shape.width[k];
        if (request->boundary[k] != MD_PERIODIC) {
            const Bounds *limit = request->ranks > 1 ? &request->window : &request->bounds;
            shape.low[k] = fmax(request->bounds.low[k], limit->low[k]);
            const double span = fmin(request->bounds.high[k], limit->high[k]) - shape.low[k];
            shape.extent[k] = fmax(span * shape.width[k], shape.radius) * 1.001;
        } else if (request->ranks > 1) {
            narrow_to_window(request->window, k, &shape);
        }
        volume *= shape.extent[k] / shape.width[k];
    }
    shape.density = fmax(request->count / volume, request->least_density);
    shape.filling = fmax(request->count, request->least_density * volume);
    return shape;
}

/* Narrow rows waste fewer distance tests, and wide ones less time between them. */
static void divide_plainly(const Shape *shape, bool on_gpu, Grid *grid)
{
    const bool narrow_rows = grid->mean_neighbors >= (on_gpu ? 48 : 300);
    const int bins = narrow_rows ? FINEST_DIVISION : grid->mean_neighbors >= 8 ? 4 : 1;
    for (int k = 0; k < 3; k++)
        divide_axis(shape, k, most_cells(shape, k, k == 0 ? bins : narrow_rows ? 2 : 1), 1, &grid->axis[k]);
}

static int choose_lanes(const LayoutRequest *request, double neighbors)
{
    int lanes = 1;
    while (request->on_gpu && !request->needs->plain_lists && lanes < MOST_LANES && neighbors >= 24 * lanes &&
           (double)request->count * lanes <
               FEW_THREADS * sqrt(fmax(request->needs->spans_bonds ? 4 : 1, neighbors / 100)))
        lanes *= 2;
    return lanes;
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
    Images *images = &grid->images;
    int used = 0, image_bits = 0;
    while ((int64_t)1 << used < count)
        used++;
    images->slot_mask = (uint32_t)(((uint64_t)1 << used) - 1);
    for (int k = 0; k < 3; k++) {
        const GridAxis *axis = &grid->axis[k];
        if (axis->periodic && !axis->windowed)
            images->bits[k] = (int)fmax(shape->least_image_bits[k], image_bits_for(axis->count, axis->reach));
        images->shift[k] = images->bits[k] ? used + image_bits : 0;
        image_bits += images->bits[k];
        const double periods = shape->width[k] / shape->position_period;
        grid->quantum[k] = ldexp(1 / (axis->periodic ? fmax(1, floor(periods)) : periods), images->bits[k] - 32);
    }
    images->any = image_bits > 0;
    if (image_bits > MOST_IMAGE_BITS || used + image_bits > 32)
        return md_fail(err, MD_BAD_INPUT,
                       "the box is too thin: between opposite faces it is %.3g, %.3g and %.3g times the cutoff plus "
                       "skin. Replicate the system along its thin axes, or shorten the cutoff",
                       shape->width[0] / shape->radius, shape->width[1] / shape->radius,
                       shape->width[2] / shape->radius);
    return true;
}

/* On a GPU, an inspection hides only behind a long loop over pairs. Ranks must wait for its result and exchange it, so
 * they need more pairs. */
bool gains_from_inspection(const LayoutRequest *request, const Grid *grid)
{
    const ForceNeeds *needs = request->needs;
    if (grid->images.any || needs->list_passes == 0)
        return false;
    const double pairs = request->count * (double)grid->mean_neighbors * needs->list_passes;
    const double fewest = FEWEST_PAIRS_TO_INSPECT * (request->ranks > 1 ? 8.0 * request->ranks : 1);
    return !request->on_gpu || (!needs->short_lists && pairs >= fewest);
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

    const double cell[3] = {1 / grid->axis[0].per_edge, 1 / grid->axis[1].per_edge, 1 / grid->axis[2].per_edge};
    grid->cell = metric_of(request->edge, cell);
    grid->bins_per_length = 1 / grid->cell.xx;
    grid->metric = metric_of(request->edge, grid->quantum);
    return true;
}
