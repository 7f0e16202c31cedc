/* The output folder: its file names, its lock, and what may be replaced in it.
 *
 * It belongs to the root rank. The other ranks know its paths, but find no file in it and change
 * nothing. */
#ifndef IO_OUTPUT_FOLDER_H
#define IO_OUTPUT_FOLDER_H

#include <limits.h>

#include "io/input/input.h"
#include "io/output/lock.h"

/* Checkpoints come first: once they are gone, nothing can restart into a half-cleared folder. */
typedef enum {
    FILE_PREVIOUS_CHECKPOINT,
    FILE_CHECKPOINT,
    FILE_DAMAGED_CHECKPOINT,
    FILE_JOURNAL,
    FILE_THERMO,
    FILE_FLUX,
    FILE_HEAT_FLUX,
    FILE_PROFILE,
    FILE_TRAJECTORY,
    FILE_TOPOLOGY,
    FILE_SUMMARY,
    FILE_INPUT,
    FILE_FINAL,
    FILE_COUNT
} FolderFile;

typedef struct {
    const char *name;                /* Not owned. */
    char path[FILE_COUNT][PATH_MAX]; /* "" for a file that this run neither writes nor removes. */
    Lock lock;
    MdComm *comm;
} Folder;

/* Writes nothing. Refuses a folder that is in use, or where an output would replace a file that the run reads: one of
 * the input's, or `also_read`, which may be NULL. Needs folder_close either way. */
bool folder_open(Folder *folder, const char *name, const Input *input, const char *also_read, MdError *err);
void folder_close(Folder *folder);

bool folder_has(const Folder *folder, FolderFile file);

/* Tells all ranks what the root rank finds. */
bool folder_look_up(const Folder *folder, FolderFile file, bool *found, MdError *err);

/* The path of some earlier result, or NULL. */
const char *folder_result(const Folder *folder);

/* Fails if there is one. */
bool folder_is_unused(const Folder *folder, MdError *err);

/* Makes the folder if need be, and locks it until folder_close or the end of the process. */
bool folder_claim(Folder *folder, MdError *err);

bool folder_remove(const Folder *folder, FolderFile file, MdError *err);
bool folder_remove_results(const Folder *folder, MdError *err);
void folder_remove_if_empty(Folder *folder);
bool folder_rename(const Folder *folder, FolderFile from, FolderFile to, MdError *err);

/* Renames trajectory.h5md, say, to the first free one of trajectory.1.h5md, trajectory.2.h5md, ... */
bool folder_set_aside(const Folder *folder, FolderFile file, const char *why, MdError *warnings, MdError *err);

/* The same, but the file also keeps its name where the file system has hard links, for the caller to replace it. */
bool folder_keep_copy(const Folder *folder, FolderFile file, const char *why, MdError *warnings, MdError *err);

bool same_file(const char *a, const char *b);

/* A file that is not there is no failure. */
bool remove_path(const char *path, MdError *err);

#endif
