#include "io/store/trajectory_reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/store/identity.h"
#include "io/text/words.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

enum { MOST_ATTEMPTS = 20, PAUSE_MICROSECONDS = 20000 };

static bool get_particles(TrajectoryReader *reader, int64_t total, MdError *err)
{
    md_system_free(&reader->system);
    return identity_get_particles(&reader->store, reader->path, H5MD_PARTICLES, h5md_all_ids(reader->grows),
                                  reader->comm, total, &reader->system, err);
}

static bool get_units(Store *store, MdUnitSystem *units)
{
    char word[MD_NAME_CAPACITY];
    store_get_word(store, STORE_PARAMETERS, "units", sizeof word, word);
    text_to_units(word, units);
    return !store->failed;
}

static bool attempt_header(TrajectoryReader *reader, int64_t frame __attribute__((unused)), MdError *err)
{
    const char *path = reader->path;
    Store *store = &reader->store;
    if (reader->salvages && identity_is(store, STORE_TRAJECTORY))
        get_units(store, &reader->units);
    if (!identity_check_format(store, path, STORE_TRAJECTORY, reader->units, err))
        return false;
    reader->grows = h5md_has(store, SERIES_ID);
    reader->most_particles = store_rows(store, h5md_all_ids(reader->grows));
    if (!get_particles(reader, reader->most_particles, err))
        return false;
    if (!h5md_has(store, SERIES_POSITION) && !store->failed)
        return md_fail(err, MD_BAD_INPUT, "%s holds no positions: it was written without \"position\" in `fields`",
                       path);
    h5md_get_placement(store, &reader->placement);
    reader->has_images = h5md_has(store, SERIES_IMAGE);
    reader->has_velocities = h5md_has(store, SERIES_VELOCITY);
    reader->frame_count = store_rows(store, h5md_series(SERIES_POSITION)->dataset);
    store_require(store, reader->frame_count > 0 && reader->most_particles > 0);
    return !store->failed || store_fail_read(store, path, err);
}

/* HDF5 refuses a file that is shorter than it says, unless given the property that its own h5clear uses. */
static Store open_even_if_cut(const char *path, int64_t *cut_at)
{
    Store store = store_open(path, STORE_READ);
    *cut_at = 0;
    if (!store.failed)
        return store;
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    H5Pset(access, "skip_eof_check", &(hbool_t){true});
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    if (file < 0)
        return store;
    haddr_t end = 0;
    struct stat status;
    if (H5Fget_eoa(file, &end) >= 0 && stat(path, &status) == 0 && end > (haddr_t)status.st_size)
        *cut_at = status.st_size;
    return (Store){.file = file};
}

static void open_store(TrajectoryReader *reader)
{
    store_close(&reader->store);
    stat(reader->path, &reader->seen);
    reader->store =
        reader->salvages ? open_even_if_cut(reader->path, &reader->cut_at) : store_open(reader->path, STORE_READ);
}

/* A reader can meet a running simulation in the middle of a write, or an index that is newer than the file's end as it
 * was at opening. So a failure is damage only in a file that stays as it is, or if it keeps coming back. Several ranks
 * could not agree on another attempt. */
static bool deserves_another(TrajectoryReader *reader, int attempts)
{
    struct stat now;
    if (reader->comm || attempts >= MOST_ATTEMPTS || stat(reader->path, &now) != 0 || now.st_ino != reader->seen.st_ino)
        return false;
    if (now.st_size != reader->seen.st_size || memcmp(&now.st_mtim, &reader->seen.st_mtim, sizeof now.st_mtim) != 0) {
        reader->is_at_rest = false;
        return true;
    }
    if (reader->is_at_rest)
        return false;
    usleep(PAUSE_MICROSECONDS);
    reader->is_at_rest = true;
    return true;
}

static bool reopens_after_failure(TrajectoryReader *reader, int attempts)
{
    if (!reader->store.failed || !deserves_another(reader, attempts))
        return false;
    open_store(reader);
    return true;
}

typedef bool Attempt(TrajectoryReader *reader, int64_t frame, MdError *err);

static bool persist(TrajectoryReader *reader, Attempt *attempt, int64_t frame, MdError *err)
{
    for (int attempts = 1;; attempts++) {
        MdError own = {0};
        if (attempt(reader, frame, &own))
            return true;
        if (!reopens_after_failure(reader, attempts))
            return md_fail(err, own.kind, "%s", own.text);
    }
}

static bool identify(TrajectoryReader *reader, int64_t frame __attribute__((unused)),
                     MdError *err __attribute__((unused)))
{
    return get_units(&reader->store, &reader->units);
}

bool stored_units(const char *path, MdUnitSystem *units, bool *is_trajectory)
{
    TrajectoryReader reader = {.path = path, .units = *units, .salvages = true};
    open_store(&reader);
    const bool found = (reader.store.file >= 0 || H5Fis_hdf5(path) > 0) && persist(&reader, identify, 0, &(MdError){0});
    reader.store = (Store){.file = reader.store.file};
    *is_trajectory = identity_is(&reader.store, STORE_TRAJECTORY);
    *units = reader.units;
    trajectory_reader_close(&reader);
    return found;
}

bool trajectory_reader_open(TrajectoryReader *reader, const char *path, MdUnitSystem units, MdComm *comm, MdError *err)
{
    *reader = (TrajectoryReader){.path = path, .units = units, .comm = comm};
    open_store(reader);
    return persist(reader, attempt_header, 0, err);
}

bool trajectory_reader_salvage(TrajectoryReader *reader, const char *path, MdError *err)
{
    *reader = (TrajectoryReader){.path = path, .salvages = true};
    open_store(reader);
    return persist(reader, attempt_header, 0, err);
}

/* Past the end of a file HDF5 reads zeros, and reports nothing. A frame's last chunk is the last that was written. */
static void require_before_cut(TrajectoryReader *reader, Series series, int64_t frame)
{
    Store *store = &reader->store;
    if (store->failed || !h5md_has(store, series))
        return;
    const hid_t dataset = store_note(store, H5Dopen2(store->file, h5md_series(series)->dataset, H5P_DEFAULT));
    const hid_t creation = H5Dget_create_plist(dataset);
    hsize_t chunk[3] = {1, 1, 1}, corner[3] = {frame, 0, 0}, size = 0;
    store_note(store, H5Pget_chunk(creation, 3, chunk));
    if (series >= SERIES_POSITION && chunk[1] > 0)
        corner[1] = (reader->most_particles - 1) / chunk[1] * chunk[1];
    haddr_t address = HADDR_UNDEF;
    store_note(store, H5Dget_chunk_info_by_coord(dataset, corner, &(unsigned){0}, &address, &size));
    store_require(store, address != HADDR_UNDEF && address + size <= (haddr_t)reader->cut_at);
    H5Pclose(creation);
    H5Dclose(dataset);
}

static bool attempt_peek(TrajectoryReader *reader, int64_t frame, MdError *err __attribute__((unused)))
{
    Store *store = &reader->store;
    *store = (Store){.file = store->file};
    h5md_get_row(store, SERIES_STEP, frame, 0, H5T_NATIVE_INT64, &reader->step);
    h5md_get_row(store, SERIES_TIME, frame, 0, H5T_NATIVE_DOUBLE, &reader->time);
    for (Series series = 0; reader->cut_at > 0 && series <= SERIES_VELOCITY; series++)
        require_before_cut(reader, series, frame);
    if (reader->cut_at > 0 && reader->grows)
        require_before_cut(reader, SERIES_ID, frame);
    store_require(store, isfinite(reader->time));
    return !store->failed;
}

bool trajectory_reader_peek(TrajectoryReader *reader, int64_t frame)
{
    return persist(reader, attempt_peek, frame, &(MdError){0});
}

static void get_vectors(TrajectoryReader *reader, Series series, int64_t frame, double (*vectors)[3])
{
    const MdSlice slice = {reader->system.first, reader->system.count};
    h5md_get_slice(&reader->store, series, frame, reader->most_particles, slice, H5T_NATIVE_DOUBLE, vectors);
}

bool trajectory_reader_read_field(TrajectoryReader *reader, int64_t frame, Series series, hid_t type, void *rows)
{
    if (!rows)
        return true;
    const MdSlice slice = {reader->system.first, reader->system.count};
    int attempts = 0;
    do {
        if (reader->cut_at > 0)
            require_before_cut(reader, series, frame);
        h5md_get_slice(&reader->store, series, frame, reader->most_particles, slice, type, rows);
    } while (reopens_after_failure(reader, ++attempts));
    return !reader->store.failed;
}

static void to_user(TrajectoryReader *reader, Series series, const double shift[3], int64_t count, double (*vectors)[3])
{
    const double scale = 1 / h5md_unit(reader->units, series).scale;
    const Placement *placement = &reader->placement;
    for (int64_t k = 0; k < count; k++) {
        double turned[3];
        rotate_back(placement->rotation, vectors[k], scale, turned);
        for (int axis = 0; axis < 3; axis++) {
            vectors[k][axis] = turned[axis] + shift[axis];
            store_require(&reader->store, isfinite(vectors[k][axis]));
        }
    }
}

/* The velocities, which are read afterwards, lend their room to the images. */
static void unwrap(TrajectoryReader *reader, int64_t frame)
{
    MdSystem *system = &reader->system;
    double(*image)[3] = system->velocity;
    get_vectors(reader, SERIES_IMAGE, frame, image);
    for (int64_t k = 0; k < system->count; k++)
        for (int edge = 0; edge < 3; edge++)
            for (int axis = 0; axis < 3; axis++)
                system->position[k][axis] += image[k][edge] * system->box.edge[edge][axis];
    memset(image, 0, system->count * sizeof *image);
}

/* Leaves the system with the particles that the frame has. Their number decides where the ranks' slices begin. */
static bool keep_present(TrajectoryReader *reader, int64_t frame, MdError *err)
{
    const MdSlice slice = md_own_slice(reader->comm, reader->most_particles);
    int64_t *id = md_allocate(slice.count, sizeof *id, "particle ids", err), present = 0;
    if (!id)
        return false;
    h5md_get_slice(&reader->store, SERIES_ID, frame, reader->most_particles, slice, H5T_NATIVE_INT64, id);
    while (present < slice.count && id[present] != ABSENT_ID)
        present++;
    free(id);
    if (reader->comm)
        return md_comm_add(reader->comm, &present, 1, err) && get_particles(reader, present, err);
    reader->system.count = present;
    return true;
}

static bool attempt_frame(TrajectoryReader *reader, int64_t frame, MdError *err)
{
    static const double NO_SHIFT[3] = {0};
    MdSystem *system = &reader->system;
    Store *store = &reader->store;
    attempt_peek(reader, frame, err);
    if (reader->grows && !keep_present(reader, frame, err))
        return false;
    get_vectors(reader, SERIES_EDGES, frame, system->box.edge);
    get_vectors(reader, SERIES_POSITION, frame, system->position);
    if (reader->has_images)
        unwrap(reader, frame);
    to_user(reader, SERIES_POSITION, reader->placement.shift, system->count, system->position);
    to_user(reader, SERIES_EDGES, NO_SHIFT, 3, system->box.edge);
    memcpy(system->box.origin, reader->placement.origin, sizeof system->box.origin);
    if (reader->has_velocities) {
        get_vectors(reader, SERIES_VELOCITY, frame, system->velocity);
        to_user(reader, SERIES_VELOCITY, NO_SHIFT, system->count, system->velocity);
    }
    store_require(store, md_box_volume(&system->box) > 0);
    if (!store->failed)
        return true;
    store_fail_read(store, reader->path, err);
    return md_fail_within(err, "frame %lld", (long long)frame);
}

bool trajectory_reader_read(TrajectoryReader *reader, int64_t frame, MdError *err)
{
    return persist(reader, attempt_frame, frame, err);
}

void trajectory_reader_close(TrajectoryReader *reader)
{
    store_close(&reader->store);
    md_system_free(&reader->system);
}
