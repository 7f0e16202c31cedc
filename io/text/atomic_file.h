/* Writes a file so that it appears whole or not at all: aside, then synced, then renamed into place. */
#ifndef IO_TEXT_ATOMIC_FILE_H
#define IO_TEXT_ATOMIC_FILE_H

#include <stdio.h>

#include "md/comm.h"

typedef struct {
    FILE *stream;     /* Write to it unchecked: a failed write, as on a full disk, shows in atomic_file_commit. */
    const char *path; /* Not owned. */
    char *aside;
} AtomicFile;

/* After a successful open, call one of the next two. Both release everything, and leave no file aside. */
bool atomic_file_open(AtomicFile *file, const char *path, MdError *err);
bool atomic_file_commit(AtomicFile *file, MdError *err);
void atomic_file_abandon(AtomicFile *file);

bool atomic_file_write_text(const char *path, const char *text, MdError *err);

/* Opens the root rank's file. What the other ranks write to theirs is dropped. */
bool atomic_file_open_at_root(AtomicFile *file, const MdComm *comm, const char *path, MdError *err);

/* For a file that another library wrote and closed: syncs `aside`, renames it to `path` and syncs their folder. */
bool atomic_file_replace(const char *aside, const char *path, MdError *err);

#endif
