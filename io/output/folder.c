#include "io/output/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/store/file_names.h"

static const char *const NAMES[FILE_FINAL] = {
    [FILE_PREVIOUS_CHECKPOINT] = "checkpoint.previous.h5",
    [FILE_CHECKPOINT] = CHECKPOINT_FILE_NAME,
    [FILE_DAMAGED_CHECKPOINT] = "checkpoint.damaged.h5",
    [FILE_JOURNAL] = (TRAJECTORY_FILE_NAME JOURNAL_ENDING),
    [FILE_THERMO] = THERMO_FILE_NAME,
    [FILE_FLUX] = FLUX_FILE_NAME,
    [FILE_HEAT_FLUX] = HEAT_FLUX_FILE_NAME,
    [FILE_PROFILE] = PROFILE_FILE_NAME,
    [FILE_TRAJECTORY] = TRAJECTORY_FILE_NAME,
    [FILE_TOPOLOGY] = "topology.psf",
    [FILE_SUMMARY] = SUMMARY_FILE_NAME,
    [FILE_INPUT] = INPUT_FILE_NAME,
};

/* Leaves room for a file's name and the endings of its temporary copies. */
enum { LONGEST_FOLDER = PATH_MAX - 2 * NAME_MAX };

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool is_read(const char *path, const Input *input, const char *also_read)
{
    for (int k = 0; k < input->file_count; k++)
        if (same_file(path, input->files[k]))
            return true;
    return also_read && same_file(path, also_read);
}

static bool name_files(Folder *folder, const Input *input, const char *also_read, MdError *err)
{
    const char *final = input->output.final;
    for (FolderFile file = 0; file < FILE_COUNT; file++) {
        const char *name = file == FILE_FINAL ? final : NAMES[file];
        if (!name)
            continue;
        if (final && file != FILE_FINAL && strcmp(final, name) == 0)
            return md_fail(err, MD_BAD_INPUT, "`output.final`: the name \"%s\" is taken by another output", name);
        char *path = folder->path[file];
        snprintf(path, PATH_MAX, "%s/%s", folder->name, name);
        if (!is_read(path, input, also_read))
            continue;
        if (file != FILE_INPUT)
            return md_fail(err, MD_BAD_INPUT, "this run reads %s and would replace it; choose another folder with -o",
                           path);
        *path = '\0';
    }
    return true;
}

/* For the cause in errno. */
static bool refuse(const Folder *folder, MdError *err)
{
    if (errno == EEXIST)
        return md_fail(err, MD_BAD_INPUT,
                       "%s is in use by another mdrun; wait for it, or choose another folder with -o", folder->name);
    const bool full = errno == ENOSPC || errno == EDQUOT;
    return md_fail(err, full ? MD_FAILURE : MD_BAD_INPUT, "cannot write in %s: %s; choose another folder with -o",
                   folder->name, strerror(errno));
}

bool folder_open(Folder *folder, const char *name, const Input *input, const char *also_read, MdError *err)
{
    *folder = (Folder){.name = name, .comm = input->model.system.comm};
    if (strlen(name) > LONGEST_FOLDER)
        return md_fail(err, MD_BAD_INPUT, "the output folder's path is longer than %d bytes", LONGEST_FOLDER);
    if (!name_files(folder, input, also_read, err))
        return false;
    return !md_comm_is_root(folder->comm) || lock_take(&folder->lock, name, false) || errno == ENOENT ||
           refuse(folder, err);
}

void folder_close(Folder *folder)
{
    lock_release(&folder->lock);
}

bool folder_has(const Folder *folder, FolderFile file)
{
    return md_comm_is_root(folder->comm) && access(folder->path[file], F_OK) == 0;
}

bool folder_look_up(const Folder *folder, FolderFile file, bool *found, MdError *err)
{
    *found = folder_has(folder, file);
    return md_comm_broadcast(folder->comm, 0, found, sizeof *found, err);
}

const char *folder_result(const Folder *folder)
{
    for (FolderFile file = FILE_COUNT; file-- > 0;)
        if (folder_has(folder, file))
            return folder->path[file];
    return NULL;
}

bool folder_is_unused(const Folder *folder, MdError *err)
{
    const char *result = folder_result(folder);
    return !result || md_fail(err, MD_BAD_INPUT,
                              "%s holds results (%s); continue with --restart, replace them with --overwrite, or "
                              "choose another folder with -o",
                              folder->name, result);
}

static bool make_folders(const char *name)
{
    char prefix[PATH_MAX];
    for (size_t length = 1; length <= strlen(name); length++) {
        if (name[length] != '/' && name[length] != '\0')
            continue;
        snprintf(prefix, sizeof prefix, "%.*s", (int)length, name);
        if (access(prefix, F_OK) != 0 && mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return false;
    }
    return access(name, W_OK | X_OK) == 0;
}

/* A lock file that has appeared since folder_open is another run's, and what was seen then no longer holds. */
bool folder_claim(Folder *folder, MdError *err)
{
    return !md_comm_is_root(folder->comm) ||
           (make_folders(folder->name) && (folder->lock.is_open || lock_take(&folder->lock, folder->name, true))) ||
           refuse(folder, err);
}

bool remove_path(const char *path, MdError *err)
{
    return unlink(path) == 0 || errno == ENOENT ||
           md_fail(err, MD_FAILURE, "cannot remove %s: %s", path, strerror(errno));
}

bool folder_remove(const Folder *folder, FolderFile file, MdError *err)
{
    return !md_comm_is_root(folder->comm) || remove_path(folder->path[file], err);
}

bool folder_remove_results(const Folder *folder, MdError *err)
{
    for (FolderFile file = 0; file < FILE_COUNT; file++)
        if (!folder_remove(folder, file, err))
            return false;
    return true;
}

void folder_remove_if_empty(Folder *folder)
{
    lock_remove(&folder->lock, folder->name);
    rmdir(folder->name);
}

bool folder_rename(const Folder *folder, FolderFile from, FolderFile to, MdError *err)
{
    return !md_comm_is_root(folder->comm) || rename(folder->path[from], folder->path[to]) == 0 || errno == ENOENT ||
           md_fail(err, MD_FAILURE, "cannot rename %s: %s", folder->path[from], strerror(errno));
}

static bool put_aside(const Folder *folder, FolderFile file, bool stays, const char *why, MdError *warnings,
                      MdError *err)
{
    if (!md_comm_is_root(folder->comm))
        return true;
    const char *path = folder->path[file], *extension = strrchr(path, '.');
    char aside[PATH_MAX];
    int number = 1;
    do
        snprintf(aside, sizeof aside, "%.*s.%d%s", (int)(extension - path), path, number++, extension);
    while (access(aside, F_OK) == 0);
    if (!(stays && link(path, aside) == 0) && rename(path, aside) != 0)
        return errno == ENOENT || md_fail(err, MD_FAILURE, "cannot rename %s: %s", path, strerror(errno));
    md_fail(warnings, MD_BAD_INPUT, "%s %s; it is kept as %s", path, why, aside);
    return true;
}

bool folder_set_aside(const Folder *folder, FolderFile file, const char *why, MdError *warnings, MdError *err)
{
    return put_aside(folder, file, false, why, warnings, err);
}

bool folder_keep_copy(const Folder *folder, FolderFile file, const char *why, MdError *warnings, MdError *err)
{
    return put_aside(folder, file, true, why, warnings, err);
}
