#include "io/store/growing_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

#include "io/store/journal.h"
#include "io/store/whole_io.h"

/* Frames share one call to the file system: a reserve reaches ahead by an eighth of the file, within these bounds. */
enum { LEAST_AHEAD = 64 << 10, MOST_AHEAD = 16 << 20 };

struct GrowingFile {
    H5FD_t base; /* HDF5's part, which must come first. */
    int descriptor;
    bool is_view, is_changed;
    int failure;  /* The errno of a write that failed. None follows it, so the file stays as a kill would leave it. */
    int64_t used; /* The end of what HDF5 has allocated. */
    int64_t size, reserved;
    Journal journal;
};

/* HDF5's callers read errno after any failure, so a success leaves none behind. */
static herr_t outcome(GrowingFile *file, bool succeeded)
{
    if (!succeeded && !file->failure)
        file->failure = errno ? errno : EIO;
    errno = file->failure;
    return file->failure ? -1 : 0;
}

static void release(GrowingFile *file)
{
    const int cause = errno;
    if (file->descriptor >= 0)
        close(file->descriptor);
    journal_free(&file->journal);
    free(file);
    errno = cause;
}

static H5FD_t *open_file(const char *path, unsigned flags, hid_t access, haddr_t most __attribute__((unused)))
{
    const int64_t *step = H5Pget_driver_info(access);
    GrowingFile *file = step ? calloc(1, sizeof *file) : NULL;
    if (!file)
        return NULL;
    file->is_view = !(flags & H5F_ACC_RDWR);
    const int creation = (flags & H5F_ACC_CREAT ? O_CREAT : 0) | (flags & H5F_ACC_TRUNC ? O_TRUNC : 0);
    file->descriptor = open(path, (file->is_view ? O_RDONLY : O_RDWR) | creation | O_CLOEXEC, 0666);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0 ||
        (!file->is_view && status.st_size > 0 && fsync(file->descriptor) != 0)) {
        release(file);
        return NULL;
    }
    file->size = status.st_size;
    if (file->is_view)
        journal_load(&file->journal, path);
    else
        journal_begin(&file->journal, path, (SyncPoint){file->size, *step});
    errno = 0;
    return &file->base;
}

/* The reserve is given back last, since the journal may need the file at its full size. */
static herr_t close_file(H5FD_t *base)
{
    GrowingFile *file = (GrowingFile *)base;
    if (file->is_changed && outcome(file, fsync(file->descriptor) == 0) == 0) {
        journal_remove(&file->journal);
        outcome(file, ftruncate(file->descriptor, file->used) == 0);
    }
    const herr_t result = outcome(file, true);
    release(file);
    return result;
}

/* Those of HDF5's default driver, so that the file is laid out alike and neighbouring headers go out in one write. */
static herr_t list_features(const H5FD_t *base __attribute__((unused)), unsigned long *features)
{
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE |
                H5FD_FEAT_AGGREGATE_SMALLDATA | H5FD_FEAT_SUPPORTS_SWMR_IO | H5FD_FEAT_DEFAULT_VFD_COMPATIBLE;
    return 0;
}

static haddr_t get_used(const H5FD_t *base, H5FD_mem_t kind __attribute__((unused)))
{
    return ((const GrowingFile *)base)->used;
}

static herr_t set_used(H5FD_t *base, H5FD_mem_t kind __attribute__((unused)), haddr_t end)
{
    ((GrowingFile *)base)->used = (int64_t)end;
    return 0;
}

static haddr_t get_size(const H5FD_t *base, H5FD_mem_t kind __attribute__((unused)))
{
    return ((const GrowingFile *)base)->size;
}

static herr_t get_handle(H5FD_t *base, hid_t access __attribute__((unused)), void **handle)
{
    *handle = base;
    return 0;
}

static herr_t read_bytes(H5FD_t *base, H5FD_mem_t kind __attribute__((unused)), hid_t transfer __attribute__((unused)),
                         haddr_t offset, size_t size, void *bytes)
{
    const GrowingFile *file = (GrowingFile *)base;
    if (!read_whole(file->descriptor, bytes, size, (int64_t)offset))
        return -1;
    if (file->is_view)
        journal_patch(&file->journal, (int64_t)offset, size, bytes);
    return 0;
}

static herr_t write_bytes(H5FD_t *base, H5FD_mem_t kind, hid_t transfer __attribute__((unused)), haddr_t offset,
                          size_t size, const void *bytes)
{
    GrowingFile *file = (GrowingFile *)base;
    const int64_t start = (int64_t)offset, end = start + (int64_t)size;
    file->is_changed = true;
    file->size = end > file->size ? end : file->size;
    return outcome(file,
                   !file->failure &&
                       (kind == H5FD_MEM_DRAW || journal_protect(&file->journal, file->descriptor, start, size)) &&
                       write_whole(file->descriptor, bytes, size, start));
}

static bool lengthen(GrowingFile *file, int64_t size)
{
    if (size <= file->size)
        return true;
    file->size = size;
    return ftruncate(file->descriptor, size) == 0;
}

/* Readers refuse a file that is shorter than it says, but not a longer one. */
static herr_t fit_size(H5FD_t *base, hid_t transfer __attribute__((unused)), hbool_t closing __attribute__((unused)))
{
    GrowingFile *file = (GrowingFile *)base;
    return outcome(file, file->is_view || lengthen(file, file->used));
}

herr_t growing_file_use(hid_t access, int64_t step)
{
    static const H5FD_class_t DRIVER = {
#if H5_VERSION_GE(1, 13, 2)
        .version = H5FD_CLASS_VERSION,
        .value = H5_VFD_RESERVED, /* The first number that is not the library's own. */
#endif
        .name = "mdrun_growing",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_WEAK,
        .fapl_size = sizeof step,
        .open = open_file,
        .close = close_file,
        .query = list_features,
        .get_eoa = get_used,
        .set_eoa = set_used,
        .get_eof = get_size,
        .get_handle = get_handle,
        .read = read_bytes,
        .write = write_bytes,
        .truncate = fit_size,
        .fl_map = H5FD_FLMAP_DICHOTOMY,
    };
    static _Atomic hid_t driver = H5I_INVALID_HID;
    if (driver < 0)
        driver = H5FDregister(&DRIVER);
    return H5Pset_driver(access, driver, &step);
}

/* Not posix_fallocate: where the file system lacks the call, as NFS may, glibc writes to every block in its place. */
static bool reserve_up_to(GrowingFile *file, int64_t end)
{
    int result = 0;
    do
        result = fallocate(file->descriptor, 0, file->used, end - file->used);
    while (result != 0 && errno == EINTR);
    if (result != 0 && errno != EOPNOTSUPP && errno != ENOSYS && errno != EINVAL)
        return false;
    file->reserved = end;
    return lengthen(file, end);
}

bool growing_file_reserve(GrowingFile *file, int64_t bytes)
{
    const int64_t needed = file->used + bytes, ahead = file->used / 8 < MOST_AHEAD ? file->used / 8 : MOST_AHEAD;
    return needed <= file->reserved || (ahead > LEAST_AHEAD && reserve_up_to(file, needed + ahead)) ||
           reserve_up_to(file, needed + LEAST_AHEAD);
}

bool growing_file_sync(GrowingFile *file, const char *path, int64_t step)
{
    if (outcome(file, fsync(file->descriptor) == 0) < 0)
        return false;
    journal_begin(&file->journal, path, (SyncPoint){file->used, step});
    return true;
}
