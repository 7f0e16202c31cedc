/* The folder that holds the members' folders: its lock, its list of members, and what may be replaced in it. It belongs
 * to the root rank. */
#ifndef IO_SWEEP_SWEEP_FOLDER_H
#define IO_SWEEP_SWEEP_FOLDER_H

#include "io/run/run.h"
#include "io/sweep/sweep.h"

typedef struct {
    Folder folder; /* For its lock. */
    char table[PATH_MAX], list[PATH_MAX];
    char clearing[PATH_MAX]; /* A file that stands while earlier results are being removed. */
    char *new_list;
    int earlier_count; /* The members on the list that was found. */
} SweepFolder;

/* Writes nothing. Refuses a folder that is in use, or that holds results which `request` neither continues nor
 * replaces. A restart of an --overwrite that was cut short turns into one. Needs sweep_folder_close either way. */
bool sweep_folder_open(SweepFolder *folder, const Sweep *sweep, RunRequest *request, MdError *err);
void sweep_folder_close(SweepFolder *folder);

/* Makes and locks the folder, removes all members' results if `overwrite`, and writes the list. */
bool sweep_folder_claim(SweepFolder *folder, const Sweep *sweep, bool overwrite, MdError *err);

/* Refuses an input that reads a file from the folder of any member, which may replace it. */
bool sweep_folder_spares(const Sweep *sweep, const Input *input, MdError *err);

/* Refuses a sweep's folder to a single run. */
bool sweep_folder_admits_run(const char *name, MdError *err);

#endif
