/* flock ends with its process, but some clusters' file systems lack it. There the holder makes a lease: a file that it
 * touches every second. Others watch whether it changes, which works across machines and compares no clocks. */
#include "io/output/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LEASE_SECONDS = 30 };

static void *renew_lease(void *argument)
{
    Lock *lock = argument;
    struct timespec next;
    do {
        futimens(lock->lease, NULL);
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec++;
    } while (sem_timedwait(&lock->released, &next) != 0);
    return NULL;
}

/* -1 if there is no lease. Opening the file gets past a network file system's cache. */
static time_t latest_renewal(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    struct stat status;
    const time_t renewal = fstat(file, &status) == 0 ? status.st_mtime : -1;
    close(file);
    return renewal;
}

static bool has_lapsed(const char *path)
{
    const time_t first = latest_renewal(path);
    bool is_silent = first >= 0;
    for (int waited = 0; is_silent && waited < LEASE_SECONDS; waited++) {
        sleep(1);
        is_silent = latest_renewal(path) == first;
    }
    return is_silent;
}

static bool take_lease(Lock *lock, const char *folder)
{
    snprintf(lock->lease_path, PATH_MAX, "%s/.lease", folder);
    if (has_lapsed(lock->lease_path))
        unlink(lock->lease_path);
    if ((lock->lease = open(lock->lease_path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666)) < 0)
        return false;
    sem_init(&lock->released, 0, 0);
    const int failure = pthread_create(&lock->renewer, NULL, renew_lease, lock);
    if (failure) {
        close(lock->lease);
        unlink(lock->lease_path);
        errno = failure;
    }
    return lock->has_lease = !failure;
}

static const char *lock_path(const char *folder, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/.lock", folder);
    return path;
}

bool lock_take(Lock *lock, const char *folder, bool creates)
{
    lock->file =
        open(lock_path(folder, (char[PATH_MAX]){0}), O_RDWR | O_CLOEXEC | (creates ? O_CREAT | O_EXCL : 0), 0666);
    if (!(lock->is_open = lock->file >= 0))
        return false;
    if (flock(lock->file, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return take_lease(lock, folder);
    errno = EEXIST;
    return false;
}

void lock_release(Lock *lock)
{
    if (lock->has_lease) {
        sem_post(&lock->released);
        pthread_join(lock->renewer, NULL);
        sem_destroy(&lock->released);
        close(lock->lease);
        unlink(lock->lease_path);
    }
    if (lock->is_open)
        close(lock->file);
    *lock = (Lock){0};
}

void lock_remove(Lock *lock, const char *folder)
{
    unlink(lock_path(folder, (char[PATH_MAX]){0}));
    lock_release(lock);
}
