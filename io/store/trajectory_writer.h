/* Appends frames to an H5MD file so that it opens, with every finished frame, at whatever moment the process dies.
 * After a power cut, trajectory_recover brings back the file of the latest sync. On several ranks all ranks make these
 * calls, and the root rank writes. */
#ifndef IO_STORE_TRAJECTORY_WRITER_H
#define IO_STORE_TRAJECTORY_WRITER_H

#include <limits.h>

#include "io/store/frame.h"

typedef struct {
    char path[PATH_MAX];
    Frame frame;
    Store store;
    hid_t dataset[SERIES_COUNT];
    int64_t frame_count; /* The file is made with its first frame, since readers refuse an empty one. */
    int64_t last_step;   /* -1 without frames. */
    bool has_checksums;  /* A file of version 1 goes on without. */
} TrajectoryWriter;

/* Writes nothing yet. Needs trajectory_writer_close either way. */
bool trajectory_writer_start(TrajectoryWriter *writer, const char *path, const MdModel *model,
                             TrajectorySettings settings, MdError *err);

typedef enum { TRAJECTORY_CONTINUES, TRAJECTORY_DIFFERS, TRAJECTORY_DAMAGED } TrajectoryFit;

/* Takes over the file at the writer's path and drops its frames after `last_step`, for a run that goes on from `step`.
 * Unless it then continues, the file is closed again, and the next frame replaces it. */
bool trajectory_writer_resume(TrajectoryWriter *writer, int64_t step, int64_t last_step, TrajectoryFit *fit,
                              MdError *err);

/* `source` was read for the request of the writer's `frame`. */
bool trajectory_writer_append(TrajectoryWriter *writer, MdFrame *source, MdError *err);

/* Returns once the frames, which are all up to `step`, are on the disk. */
bool trajectory_writer_sync(TrajectoryWriter *writer, int64_t step, MdError *err);
bool trajectory_writer_close(TrajectoryWriter *writer, MdError *err);

#endif
