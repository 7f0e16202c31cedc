/* The cells that particles are sorted into, and the search for the cells around a particle.
 *
 * Cells are rows along x, cut into fine bins. After the sort, a particle's candidates in one row are consecutive
 * slots. Along an open axis, the cells span the particles and not the box. On several ranks they span the rank's region
 * and its ghosts, and ghosts are sorted behind the rank's own particles, as a second layer of the same cells. */
#ifndef MD_NEIGHBORS_GRID_H
#define MD_NEIGHBORS_GRID_H

#include "md/particles/particles.h"
#include "md/particles/region.h"

typedef struct {
    double low, per_edge; /* A fraction f lies (f - low) per_edge cells along. */
    int count;
    int reach; /* How many cells a list radius spans. */
    bool periodic;
    bool windowed; /* The cells cover only a part of the period. */
    bool folded;   /* There are more cells than a key can tell apart, so distant ones share a number. */
    int per_brick, bricks;
    int64_t cell_stride, brick_stride; /* In keys. */
} GridAxis;

typedef struct {
    GridAxis axis[3];
    double quantum[3];
    Metric metric; /* From quanta to lengths. */
    Metric cell;   /* From cells to lengths. */
    float bins_per_length;
    float radius; /* Of the lists. */
    Images images;
    bool folded;

    Subdomain subdomain;
    int64_t key_count; /* In a layer. */
    int key_shift;     /* Above 0 if cells far outnumber particles: only groups of them then have a table entry. */

    bool has_bricks;       /* Otherwise the whole grid is one brick. */
    int force_threads;     /* For each brick. */
    int lanes;             /* Threads that work on one particle's list. */
    float mean_neighbors;  /* Expected from the density and the clumping. */
    float tile_population; /* Likewise, a brick and all within reach of it. */
} Grid;

/* The table that the sort leaves. */
typedef struct {
    const int *first_slot; /* [key >> key_shift], and one past the end. */
    const uint64_t *key;   /* [slot], if key_shift is above 0. */
} Cells;

/* No particle that stays has this key, or a higher one. */
MD_INLINE int64_t end_key(const Grid *grid)
{
    return grid->key_count << grid->subdomain.is_shared;
}

MD_INLINE int64_t cell_table_size(const Grid *grid)
{
    return (end_key(grid) >> grid->key_shift) + 2;
}

/* The first slot whose key is at least `key`. */
MD_INLINE int first_slot_from(const Grid *grid, const Cells *cells, int64_t key)
{
    if (grid->key_shift == 0)
        return cells->first_slot[key];
    int low = cells->first_slot[key >> grid->key_shift], high = cells->first_slot[(key >> grid->key_shift) + 1];
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (cells->key[middle] < (uint64_t)key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A key is the sum of these over the axes: bricks one after another, and rows within each. */
MD_INLINE int64_t key_part(const GridAxis *axis, int cell)
{
    if (axis->bricks == 1)
        return cell * axis->cell_stride;
    return cell / axis->per_brick * axis->brick_stride + cell % axis->per_brick * axis->cell_stride;
}

/* Wraps a cell number into the box, and counts the periods that took. */
MD_INLINE int onto_ring(const GridAxis *axis, int cell, int *turns)
{
    for (*turns = 0; cell < 0; cell += axis->count)
        --*turns;
    for (; cell >= axis->count; cell -= axis->count)
        ++*turns;
    return cell;
}

MD_INLINE bool is_ring(const GridAxis *axis)
{
    return (axis->periodic && !axis->windowed) || axis->folded;
}

MD_INLINE double wrapped_fraction(const GridAxis *axis, double fraction)
{
    return axis->periodic ? fraction - floor(fraction) : fraction;
}

typedef struct {
    int cell[3];
    float within[3]; /* From 0 to 1. */
} Place;

MD_INLINE Place place_of(const Grid *grid, const double anchor[3])
{
    Place place;
    MD_UNROLL
    for (int k = 0; k < 3; k++) {
        const GridAxis *axis = &grid->axis[k];
        double along = wrapped_fraction(axis, anchor[k]) - axis->low;
        along = (axis->windowed ? along - floor(along) : along) * axis->per_edge;
        if (axis->folded)
            along -= floor(along / axis->count) * axis->count;
        /* Wrapping a tiny negative number rounds to the upper face itself. */
        place.cell[k] = (int)wide_clamp(along, 0, axis->count - 1.0);
        place.within[k] = (float)(along - place.cell[k]);
    }
    return place;
}

MD_INLINE int64_t key_of(const Grid *grid, const double anchor[3])
{
    const Place place = place_of(grid, anchor);
    return key_part(&grid->axis[0], place.cell[0]) + key_part(&grid->axis[1], place.cell[1]) +
           key_part(&grid->axis[2], place.cell[2]);
}

/* The least distance from 0 to the interval middle ± half. */
MD_INLINE float gap_to(float middle, float half)
{
    const float gap = fabsf(middle) - half;
    return gap > 0 ? gap : 0;
}

/* The bins, counted from the particle's own, that its sphere touches in the row dy, dz away. False if none. */
MD_INLINE bool row_span(const Grid *grid, const Place *place, int dy, int dz, int *first, int *last)
{
    const Metric *cell = &grid->cell;
    const float y = (float)dy + 0.5F - place->within[1], z = (float)dz + 0.5F - place->within[2];
    const float gap_y = gap_to(madd(cell->yz, z, cell->yy * y), 0.5F * (cell->yy + fabsf(cell->yz)));
    const float gap_z = gap_to(cell->zz * z, 0.5F * cell->zz);
    const float left2 = madd(-gap_z, gap_z, madd(-gap_y, gap_y, grid->radius * grid->radius * 1.0001F));
    if (left2 <= 0)
        return false;
    const float per_length = grid->bins_per_length, reach = (float)grid->axis[0].reach;
    const float middle = madd(madd(cell->xy, y, cell->xz * z), -per_length, place->within[0]);
    const float half = (square_root(left2) + 0.5F * (fabsf(cell->xy) + fabsf(cell->xz))) * per_length;
    *first = (int)floorf(clamp(middle - half, -reach, reach));
    *last = (int)floorf(clamp(middle + half, -reach, reach));
    return true;
}

/* Consecutive slots that hold candidates. */
typedef struct {
    int first, end;
    uint32_t image; /* The upper bits of their list entries. */
} Run;

/* How many layers may hold neighbours of this slot's particle. */
MD_INLINE int layers_to_search(const Grid *grid, int slot, const double anchor[3])
{
    const Subdomain *subdomain = &grid->subdomain;
    if (!subdomain->is_shared)
        return 1;
    if (slot >= subdomain->owned)
        return is_in_region(&subdomain->fringe, anchor) ? 2 : 0;
    return is_in_region(&subdomain->core, anchor) ? 1 : 2;
}

/* Walks a layer's runs around a particle. Each lane takes every lanes-th row. */
typedef struct {
    Place place;
    int lanes, dy, dz, x, last_x;
    int64_t layer_key, row_key;
    uint32_t row_image;
} Search;

MD_INLINE Search search_begin(const Grid *grid, const double anchor[3], int layer, int lane, int lanes)
{
    const Search search = {place_of(grid, anchor),  lanes, lane - grid->axis[1].reach,
                           -grid->axis[2].reach,    1,     0,
                           layer * grid->key_count, 0,     0};
    return search;
}

MD_INLINE bool search_next(const Grid *grid, const Cells *cells, Search *s, Run *run)
{
    const GridAxis *x_axis = &grid->axis[0], *y_axis = &grid->axis[1], *z_axis = &grid->axis[2];
    for (; s->x > s->last_x; s->dy += s->lanes) {
        for (; s->dy > y_axis->reach; s->dy -= 2 * y_axis->reach + 1)
            s->dz++;
        if (s->dz > z_axis->reach)
            return false;
        const int dy = s->dy, dz = s->dz;
        if (!row_span(grid, &s->place, dy, dz, &s->x, &s->last_x))
            continue;
        int turns_y, turns_z;
        s->row_key = s->layer_key + key_part(y_axis, onto_ring(y_axis, s->place.cell[1] + dy, &turns_y)) +
                     key_part(z_axis, onto_ring(z_axis, s->place.cell[2] + dz, &turns_z));
        s->row_image =
            image_field(&grid->images, 1, (uint32_t)turns_y) | image_field(&grid->images, 2, (uint32_t)turns_z);
        if ((turns_y && !is_ring(y_axis)) || (turns_z && !is_ring(z_axis)))
            s->x = s->last_x + 1;
    }
    int turns;
    const int cell = onto_ring(x_axis, s->place.cell[0] + s->x, &turns);
    const int wanted = s->last_x - s->x + 1;
    const int in_brick = x_axis->per_brick - (x_axis->bricks == 1 ? cell : cell % x_axis->per_brick);
    const int bins = wanted < in_brick ? wanted : in_brick;
    const int64_t key = s->row_key + key_part(x_axis, cell);
    run->first = first_slot_from(grid, cells, key);
    run->end = turns && !is_ring(x_axis) ? run->first : first_slot_from(grid, cells, key + bins);
    run->image = s->row_image | image_field(&grid->images, 0, (uint32_t)turns);
    s->x += bins;
    return true;
}

/* On a folded grid, two particles with near positions may still be far apart. Their anchors tell. */
MD_INLINE bool anchors_are_near(const Grid *grid, const double a[3], const double b[3])
{
    for (int k = 0; k < 3; k++) {
        const double apart = grid->axis[k].periodic ? a[k] - b[k] - rint(a[k] - b[k]) : a[k] - b[k];
        if (grid->axis[k].folded && fabs(apart) * grid->axis[k].per_edge > grid->axis[k].reach + 1)
            return false;
    }
    return true;
}

#endif
