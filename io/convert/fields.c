#include "io/convert/fields.h"

#include <stdlib.h>
#include <string.h>

#include "io/store/any_structure.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

static void *room_for(TrajectoryReader *reader, Series series, size_t number_size, bool *has_room, MdError *err)
{
    if (!h5md_has(&reader->store, series))
        return NULL;
    void *rows = md_allocate(reader->most_particles, h5md_series(series)->width * number_size, "a frame", err);
    *has_room &= rows != NULL;
    return rows;
}

static bool take_mask(FieldArrays *arrays, const Structure *structure, MdError *err)
{
    arrays->is_fixed = md_allocate(structure->system.count, sizeof *arrays->is_fixed, "move_mask", err);
    for (int64_t k = 0; arrays->is_fixed && k < structure->system.count; k++)
        arrays->is_fixed[k] = structure_fixes(structure, k);
    return arrays->is_fixed != NULL;
}

bool field_arrays_allocate(FieldArrays *arrays, Frames *frames, bool with_images, MdError *err)
{
    *arrays = (FieldArrays){0};
    if (frames->format != STRUCTURE_TRAJECTORY)
        return !frames->structure.fixed || take_mask(arrays, &frames->structure, err);
    TrajectoryReader *reader = &frames->reader;
    /* The last look may have been at a damaged frame, after which the file answers nothing. */
    trajectory_reader_peek(reader, frames->marks[0].index);
    bool has_room = true;
    if (with_images)
        arrays->image = room_for(reader, SERIES_IMAGE, sizeof(int32_t), &has_room, err);
    arrays->force = room_for(reader, SERIES_FORCE, sizeof(double), &has_room, err);
    arrays->energy = room_for(reader, SERIES_ENERGY, sizeof(double), &has_room, err);
    arrays->stress = room_for(reader, SERIES_STRESS, sizeof(double), &has_room, err);
    return has_room;
}

void field_arrays_free(FieldArrays *arrays)
{
    free(arrays->image);
    free(arrays->force);
    free(arrays->energy);
    free(arrays->stress);
    free(arrays->is_fixed);
    *arrays = (FieldArrays){0};
}

/* Into the user's units and axes. Only the force's unit differs from the stored one. */
static bool read_arrays(TrajectoryReader *reader, int64_t frame, FieldArrays *arrays)
{
    const Placement *placement = &reader->placement;
    const double force_scale = 1 / h5md_unit(reader->units, SERIES_FORCE).scale;
    if (!trajectory_reader_read_field(reader, frame, SERIES_IMAGE, H5T_NATIVE_INT32, arrays->image) ||
        !trajectory_reader_read_field(reader, frame, SERIES_FORCE, H5T_NATIVE_DOUBLE, arrays->force) ||
        !trajectory_reader_read_field(reader, frame, SERIES_ENERGY, H5T_NATIVE_DOUBLE, arrays->energy) ||
        !trajectory_reader_read_field(reader, frame, SERIES_STRESS, H5T_NATIVE_DOUBLE, arrays->stress))
        return false;
    for (int64_t k = 0; k < reader->system.count; k++) {
        double turned[6];
        if (arrays->force) {
            rotate_back(placement->rotation, arrays->force[k], force_scale, turned);
            memcpy(arrays->force[k], turned, sizeof arrays->force[k]);
        }
        if (arrays->stress) {
            rotate_tensor_back(placement->rotation, arrays->stress[k], turned);
            memcpy(arrays->stress[k], turned, sizeof arrays->stress[k]);
        }
    }
    return true;
}

bool frames_read_with_fields(Frames *frames, int64_t k, FieldArrays *arrays, FrameFields *fields)
{
    const bool is_trajectory = frames->format == STRUCTURE_TRAJECTORY;
    while (frames_read(frames, k) && is_trajectory && !read_arrays(&frames->reader, frames->marks[k].index, arrays))
        frames_drop_damaged(frames, k);
    if (k >= frames->count)
        return false;
    *fields = (FrameFields){.has_velocities = frames->has_velocities,
                            .has_time = is_trajectory || frames->format == STRUCTURE_CHECKPOINT,
                            .step = frames->marks[k].step,
                            .time = frames->marks[k].time,
                            .image = (const int32_t(*)[3])arrays->image,
                            .force = (const double(*)[3])arrays->force,
                            .energy = arrays->energy,
                            .stress = (const double(*)[6])arrays->stress,
                            .is_fixed = arrays->is_fixed};
    return true;
}

static bool has_same_particles(const MdSystem *a, const MdSystem *b)
{
    return a->count == b->count && a->species_count == b->species_count &&
           memcmp(a->id, b->id, a->count * sizeof *a->id) == 0 &&
           memcmp(a->species_of, b->species_of, a->count * sizeof *a->species_of) == 0;
}

void frames_take_topology(Frames *frames, const char *checkpoint)
{
    if (frames->format != STRUCTURE_TRAJECTORY || frames->reader.grows)
        return;
    Structure whole;
    MdError unheard = {0};
    MdSystem *system = frames->system;
    if (structure_read(checkpoint, (StructureOptions){.units = frames->units}, &whole, &unheard, &unheard) &&
        has_same_particles(system, &whole.system)) {
        system->molecule = whole.system.molecule;
        system->names = whole.system.names;
        memcpy(system->bonded, whole.system.bonded, sizeof system->bonded);
        frames->structure.types = whole.types;
        whole.system.molecule = NULL;
        whole.system.names = NULL;
        memset(whole.system.bonded, 0, sizeof whole.system.bonded);
        whole.types = (TypeTables){0};
    }
    structure_free(&whole);
}
