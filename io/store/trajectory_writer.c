#include "io/store/trajectory_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/parallel/to_root.h"
#include "io/store/fletcher.h"
#include "io/store/identity.h"
#include "md/md.h"
#include "md/model/memory.h"

enum { NAME_CAPACITY = 128, METADATA_BYTES = 128 * 1024, IDS_PER_PIECE = 1 << 18 };

static MdComm *comm_of(const TrajectoryWriter *writer)
{
    return writer->frame.model->system.comm;
}

bool trajectory_writer_start(TrajectoryWriter *writer, const char *path, const MdModel *model,
                             TrajectorySettings settings, MdError *err)
{
    *writer = (TrajectoryWriter){.last_step = -1};
    snprintf(writer->path, sizeof writer->path, "%s", path);
    return frame_allocate(&writer->frame, model, settings, err);
}

static bool close_file(TrajectoryWriter *writer)
{
    for (Series series = 0; series < SERIES_COUNT; series++) {
        if (writer->dataset[series] > 0)
            store_note(&writer->store, H5Dclose(writer->dataset[series]));
        writer->dataset[series] = 0;
    }
    writer->frame_count = 0;
    writer->last_step = -1;
    return store_close(&writer->store);
}

static hid_t create_series(TrajectoryWriter *writer, Series series)
{
    SeriesLayout layout = writer->frame.layout[series];
    hsize_t limit[4];
    memcpy(limit, layout.shape, sizeof limit);
    layout.shape[0] = 0;
    limit[0] = H5S_UNLIMITED;
    const hid_t space = H5Screate_simple(layout.rank, layout.shape, limit), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, layout.rank, layout.chunk);
    H5Pset_fletcher32(creation);
    if (series == SERIES_ID)
        H5Pset_fill_value(creation, H5T_NATIVE_INT64, &(int64_t){ABSENT_ID});
    H5Pset_obj_track_times(creation, false);
    const hid_t dataset =
        store_note(&writer->store, H5Dcreate_anon(writer->store.file, h5md_type(series), space, creation, H5P_DEFAULT));
    H5Pclose(creation);
    H5Sclose(space);
    return dataset;
}

static void link_series(TrajectoryWriter *writer, Series series)
{
    Store *store = &writer->store;
    const SeriesInfo *info = h5md_series(series);
    store_link(store, writer->dataset[series], info->dataset);
    const char *unit = h5md_unit(writer->frame.model->units, series).label;
    if (unit)
        store_put_unit(store, info->dataset, unit);
    if (series < SERIES_POSITION)
        return;
    char name[NAME_CAPACITY];
    snprintf(name, sizeof name, "%s/step", info->element);
    store_link(store, writer->dataset[SERIES_STEP], name);
    snprintf(name, sizeof name, "%s/time", info->element);
    store_link(store, writer->dataset[SERIES_TIME], name);
}

static bool put_description(Store *store, const Frame *frame, MdError *err)
{
    store_put_group(store, "h5md/author");
    store_put_group(store, "h5md/creator");
    store_put_group(store, "h5md/modules/units");
    store_put_attribute(store, "h5md", "version", H5T_NATIVE_INT, 2, (const int[]){1, 1});
    store_put_word(store, "h5md/author", "name", "unknown");
    store_put_word(store, "h5md/creator", "name", "mdrun");
    store_put_word(store, "h5md/creator", "version", md_version());
    store_put_attribute(store, "h5md/modules/units", "version", H5T_NATIVE_INT, 2, (const int[]){1, 0});
    store_put_word(store, "h5md/modules/units", "system", "SI");

    const MdSystem *system = &frame->model->system;
    char boundary[3][sizeof "periodic"] = {0};
    for (int axis = 0; axis < 3; axis++)
        snprintf(boundary[axis], sizeof *boundary, system->box.boundary[axis] == MD_PERIODIC ? "periodic" : "none");
    store_put_attribute(store, H5MD_PARTICLES "/box", "dimension", H5T_NATIVE_INT, 1, &(int){3});
    store_put_words(store, H5MD_PARTICLES "/box", "boundary", 3, sizeof *boundary, *boundary);

    identity_put_format(store, STORE_TRAJECTORY, frame->model->units);
    if (!identity_put_particles(store, H5MD_PARTICLES, h5md_all_ids(frame->row[SERIES_ID] != NULL), system,
                                frame->settings.member, err))
        return false;
    h5md_put_placement(store, &frame->placement);
    store_put_attribute(store, STORE_PARAMETERS, "unwrapped", H5T_NATIVE_INT, 1, &(int){frame->settings.unwrap});
    return true;
}

static void set_frame_count(TrajectoryWriter *writer, int64_t frames)
{
    for (Series series = 0; series < SERIES_COUNT; series++) {
        if (writer->dataset[series] <= 0 || writer->store.failed)
            continue;
        hsize_t shape[H5S_MAX_RANK] = {0};
        const hid_t space = H5Dget_space(writer->dataset[series]);
        H5Sget_simple_extent_dims(space, shape, NULL);
        H5Sclose(space);
        shape[0] = frames;
        store_note(&writer->store, H5Dset_extent(writer->dataset[series], shape));
    }
    store_flush(&writer->store);
    writer->frame_count = frames;
}

typedef struct {
    TrajectoryWriter *writer;
    Series series;
} SeriesTarget;

static void note_nonzero(const SeriesTarget *target, MdRows piece)
{
    int32_t *nonzero = target->writer->frame.row[SERIES_NONZERO];
    *nonzero |= !h5md_is_zero(piece.data, piece.count * piece.row_bytes) << target->series;
}

static void write_into_first_frame(int64_t first, MdRows piece, void *context)
{
    const SeriesTarget *target = context;
    Store *store = &target->writer->store;
    const SeriesLayout *layout = &target->writer->frame.layout[target->series];
    const hid_t dataset = target->writer->dataset[target->series];
    if (store->failed)
        return;
    note_nonzero(target, piece);
    const hsize_t corner[4] = {0, first}, shape[4] = {1, piece.count, layout->shape[2], layout->shape[3]};
    store_note(store, H5Dset_extent(dataset, layout->shape));
    const hid_t memory = H5Screate_simple(layout->rank, shape, NULL), space = H5Dget_space(dataset);
    store_note(store, H5Sselect_hyperslab(space, H5S_SELECT_SET, corner, NULL, shape, NULL));
    store_note(store, H5Dwrite(dataset, h5md_type(target->series), memory, space, H5P_DEFAULT, piece.data));
    H5Sclose(space);
    H5Sclose(memory);
}

/* The checksum borrows the bytes after the chunk, which saves a copy. */
static void write_chunk(TrajectoryWriter *writer, Series series, int64_t first, char *chunk)
{
    const size_t size = writer->frame.layout[series].chunk_bytes;
    const hsize_t corner[4] = {writer->frame_count, first};
    uint32_t borrowed = 0;
    memcpy(&borrowed, chunk + size, sizeof borrowed);
    if (writer->has_checksums)
        memcpy(chunk + size, &(uint32_t){fletcher32(chunk, size)}, sizeof borrowed);
    store_note(&writer->store, H5Dwrite_chunk(writer->dataset[series], H5P_DEFAULT, 0, corner,
                                              size + (writer->has_checksums ? sizeof borrowed : 0), chunk));
    memcpy(chunk + size, &borrowed, sizeof borrowed);
}

static void write_past_the_end(int64_t first, MdRows piece, void *context)
{
    const SeriesTarget *target = context;
    TrajectoryWriter *writer = target->writer;
    const int64_t chunk_rows = (int64_t)writer->frame.layout[target->series].chunk[1];
    note_nonzero(target, piece);
    for (int64_t row = 0; row < piece.count && !writer->store.failed; row += chunk_rows)
        write_chunk(writer, target->series, first + row, (char *)piece.data + row * piece.row_bytes);
}

static bool write_row(TrajectoryWriter *writer, Series series, ChunkVisitor *write, MdError *err)
{
    const Frame *frame = &writer->frame;
    const SeriesLayout *layout = &frame->layout[series];
    const bool shared = frame_is_shared(series);
    const MdRows rows = {frame->row[series], shared ? frame->own_count : (int64_t)layout->shape[1],
                         layout->chunk_bytes / layout->chunk[1]};
    SeriesTarget target = {writer, series};
    return to_root_in_chunks(shared ? comm_of(writer) : NULL, rows, (int64_t)layout->chunk[1], write, &target, err);
}

static bool write_rows(TrajectoryWriter *writer, ChunkVisitor *write, MdError *err)
{
    *(int32_t *)writer->frame.row[SERIES_NONZERO] = 1 << SERIES_NONZERO;
    for (Series series = 0; series < SERIES_COUNT; series++)
        if (series != SERIES_NONZERO && writer->frame.row[series] && !write_row(writer, series, write, err))
            return false;
    return !writer->has_checksums || write_row(writer, SERIES_NONZERO, write, err);
}

/* The datasets come first, so that their headers share the first page and one write commits a frame in all of them. */
static bool create_file(TrajectoryWriter *writer, const char *path, MdError *err)
{
    Store *store = &writer->store;
    *store = store_open_at_root(comm_of(writer), path, STORE_CREATE_GROWING);
    writer->has_checksums = true;
    for (Series series = 0; series < SERIES_COUNT && !store->failed; series++)
        if (writer->frame.row[series])
            writer->dataset[series] = create_series(writer, series);
    for (Series series = 0; series < SERIES_COUNT; series++)
        if (writer->frame.row[series])
            link_series(writer, series);
    const bool sent = put_description(store, &writer->frame, err) && write_rows(writer, write_into_first_frame, err);
    store_require(store, sent);
    store_flush(store);
    writer->frame_count = 1;
    return sent;
}

/* A new file takes the trajectory's name only once it is on the disk. */
static void put_in_place(TrajectoryWriter *writer, const char *partial, int64_t step)
{
    store_sync(&writer->store, writer->path, step);
    if (!writer->store.failed)
        store_note(&writer->store, rename(partial, writer->path));
}

static bool write_first_frame(TrajectoryWriter *writer, int64_t step, MdError *err)
{
    char partial[PATH_MAX + sizeof ".part"];
    snprintf(partial, sizeof partial, "%s.part", writer->path);
    const bool sent = create_file(writer, partial, err);
    put_in_place(writer, partial, step);
    if (!store_is_well(&writer->store))
        unlink(partial);
    return sent;
}

/* The data goes in just past the datasets' end, where no reader looks. Only once it is in the file do they grow. */
static bool write_later_frame(TrajectoryWriter *writer, MdError *err)
{
    const Frame *frame = &writer->frame;
    Store *store = &writer->store;
    int64_t bytes = METADATA_BYTES;
    for (Series series = 0; series < SERIES_COUNT; series++)
        bytes += frame->layout[series].chunk_count * (int64_t)frame->layout[series].chunk_bytes;
    store_reserve(store, bytes);

    const bool sent = write_rows(writer, write_past_the_end, err);
    store_require(store, sent);
    store_flush(store);
    set_frame_count(writer, writer->frame_count + 1);
    return sent;
}

static bool report(const TrajectoryWriter *writer, MdError *err)
{
    return store_is_well(&writer->store) || store_fail_write(&writer->store, writer->path, err);
}

bool trajectory_writer_append(TrajectoryWriter *writer, MdFrame *source, MdError *err)
{
    frame_fill(&writer->frame, source);
    if (!(writer->frame_count == 0 ? write_first_frame(writer, source->step, err) : write_later_frame(writer, err)))
        return false;
    writer->last_step = source->step;
    /* A file that was cut off with no journal can have a flaw in its index that only a later frame meets. */
    if (!store_is_well(&writer->store) && !writer->store.cause && writer->frame_count > 1)
        return md_fail(err, MD_FAILURE, "%s is damaged and takes no more frames; rename it, then --restart",
                       writer->path);
    return report(writer, err);
}

typedef struct {
    Store *store;
    const char *name;
    int64_t count;
    bool match;
} StoredIds;

static void compare_ids(int64_t first, MdRows piece, void *context)
{
    StoredIds *ids = context;
    const int64_t count = piece.count < ids->count - first ? piece.count : ids->count - first;
    if (!ids->match || count <= 0)
        return;
    int64_t *stored = calloc(count, sizeof *stored);
    if (!stored) {
        store_note(ids->store, -1);
        return;
    }
    store_get_rows(ids->store, ids->name, H5T_NATIVE_INT64, ids->count, 1, (MdSlice){first, count}, stored);
    ids->match = memcmp(stored, piece.data, count * sizeof *stored) == 0;
    free(stored);
}

/* Only the root rank learns the answer. With emitters, a run of another length has more or fewer particles, and the
 * first ones are the same. */
static bool compare_particles(TrajectoryWriter *writer, bool *same, MdError *err)
{
    const Frame *frame = &writer->frame;
    const MdSystem *system = &frame->model->system;
    const bool grows = h5md_has(&writer->store, SERIES_ID);
    StoredIds ids = {.store = &writer->store, .name = h5md_all_ids(grows)};
    ids.count = store_rows(ids.store, ids.name);
    store_require(ids.store, ids.count > 0);
    ids.match = ids.count == frame->count || grows;
    MdRows rows = {system->id, system->count, sizeof *system->id};
    const bool compared = identity_pick(&rows, frame->settings.member, err) &&
                          to_root_in_chunks(system->comm, rows, IDS_PER_PIECE, compare_ids, &ids, err);
    free(rows.data);
    *same = ids.match;
    return compared;
}

/* The ids that only the file or only the input has must be of particles that were still to come at the last frame. */
static bool has_same_presence(TrajectoryWriter *writer, int64_t frames)
{
    const Frame *frame = &writer->frame;
    Store *store = &writer->store;
    if (frames == 0 || !frame->row[SERIES_ID] || !h5md_has(store, SERIES_ID))
        return true;
    const int64_t count = store_rows(store, h5md_all_ids(true));
    int64_t *ids = store->failed ? NULL : calloc(count, sizeof *ids);
    if (!ids) {
        store_note(store, -1);
        return false;
    }
    h5md_get_row(store, SERIES_ID, frames - 1, count, H5T_NATIVE_INT64, ids);
    int64_t surplus = 0;
    for (int64_t k = 0; k < count; k++)
        surplus += ids[k] != ABSENT_ID;
    free(ids);
    for (int64_t k = md_particles_at(frame->model, writer->last_step); k-- > 0;)
        surplus -= !frame->settings.member || frame->settings.member[k];
    return surplus == 0;
}

/* Chunks are written as they lie in the file, so one that a tool has compressed or cut otherwise cannot go on. */
static bool has_same_chunks(TrajectoryWriter *writer, Series series)
{
    const SeriesLayout *layout = &writer->frame.layout[series];
    const hid_t creation = H5Dget_create_plist(writer->dataset[series]);
    hsize_t chunk[4] = {0};
    const bool resized = frame_is_shared(series) && writer->frame.row[SERIES_ID] &&
                         store_rows(&writer->store, h5md_all_ids(true)) != writer->frame.count;
    const bool same = H5Pget_chunk(creation, 4, chunk) == layout->rank &&
                      (resized || memcmp(chunk, layout->chunk, layout->rank * sizeof *chunk) == 0) &&
                      H5Pget_nfilters(creation) == writer->has_checksums;
    H5Pclose(creation);
    return same;
}

static bool has_same_fields(TrajectoryWriter *writer)
{
    int unwrapped = 0;
    store_get_attribute(&writer->store, STORE_PARAMETERS, "unwrapped", H5T_NATIVE_INT, 1, &unwrapped);
    bool same = unwrapped == writer->frame.settings.unwrap;
    for (Series series = 0; series < SERIES_COUNT; series++)
        same &= series == SERIES_NONZERO || (writer->dataset[series] > 0) == frame_has(&writer->frame, series);
    for (Series series = 0; series < SERIES_COUNT && same; series++)
        same = writer->dataset[series] <= 0 || has_same_chunks(writer, series);
    return same;
}

/* Returns the number of frames that every series has. */
static int64_t open_series(TrajectoryWriter *writer)
{
    Store *store = &writer->store;
    int64_t frames = store_rows(store, h5md_series(SERIES_STEP)->dataset);
    for (Series series = 0; series < SERIES_COUNT; series++) {
        const char *name = h5md_series(series)->dataset;
        if (!h5md_has(store, series))
            continue;
        writer->dataset[series] = store_note(store, H5Dopen2(store->file, name, H5P_DEFAULT));
        const int64_t rows = store_rows(store, name);
        frames = rows < frames ? rows : frames;
    }
    writer->has_checksums = writer->dataset[SERIES_NONZERO] > 0;
    return frames;
}

static void copy_frame(Store *from, int64_t index, int64_t count, void *buffer, Frame *to)
{
    for (Series series = 0; series <= SERIES_ID; series++) {
        if (!to->row[series] || series == SERIES_NONZERO)
            continue;
        hsize_t shape[3];
        h5md_shape(series, 1, count < to->count ? count : to->count, shape);
        h5md_get_row(from, series, index, count, h5md_type(series), buffer);
        memcpy(to->row[series], buffer, shape[1] * shape[2] * H5Tget_size(h5md_type(series)));
    }
}

/* Rows cannot be widened safely in place, so the frames move to a new file, which then replaces the old. */
static bool fit_particle_count(TrajectoryWriter *writer, int64_t step, MdError *err)
{
    const int64_t frames = writer->frame_count, last_step = writer->last_step;
    const int64_t count = store_rows(&writer->store, h5md_all_ids(true));
    if (count == writer->frame.count)
        return true;
    double(*buffer)[9] = md_allocate(count, sizeof *buffer, "a trajectory frame", err);
    if (!buffer)
        return false;
    close_file(writer);
    Store old = store_open(writer->path, STORE_READ);
    char partial[PATH_MAX + sizeof ".part"];
    snprintf(partial, sizeof partial, "%s.part", writer->path);
    h5md_get_placement(&old, &writer->frame.placement);
    void *rows = frame_fill_absent(&writer->frame, err);
    bool sent = rows != NULL;
    for (int64_t index = 0; sent && index < frames && !old.failed && !writer->store.failed; index++) {
        copy_frame(&old, index, count, buffer, &writer->frame);
        sent = index == 0 ? create_file(writer, partial, err) : write_later_frame(writer, err);
    }
    free(rows);
    free(buffer);
    writer->last_step = last_step;
    const bool read = store_close(&old) || store_fail_read(&old, writer->path, err);
    if (read && sent)
        put_in_place(writer, partial, step);
    unlink(partial);
    return read && sent && report(writer, err);
}

static bool cut_back(TrajectoryWriter *writer, int64_t step, int64_t last_step, bool same_particles, TrajectoryFit *fit,
                     MdError *err)
{
    Store *store = &writer->store;
    int64_t frames = open_series(writer);
    for (; frames > 0 && !store->failed; frames--) {
        h5md_get_row(store, SERIES_STEP, frames - 1, 0, H5T_NATIVE_INT64, &writer->last_step);
        /* A row that never reached the disk reads as step 0. */
        if (writer->last_step <= last_step && (writer->last_step > 0 || frames == 1))
            break;
    }
    const bool same = has_same_fields(writer) && same_particles && has_same_presence(writer, frames);
    set_frame_count(writer, frames);
    /* New frames may take the room of the dropped ones, which the synced file must then no longer have. */
    store_sync(store, writer->path, step);
    if (store->failed && store->cause)
        return report(writer, err);
    *fit = store->failed ? TRAJECTORY_DAMAGED : same || frames == 0 ? TRAJECTORY_CONTINUES : TRAJECTORY_DIFFERS;

    if (*fit != TRAJECTORY_CONTINUES || frames == 0) {
        close_file(writer);
        *store = (Store){0};
    }
    if (*fit == TRAJECTORY_CONTINUES && frames == 0)
        unlink(writer->path);
    return writer->frame_count == 0 || !writer->frame.row[SERIES_ID] || fit_particle_count(writer, step, err);
}

bool trajectory_writer_resume(TrajectoryWriter *writer, int64_t step, int64_t last_step, TrajectoryFit *fit,
                              MdError *err)
{
    MdComm *comm = comm_of(writer);
    Store *store = &writer->store;
    *store = store_reopen_at_root(comm, writer->path, step);
    store_require(store, identity_is(store, STORE_TRAJECTORY));
    bool same_particles = false;
    return compare_particles(writer, &same_particles, err) &&
           (!md_comm_is_root(comm) || cut_back(writer, step, last_step, same_particles, fit, err)) &&
           md_comm_broadcast(comm, 0, fit, sizeof *fit, err) &&
           md_comm_broadcast(comm, 0, &writer->frame_count, sizeof writer->frame_count, err) &&
           md_comm_broadcast(comm, 0, &writer->last_step, sizeof writer->last_step, err);
}

bool trajectory_writer_sync(TrajectoryWriter *writer, int64_t step, MdError *err)
{
    if (writer->frame_count > 0)
        store_sync(&writer->store, writer->path, step);
    return report(writer, err);
}

bool trajectory_writer_close(TrajectoryWriter *writer, MdError *err)
{
    frame_free(&writer->frame);
    /* Closing after a failure would write half-updated metadata into a file that is still whole. */
    if (!store_is_well(&writer->store))
        return false;
    close_file(writer);
    return report(writer, err);
}
