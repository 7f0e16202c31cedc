/* Finds the runs of slots around a particle, for a list build. */
#ifndef MD_CPU_SIMD_RUNS_H
#define MD_CPU_SIMD_RUNS_H

#include "md/cpu/simd/lanes.h"

enum { MOST_ROWS = 32, MOST_RUNS = 2 * MOST_ROWS };

/* The rows of cells within reach, from the particle's own. */
typedef struct {
    int count; /* 0 if the grid needs the general search. */
    int dy[MOST_ROWS], dz[MOST_ROWS];
} Rows;

/* On most grids, the rows are few, each key has its table entry, and a search wraps around at most once. */
MD_INLINE Rows rows_of(const Grid *grid)
{
    Rows rows = {0};
    const int reach_y = grid->axis[1].reach, reach_z = grid->axis[2].reach;
    if (grid->images.any || grid->folded || grid->key_shift > 0 || (2. * reach_y + 1) * (2. * reach_z + 1) > MOST_ROWS)
        return rows;
    for (int dz = -reach_z; dz <= reach_z; dz++)
        for (int dy = -reach_y; dy <= reach_y; dy++, rows.count++) {
            rows.dy[rows.count] = dy;
            rows.dz[rows.count] = dz;
        }
    return rows;
}

/* A cell up to one period away, wrapped if the axis is a ring. */
MD_INLINE int wrapped_cell(int cell, int period)
{
    return cell + (cell < 0 ? period : 0) - (cell >= period ? period : 0);
}

MD_INLINE int within_row(int bin, int bins)
{
    const int raised = bin > 0 ? bin : 0;
    return raised < bins ? raised : bins;
}

MD_INLINE Run run_in_row(const int *first_slot, int bins, int low, int high)
{
    return (Run){first_slot[within_row(low, bins)], first_slot[within_row(high, bins)], 0};
}

/* The runs that search_next would give, from all rows at once. Returns their number. */
MD_INLINE int find_runs(const Cpu *cpu, const Rows *rows, const double anchor[3], int layer, Run runs[MOST_RUNS])
{
    const Grid *grid = &cpu->grid;
    const Place place = place_of(grid, anchor);
    const int nx = grid->axis[0].count, ny = grid->axis[1].count, nz = grid->axis[2].count;
    const int period[3] = {is_ring(&grid->axis[0]) * nx, is_ring(&grid->axis[1]) * ny, is_ring(&grid->axis[2]) * nz};
    /* A copy lets the loop read it whatever row_span decides, as SIMD must. */
    const Grid sizes = {.axis[0].reach = grid->axis[0].reach,
                        .cell = grid->cell,
                        .bins_per_length = grid->bins_per_length,
                        .radius = grid->radius};
    int row_key[MOST_ROWS], low[MOST_ROWS], high[MOST_ROWS];
    for (int k = 0; k < (rows->count + LANES - 1) / LANES * LANES; k++) {
        int first = 0, last = 0;
        const int y = wrapped_cell(place.cell[1] + rows->dy[k], period[1]);
        const int z = wrapped_cell(place.cell[2] + rows->dz[k], period[2]);
        const int counts = -(row_span(&sizes, &place, rows->dy[k], rows->dz[k], &first, &last) &
                             ((unsigned)y < (unsigned)ny) & ((unsigned)z < (unsigned)nz));
        row_key[k] = counts & (z * ny + y) * nx;
        low[k] = counts & (place.cell[0] + first);
        high[k] = counts & (place.cell[0] + last + 1);
    }

    const int *first_slot = &cpu->first_slot[layer * grid->key_count];
    const int count = rows->count, reach = grid->axis[0].reach;
    for (int k = 0; k < count; k++)
        runs[k] = run_in_row(&first_slot[row_key[k]], nx, low[k], high[k]);
    const int turn = place.cell[0] < reach ? period[0] : place.cell[0] + reach >= nx ? -period[0] : 0;
    for (int k = 0; turn && k < count; k++)
        runs[count + k] = run_in_row(&first_slot[row_key[k]], nx, low[k] + turn, high[k] + turn);
    return turn ? 2 * count : count;
}

#endif
