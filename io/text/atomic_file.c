#include "io/text/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, int cause, MdError *err)
{
    const bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return md_fail(err, MD_FAILURE, "cannot write %s: %s%s", path, strerror(cause),
                   is_full ? "; make room, or write to another disk" : "");
}

/* Returns 0 or an errno. Some file systems cannot sync, which is no fault of the file. */
static int sync_path(const char *path)
{
    const int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return errno;
    const int cause = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return cause;
}

bool atomic_file_replace(const char *aside, const char *path, MdError *err)
{
    const int cause = sync_path(aside);
    if (cause != 0)
        return cannot_write(path, cause, err);
    if (rename(aside, path) != 0)
        return cannot_write(path, errno, err);
    /* The file is in place either way; this only hastens its name to the disk. */
    char *copy = strdup(path);
    if (copy)
        sync_path(dirname(copy));
    free(copy);
    return true;
}

bool atomic_file_open(AtomicFile *file, const char *path, MdError *err)
{
    struct stat status;
    *file = (AtomicFile){0};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return md_fail(err, MD_BAD_INPUT, "%s is not a plain file, and writing would replace it; name another", path);
    /* A fixed name, so that what a killed run left is replaced by the next. */
    const size_t size = strlen(path) + sizeof ".partial";
    *file = (AtomicFile){.path = path, .aside = malloc(size)};
    if (!file->aside)
        return cannot_write(path, ENOMEM, err);
    snprintf(file->aside, size, "%s.partial", path);
    file->stream = fopen(file->aside, "wb");
    if (file->stream)
        return true;
    cannot_write(path, errno, err);
    free(file->aside);
    file->aside = NULL;
    return false;
}

bool atomic_file_open_at_root(AtomicFile *file, const MdComm *comm, const char *path, MdError *err)
{
    if (md_comm_is_root(comm))
        return atomic_file_open(file, path, err);
    *file = (AtomicFile){.path = path, .stream = fopen("/dev/null", "wb")};
    return file->stream || cannot_write(path, errno, err);
}

bool atomic_file_commit(AtomicFile *file, MdError *err)
{
    int cause = 0;
    if (fflush(file->stream) != 0 || ferror(file->stream))
        cause = errno != 0 ? errno : EIO;
    if (fclose(file->stream) != 0 && cause == 0)
        cause = errno;
    file->stream = NULL;
    const bool done = cause == 0 ? !file->aside || atomic_file_replace(file->aside, file->path, err)
                                 : cannot_write(file->path, cause, err);
    atomic_file_abandon(file);
    return done;
}

void atomic_file_abandon(AtomicFile *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->aside)
        unlink(file->aside);
    free(file->aside);
    *file = (AtomicFile){0};
}

bool atomic_file_write_text(const char *path, const char *text, MdError *err)
{
    AtomicFile file;
    if (!atomic_file_open(&file, path, err))
        return false;
    fputs(text, file.stream);
    return atomic_file_commit(&file, err);
}
