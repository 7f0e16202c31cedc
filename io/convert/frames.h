/* The good frames of a trajectory, or the one frame of a structure or checkpoint. */
#ifndef IO_CONVERT_FRAMES_H
#define IO_CONVERT_FRAMES_H

#include "io/store/trajectory_reader.h"
#include "io/structure/structure.h"

/* Which frames, or rows of a table, to take: those that pass all three tests. */
typedef struct {
    int64_t start, stop, stride; /* As in a Python slice. */
    double from, to;             /* Times, both included. */
    int64_t first_step, last_step;
} Selection;

Selection selection_of_all(void);
bool selection_takes(const Selection *selection, int64_t index, int64_t count, int64_t step, double time);

typedef struct {
    int64_t index, step;
    double time;
} FrameMark;

typedef struct {
    const char *path; /* Not owned. */
    StructureFormat format;
    MdUnitSystem units;
    bool has_velocities;
    MdSystem *system; /* The frame that was read last. */
    int64_t count;
    FrameMark *marks;
    int64_t stored, damaged;

    TrajectoryReader reader;
    Structure structure;
} Frames;

/* `options.units` serves for a text file; if it is MD_UNITS_COUNT, the file's own remark does, or else `metal`.
 * `selection` is NULL for all frames. Needs frames_close either way, which warns of the damaged frames. */
bool frames_open(Frames *frames, const char *path, StructureOptions options, const Selection *selection,
                 MdError *warnings, MdError *err);
void frames_close(Frames *frames, MdError *warnings);

/* Reads the frame of `marks[k]`. Damaged ones leave the list, and the next takes their place. False at the end. */
bool frames_read(Frames *frames, int64_t k);
bool frames_read_last(Frames *frames);
void frames_drop_damaged(Frames *frames, int64_t k);

/* Says that there is nothing to read. Returns false. */
bool frames_fail_empty(const Frames *frames, MdError *err);

#endif
