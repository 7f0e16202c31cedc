/* Opening, flushing and closing. */
#include "io/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

hid_t store_note(Store *store, hid_t result)
{
    if (result < 0 && !store->failed) {
        store->failed = true;
        store->cause = errno;
    }
    errno = 0;
    return result;
}

void store_require(Store *store, bool condition)
{
    store->failed |= !condition;
}

/* A killed writer may have indexed chunks past the file's recorded end, and HDF5 will write to them again. */
static void claim_whole_file(Store *store, hid_t file)
{
    hsize_t size = 0;
    store_note(store, H5Fget_filesize(file, &size));
    store_note(store, H5Fincrement_filesize(file, (PAGE_BYTES - size % PAGE_BYTES) % PAGE_BYTES));
    /* The new end is recorded only along with an allocation, so this makes one and gives it back. */
    store_note(store, H5Gclose(H5Gcreate_anon(file, H5P_DEFAULT, H5P_DEFAULT)));
}

/* The newest superblock carries an "open for writing" mark that outlives a kill and then locks every reader out. So the
 * file is created with the older one, and only then switched to the newer chunk index, which is only ever appended to.
 * Paging keeps each piece of metadata within one page, which a kill cannot cut in two. */
static hid_t open_growing(Store *store, const char *path, StoreMode mode, hid_t access)
{
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_file_space_strategy(creation, H5F_FSPACE_STRATEGY_PAGE, false, 1);
    const hid_t file = store_note(store, mode == STORE_CREATE_GROWING ? H5Fcreate(path, H5F_ACC_TRUNC, creation, access)
                                                                      : H5Fopen(path, H5F_ACC_RDWR, access));
    H5Pclose(creation);
    if (file < 0)
        return file;
    if (mode == STORE_REOPEN_GROWING)
        claim_whole_file(store, file);
    /* Only now: this flushes, which cuts the file at its recorded end. */
    store_note(store, H5Fset_libver_bounds(file, H5F_LIBVER_V110, H5F_LIBVER_V110));
    return file;
}

void store_prepare_thread(void)
{
    /* HDF5's exit handler crashes on a file whose write has failed. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

Store store_open(const char *path, StoreMode mode)
{
    store_prepare_thread();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);

    Store store = {0};
    errno = 0;
    if (mode == STORE_READ) {
        store.file = store_note(&store, H5Fopen(path, H5F_ACC_RDONLY, access));
    } else if (mode == STORE_CREATE) {
        /* From this version on, metadata has checksums too. */
        H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
        store.file = store_note(&store, H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    } else {
        store.file = open_growing(&store, path, mode, access);
    }
    H5Pclose(access);
    return store;
}

Store store_open_in_team(const MdTeam *team, const char *path, StoreMode mode)
{
    store_prepare_thread();
    return md_team_leads(team) ? store_open(path, mode)
                               : (Store){.file = H5I_INVALID_HID, .failed = true, .is_elsewhere = true};
}

bool store_is_well(const Store *store)
{
    return !store->failed || store->is_elsewhere;
}

bool store_close(Store *store)
{
    if (store->file > 0)
        store_note(store, H5Fclose(store->file));
    store->file = H5I_INVALID_HID;
    return store_is_well(store);
}

bool store_fail_write(const Store *store, const char *path, MdError *err)
{
    return md_fail(err, MD_FAILURE, "cannot write %s: %s", path,
                   store->cause ? strerror(store->cause) : "the HDF5 library refused");
}

bool store_fail_read(const Store *store, const char *path, MdError *err)
{
    if (store->cause)
        return md_fail(err, MD_BAD_INPUT, "cannot read %s: %s", path, strerror(store->cause));
    return md_fail(err, MD_BAD_INPUT, "%s is damaged, cut short or not a file of this kind", path);
}

static int descriptor(Store *store)
{
    void *handle = NULL;
    return store_note(store, H5Fget_vfd_handle(store->file, H5P_DEFAULT, &handle)) < 0 ? -1 : *(int *)handle;
}

void store_reserve(Store *store, int64_t bytes)
{
    haddr_t end = 0;
    if (store->failed || store_note(store, H5Fget_eoa(store->file, &end)) < 0)
        return;
    do
        errno = posix_fallocate(descriptor(store), (off_t)end, bytes);
    while (errno == EINTR);
    const bool unsupported = errno == EOPNOTSUPP || errno == EINVAL;
    store_note(store, errno == 0 || unsupported ? 0 : -1);
}

void store_flush(Store *store)
{
    if (!store->failed)
        store_note(store, H5Fflush(store->file, H5F_SCOPE_LOCAL));
}

void store_sync(Store *store)
{
    if (!store->failed)
        store_note(store, fsync(descriptor(store)));
}
