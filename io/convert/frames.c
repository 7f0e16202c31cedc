#include "io/convert/frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/store/any_structure.h"
#include "md/model/memory.h"

Selection selection_of_all(void)
{
    return (Selection){0, INT64_MAX, 1, -INFINITY, INFINITY, INT64_MIN, INT64_MAX};
}

static bool slice_takes(const Selection *selection, int64_t index, int64_t count)
{
    const int64_t start = selection->start >= 0       ? selection->start
                          : count > -selection->start ? count + selection->start
                                                      : 0;
    const int64_t stop = selection->stop >= 0 ? selection->stop : count + selection->stop;
    return index >= start && index < stop && (index - start) % selection->stride == 0;
}

bool selection_takes(const Selection *selection, int64_t index, int64_t count, int64_t step, double time)
{
    const double rounding = 1e-9 * fabs(time);
    return slice_takes(selection, index, count) && time + rounding >= selection->from &&
           time - rounding <= selection->to && step >= selection->first_step && step <= selection->last_step;
}

static bool open_trajectory(Frames *frames, const Selection *selection, MdError *err)
{
    TrajectoryReader *reader = &frames->reader;
    if (!trajectory_reader_salvage(reader, frames->path, err) ||
        !(frames->marks = md_allocate(reader->frame_count, sizeof *frames->marks, "the list of frames", err)))
        return false;
    frames->format = STRUCTURE_TRAJECTORY;
    frames->system = &reader->system;
    frames->has_velocities = reader->has_velocities;
    frames->stored = reader->frame_count;
    for (int64_t index = 0; index < frames->stored; index++) {
        if (!slice_takes(selection, index, frames->stored))
            continue;
        if (!trajectory_reader_peek(reader, index))
            frames->damaged++;
        else if (selection_takes(selection, index, frames->stored, reader->step, reader->time))
            frames->marks[frames->count++] = (FrameMark){index, reader->step, reader->time};
    }
    return frames->count > 0 || frames_fail_empty(frames, err);
}

bool frames_open(Frames *frames, const char *path, StructureOptions options, const Selection *selection,
                 MdError *warnings, MdError *err)
{
    *frames = (Frames){.path = path, .units = options.units};
    bool is_trajectory = false;
    if (!stored_units(path, &frames->units, &is_trajectory) && frames->units == MD_UNITS_COUNT)
        frames->units = structure_noted_units(path, MD_UNITS_METAL);
    const Selection all = selection_of_all();
    if (is_trajectory)
        return open_trajectory(frames, selection ? selection : &all, err);
    options.overrules_units = options.units != MD_UNITS_COUNT;
    options.units = frames->units;
    if (!structure_read(path, options, &frames->structure, warnings, err))
        return false;
    frames->format = frames->structure.format;
    frames->system = &frames->structure.system;
    frames->has_velocities = frames->structure.has_velocities;
    frames->count = frames->stored = 1;
    if (!(frames->marks = md_allocate(1, sizeof *frames->marks, "the list of frames", err)))
        return false;
    if (frames->format != STRUCTURE_CHECKPOINT)
        return true;
    Store store = store_open(path, STORE_READ);
    store_get(&store, "state/step", H5T_NATIVE_INT64, 1, &frames->marks->step);
    store_get(&store, "state/time", H5T_NATIVE_DOUBLE, 1, &frames->marks->time);
    store_close(&store); /* The particles are of use even if the engine's state is damaged. */
    return true;
}

void frames_close(Frames *frames, MdError *warnings)
{
    if (frames->damaged > 0)
        md_fail(warnings, MD_BAD_INPUT, "%s is %s: %lld of its %lld frames could not be read and are left out",
                frames->path, frames->reader.cut_at > 0 ? "cut short" : "damaged", (long long)frames->damaged,
                (long long)frames->stored);
    else if (frames->reader.cut_at > 0)
        md_fail(warnings, MD_BAD_INPUT, "%s is cut short, but the frames that were read are whole", frames->path);
    trajectory_reader_close(&frames->reader);
    structure_free(&frames->structure);
    free(frames->marks);
    *frames = (Frames){0};
}

void frames_drop_damaged(Frames *frames, int64_t k)
{
    frames->damaged++;
    frames->count--;
    memmove(frames->marks + k, frames->marks + k + 1, (frames->count - k) * sizeof *frames->marks);
}

bool frames_read(Frames *frames, int64_t k)
{
    while (k < frames->count) {
        if (frames->format != STRUCTURE_TRAJECTORY ||
            trajectory_reader_read(&frames->reader, frames->marks[k].index, &(MdError){0}))
            return true;
        frames_drop_damaged(frames, k);
    }
    return false;
}

bool frames_read_last(Frames *frames)
{
    while (frames->count > 0)
        if (frames_read(frames, frames->count - 1))
            return true;
    return false;
}

bool frames_fail_empty(const Frames *frames, MdError *err)
{
    return md_fail(err, MD_BAD_INPUT, "none of the %lld frames of %s is %s", (long long)frames->stored, frames->path,
                   frames->damaged > 0 ? "both readable and in the range" : "in the range; choose a wider one");
}
