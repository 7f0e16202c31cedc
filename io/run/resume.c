#include "io/run/resume.h"

#include <stdlib.h>

#include "io/store/file_names.h"
#include "io/text/reader.h"

/* The same on all ranks. */
typedef struct {
    bool succeeded;
    int64_t damaged; /* How many ranks found it so. */
    MdError why;     /* Each attempt adds to it. */
} Attempt;

/* A failure to read need not end the run, so the ranks talk as a copy of the ranks, which may fail in its place. */
static bool attempt_to_read(const char *path, const MdModel *model, Checkpoint *checkpoint, Attempt *attempt,
                            MdError *err)
{
    MdComm *comm = model->system.comm;
    if (!md_comm_agree(comm, err))
        return false;
    MdComm copy = comm ? *comm : (MdComm){0}, *readers = comm ? &copy : NULL;
    MdError why = {0};
    bool damaged = false;
    checkpoint_free(checkpoint);
    checkpoint_read(path, model->units, readers, checkpoint, &damaged, &why);
    attempt->succeeded = md_comm_settle(readers, &why);
    attempt->damaged = damaged;
    if (!attempt->succeeded)
        md_fail(&attempt->why, why.kind, "%s", why.text);
    return md_comm_add(comm, &attempt->damaged, 1, err);
}

static bool read_from_folder(const Outputs *outputs, bool has_previous, Checkpoint *checkpoint, ResumeSource *source,
                             MdError *warnings, MdError *err)
{
    const MdModel *model = &outputs->input->model;
    const char *previous = outputs->folder.path[FILE_PREVIOUS_CHECKPOINT];
    Attempt attempt = {0};
    *source = RESUME_LATEST;
    if (!attempt_to_read(outputs->folder.path[FILE_CHECKPOINT], model, checkpoint, &attempt, err))
        return false;
    if (attempt.succeeded)
        return true;

    *source = RESUME_PREVIOUS;
    if (attempt.damaged && has_previous && !attempt_to_read(previous, model, checkpoint, &attempt, err))
        return false;
    if (attempt.succeeded) {
        md_fail(warnings, MD_BAD_INPUT, "%s; falling back on %s, at step %lld", attempt.why.text, previous,
                (long long)checkpoint->state.progress.step);
        return true;
    }
    md_fail(err, attempt.why.kind, "%s", attempt.why.text);
    if (attempt.damaged)
        md_fail(err, MD_BAD_INPUT, "name a sound copy with --restart=FILE, or begin again with --overwrite");
    return false;
}

static bool read_named(const Outputs *outputs, const char *path, Checkpoint *checkpoint, ResumeSource *source,
                       MdError *err)
{
    const MdModel *model = &outputs->input->model;
    bool damaged = false;
    *source = same_file(path, outputs->folder.path[FILE_CHECKPOINT]) ? RESUME_LATEST : RESUME_ELSEWHERE;
    return md_comm_broadcast(model->system.comm, 0, source, sizeof *source, err) &&
           checkpoint_read(path, model->units, model->system.comm, checkpoint, &damaged, err);
}

static bool count_fits(const MdModel *model, const Checkpoint *checkpoint, MdError *err)
{
    const long long count = md_particles_at(model, checkpoint->state.progress.step);
    return checkpoint->particle_count == count ||
           md_fail(err, MD_BAD_INPUT, "the checkpoint has %lld particles and the input has %lld",
                   (long long)checkpoint->particle_count, count);
}

static bool input_fits(const Outputs *outputs, const Checkpoint *checkpoint, MdError *err)
{
    const MdModel *model = &outputs->input->model;
    const MdProgress *progress = &checkpoint->state.progress;
    if (!input_may_continue(outputs->input, checkpoint->input_text, (int)progress->stage, err))
        return false;
    /* With emitters the count also rests on the stage's length, which is checked first. */
    if (model->emission.count == 0 && !count_fits(model, checkpoint, err))
        return false;
    if (progress->stage >= model->stage_count)
        return md_fail(err, MD_BAD_INPUT, "the checkpoint is in stage %lld and `run` has only %d",
                       (long long)progress->stage + 1, model->stage_count);
    return fingerprint_matches(&outputs->snapshot.fingerprint, &checkpoint->fingerprint, err);
}

static bool stage_is_long_enough(const MdModel *model, const MdProgress *progress, MdError *err)
{
    const long long taken = progress->step - progress->stage_first_step, wanted = model->stages[progress->stage].steps;
    return taken <= wanted ||
           md_fail(err, MD_BAD_INPUT, "stage %lld has already taken %lld steps, but the input asks for only %lld",
                   (long long)progress->stage + 1, taken, wanted);
}

static bool stored_input_fits(const Outputs *outputs, int stage)
{
    const Folder *folder = &outputs->folder;
    if (!folder_has(folder, FILE_INPUT))
        return true;
    MdError unheard = {0};
    char *text = text_read_file(folder->path[FILE_INPUT], LONGEST_INPUT, &unheard);
    const bool fits = text && input_may_continue(outputs->input, text, stage, &unheard);
    free(text);
    return fits;
}

/* Rows and frames in the folder are about to be continued, so they must be this run's. Only a checkpoint can tell
 * what the files that its input names have held. */
static bool folder_fits(const Outputs *outputs, int stage, MdError *err)
{
    const Folder *folder = &outputs->folder;
    const MdModel *model = &outputs->input->model;
    Checkpoint own = {0};
    Attempt attempt = {0};
    const bool asked =
        attempt_to_read(folder->path[FILE_CHECKPOINT], model, &own, &attempt, err) &&
        (attempt.succeeded || attempt_to_read(folder->path[FILE_PREVIOUS_CHECKPOINT], model, &own, &attempt, err));
    const bool same_files =
        !attempt.succeeded || fingerprint_matches(&outputs->snapshot.fingerprint, &own.fingerprint, &attempt.why);
    checkpoint_free(&own);
    return asked && ((same_files && stored_input_fits(outputs, stage)) ||
                     md_fail(err, MD_BAD_INPUT, "%s holds the results of another run; choose another folder with -o",
                             folder->name));
}

bool resume_find(const Outputs *outputs, const char *path, Checkpoint *checkpoint, ResumeSource *source,
                 MdError *warnings, MdError *err)
{
    const Folder *folder = &outputs->folder;
    const MdModel *model = &outputs->input->model;
    *checkpoint = (Checkpoint){0};
    bool has_latest = false, has_previous = false;
    if (!folder_look_up(folder, FILE_CHECKPOINT, &has_latest, err) ||
        !folder_look_up(folder, FILE_PREVIOUS_CHECKPOINT, &has_previous, err))
        return false;
    if (!path && !has_latest && !has_previous) {
        *source = RESUME_NOTHING;
        return !folder_result(folder) ||
               md_fail(err, MD_BAD_INPUT, "%s holds results (%s) but no checkpoint; begin again with --overwrite",
                       folder->name, folder_result(folder));
    }

    if (!(path ? read_named(outputs, path, checkpoint, source, err)
               : read_from_folder(outputs, has_previous, checkpoint, source, warnings, err)))
        return false;
    if (!input_fits(outputs, checkpoint, err))
        return md_fail(err, MD_BAD_INPUT,
                       "a restart keeps the physics; to change it, give the checkpoint as `system.file` of a new run");
    const MdProgress *progress = &checkpoint->state.progress;
    return stage_is_long_enough(model, progress, err) && count_fits(model, checkpoint, err) &&
           (*source != RESUME_ELSEWHERE || folder_fits(outputs, (int)progress->stage, err));
}
