#include "io/sweep/sweep_folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/report/results.h"
#include "io/store/file_names.h"
#include "io/text/atomic_file.h"
#include "io/text/reader.h"

static const char LIST_NAME[] = "sweep.members";
enum { LONGEST_LIST = 1 << 30 };

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool spell_list(SweepFolder *folder, const Sweep *sweep, MdError *err)
{
    size_t size = 0;
    FILE *out = open_memstream(&folder->new_list, &size);
    for (int member = 0; out && member < sweep->member_count; member++) {
        sweep_name_member(sweep, member, out);
        fputc('\n', out);
    }
    return (out && fclose(out) == 0) || md_fail(err, MD_FAILURE, "out of host memory while listing the runs");
}

/* A restart may add members at the end, but each number must keep its values. */
static bool read_list(SweepFolder *folder, bool must_match, MdError *err)
{
    char *list = text_read_file(folder->list, LONGEST_LIST, err);
    const char *now = folder->new_list;
    bool fits = list != NULL;
    for (const char *was = list; fits && *was; folder->earlier_count++) {
        const int length = (int)strcspn(was, "\n"), new_length = (int)strcspn(now, "\n");
        if (must_match && (length != new_length || strncmp(was, now, (size_t)length) != 0))
            fits = md_fail(err, MD_BAD_INPUT,
                           "%s holds %.*s, where --sweep now gives %.*s; give the same --sweep options as before, "
                           "replace the results with --overwrite, or choose another folder with -o",
                           folder->folder.name, length < 300 ? length : 300, was,
                           *now && new_length < 300 ? new_length : 300, *now ? now : "none");
        was += length + (was[length] == '\n');
        now += new_length + (now[new_length] == '\n');
    }
    free(list);
    return fits;
}

bool sweep_folder_open(SweepFolder *folder, const Sweep *sweep, RunRequest *request, MdError *err)
{
    const char *name = sweep->folder;
    *folder = (SweepFolder){0};
    if (!folder_open(&folder->folder, name, &(Input){0}, NULL, err) || !spell_list(folder, sweep, err))
        return false;
    snprintf(folder->table, PATH_MAX, "%s/" SWEEP_FILE_NAME, name);
    snprintf(folder->list, PATH_MAX, "%s/%s", name, LIST_NAME);
    snprintf(folder->clearing, PATH_MAX, "%s/.clearing", name);
    if (request->restart && exists(folder->clearing))
        *request = (RunRequest){.folder = name, .overwrite = true};

    const bool has_list = exists(folder->list);
    if (!has_list && (folder_has(&folder->folder, FILE_CHECKPOINT) || folder_has(&folder->folder, FILE_THERMO)))
        return md_fail(err, MD_BAD_INPUT, "%s holds the results of a single run; choose another folder with -o", name);
    if (has_list && !request->restart && !request->overwrite)
        return md_fail(err, MD_BAD_INPUT,
                       "%s holds the results of a sweep; continue with --restart, replace them with --overwrite, or "
                       "choose another folder with -o",
                       name);
    if (!has_list && !request->overwrite && exists(folder->table))
        return md_fail(err, MD_BAD_INPUT,
                       "%s is there without %s; replace it with --overwrite, or choose another folder with -o",
                       folder->table, LIST_NAME);
    return !has_list || read_list(folder, request->restart, err);
}

void sweep_folder_close(SweepFolder *folder)
{
    folder_close(&folder->folder);
    free(folder->new_list);
}

/* Other files stay, and with them the folder. */
static bool clear_member(const char *name, MdError *err)
{
    Results results;
    results_open(&results, name, &(MdError){0}, &(MdError){0});
    const char *final = setting_text(setting_member(results.input, "output"), "final");
    const Input earlier = {.output.final = final && !strchr(final, '/') ? (char *) final : NULL};
    Folder folder;
    const bool cleared = folder_open(&folder, name, &earlier, NULL, err) && folder_remove(&folder, FILE_FINAL, err) &&
                         folder_remove_results(&folder, err);
    if (cleared)
        folder_remove_if_empty(&folder);
    folder_close(&folder);
    results_close(&results);
    return cleared;
}

/* All at once, or a restart would take up the earlier results of members that had not begun. */
static bool clear(const SweepFolder *folder, const Sweep *sweep, MdError *err)
{
    bool cleared = atomic_file_write_text(folder->clearing, "", err) && remove_path(folder->table, err);
    for (int member = 0; cleared && (member < sweep->member_count || member < folder->earlier_count); member++) {
        char name[PATH_MAX];
        sweep_member_folder(sweep, member, name);
        cleared = !exists(name) || clear_member(name, err);
    }
    return cleared;
}

bool sweep_folder_claim(SweepFolder *folder, const Sweep *sweep, bool overwrite, MdError *err)
{
    return folder_claim(&folder->folder, err) && (!overwrite || clear(folder, sweep, err)) &&
           atomic_file_write_text(folder->list, folder->new_list, err) && remove_path(folder->clearing, err);
}

bool sweep_folder_spares(const Sweep *sweep, const Input *input, MdError *err)
{
    char top[PATH_MAX], file[PATH_MAX];
    if (!realpath(sweep->folder, top))
        return true;
    const size_t length = strlen(top);
    for (int k = 0; k < input->file_count; k++) {
        if (!realpath(input->files[k], file) || strncmp(file, top, length) != 0 || file[length] != '/')
            continue;
        const char *below = file + length + 1;
        if (below[strspn(below, "0123456789")] == '/')
            return md_fail(err, MD_BAD_INPUT, "this sweep reads %s and may replace it; choose another folder with -o",
                           input->files[k]);
    }
    return true;
}

bool sweep_folder_admits_run(const char *name, MdError *err)
{
    char list[PATH_MAX];
    snprintf(list, sizeof list, "%s/%s", name, LIST_NAME);
    return !exists(list) ||
           md_fail(err, MD_BAD_INPUT, "%s holds a sweep; give its --sweep options, or choose another folder with -o",
                   name);
}
