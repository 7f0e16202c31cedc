/* Keeps a second process out of a folder, in such a way that a killed one blocks nobody. */
#ifndef IO_OUTPUT_LOCK_H
#define IO_OUTPUT_LOCK_H

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* Start from zero. It must not move while it is held. */
typedef struct {
    bool is_open, has_lease;
    int file, lease; /* Descriptors. */
    char lease_path[PATH_MAX];
    pthread_t renewer;
    sem_t released;
} Lock;

/* Makes the folder's lock file if `creates`, and otherwise opens it. After a failure errno is EEXIST if another process
 * holds the lock or has made the file, and ENOENT if there is none. Needs lock_release either way. */
bool lock_take(Lock *lock, const char *folder, bool creates);
void lock_release(Lock *lock);
void lock_remove(Lock *lock, const char *folder); /* Also removes its file. */

#endif
