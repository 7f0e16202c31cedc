/* On a GPU, a block of threads owns a brick of cells. It copies the brick's tile, which is the brick and every cell
 * within reach of it, into shared memory, and the lists point into that copy. These are the limits of that scheme. */
#ifndef MD_NEIGHBORS_BRICKS_H
#define MD_NEIGHBORS_BRICKS_H

#include "md/neighbors/grid.h"

enum {
    FEWEST_FOR_BRICKS = 10000, /* Particles. */
    BRICK_THREADS = 256,
    MOST_FORCE_THREADS = BRICK_THREADS + 32, /* A spare warp saves a full brick from a second round. */
    BRICKS_AT_ONCE = 4,                      /* On one processor. */
    MOST_TILE_POSITIONS = 4096,              /* A 16-bit entry is a position's offset in bytes. */
    MOST_TILE_CELLS = 4096,
    MOST_CHUNKS = 64, /* Runs of eight positions that one thread tests in a list build. */
};

MD_INLINE int tile_cells(const GridAxis *axis)
{
    return axis->per_brick + 2 * axis->reach;
}

MD_INLINE int tile_cell_count(const Grid *grid)
{
    return tile_cells(&grid->axis[0]) * tile_cells(&grid->axis[1]) * tile_cells(&grid->axis[2]);
}

MD_INLINE int brick_count(const Grid *grid)
{
    return grid->axis[0].bricks * grid->axis[1].bricks * grid->axis[2].bricks;
}

#endif
