/* One frame of a trajectory, as the rows that are stored. */
#ifndef IO_STORE_FRAME_H
#define IO_STORE_FRAME_H

#include "io/store/h5md.h"
#include "io/store/trajectory_settings.h"
#include "md/md.h"

/* A large row of a series is stored in pieces, cut along its first axis. It is padded to fill the last one, and
 * in memory has room for a checksum after that. */
typedef struct {
    int rank;
    hsize_t shape[4], chunk[4]; /* Of one frame, and of one piece. */
    int64_t chunk_count;
    size_t chunk_bytes;
} SeriesLayout;

typedef struct {
    const MdModel *model;
    TrajectorySettings settings;
    int64_t count;                     /* Particles in the trajectory, also those still to come. */
    int64_t own_count;                 /* Those of this rank, which are all that `row` holds. */
    SeriesLayout layout[SERIES_COUNT]; /* Zeroed for a series that is not written. */
    MdFrameRequest request;            /* What the engine must deliver. */
    Placement placement;
    void *row[SERIES_COUNT]; /* NULL for a series that is not written. Those that the engine fills are borrowed. */
} Frame;

/* Needs frame_free either way. */
bool frame_allocate(Frame *frame, const MdModel *model, TrajectorySettings settings, MdError *err);
void frame_free(Frame *frame);

bool frame_has(const Frame *frame, Series series);

/* Whether a series has an entry for each particle, so that each rank holds a part of its row. */
bool frame_is_shared(Series series);

/* Host memory of a rank, at most, with this many MdFrames. */
double frame_bytes(const MdModel *model, TrajectorySettings settings, int sources);

/* Borrows the fields of a frame that was read for `request`, and fills the other rows. */
void frame_fill(Frame *frame, MdFrame *source);

/* Rows in which every particle is absent, for use without a simulation. It needs `placement`. Returns their memory, to
 * be released with free(), or NULL. */
void *frame_fill_absent(Frame *frame, MdError *err);

#endif
