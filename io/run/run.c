#include "io/run/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/output/clock.h"
#include "io/run/communication.h"
#include "io/run/rerun.h"
#include "io/run/schedule.h"
#include "md/model/memory.h"

static const double SECONDS_BETWEEN_CHECKPOINTS = 15 * 60;

/* A short call says little about the pace, so the next may be only this many times longer. */
static const double MOST_GROWTH = 16;

static MdComm *comm_of(const Run *run)
{
    return run->input->model.system.comm;
}

static Schedule row_schedule(const Run *run, TableId table)
{
    return (Schedule){.every = table_kind(table)->every(run->input), .at_minima = table == TABLE_THERMO};
}

static Schedule sample_schedule(const Run *run)
{
    return (Schedule){.every = run->input->output.profile_sample};
}

static Schedule frame_schedule(const Run *run)
{
    const TrajectorySettings *settings = &run->input->output.trajectory;
    return (Schedule){.every = settings->every, .log_spacing = settings->log_spacing};
}

static Schedule checkpoint_schedule(const Run *run)
{
    return (Schedule){.every = run->input->output.checkpoint_every};
}

static int64_t current_step(const Run *run)
{
    return md_progress(run->simulation)->step;
}

/* Or the frames of a rerun. */
static double steps_done(const Run *run)
{
    return (double)(run->rerun ? run->rerun->next_frame : current_step(run));
}

/* Stages of no steps may have followed it. */
static bool minimisation_ends_here(const Run *run)
{
    const int64_t present = md_progress(run->simulation)->stage;
    for (int64_t k = 0; k <= present; k++)
        if (run->input->model.stages[k].minimizer.enabled &&
            (k == present ? md_stage_finished(run->simulation) : run->records[k + 1].first_step == current_step(run)))
            return true;
    return false;
}

static bool is_due(const Run *run, Schedule schedule)
{
    return schedule.every > 0 && (schedule_due(schedule, current_step(run)) || md_finished(run->simulation) ||
                                  (schedule.at_minima && minimisation_ends_here(run)));
}

/* A row or frame at this step that is not due was the last of a run that has since been extended. */
static int64_t last_step_to_keep(const Run *run, Schedule schedule)
{
    return current_step(run) - !is_due(run, schedule);
}

static bool create_simulation(Run *run, MdError *warnings, MdError *err)
{
    const MdModel *model = &run->input->model;
    Checkpoint checkpoint = {0};
    if (!run->request.restart ||
        resume_find(&run->outputs, run->request.checkpoint, &checkpoint, &run->source, warnings, err)) {
        const bool resumes = checkpoint.records != NULL;
        if (resumes)
            memcpy(run->records, checkpoint.records, (checkpoint.state.progress.stage + 1) * sizeof *run->records);
        profile_restore(&run->outputs.profile, &checkpoint.state);
        run->outputs.snapshot.first_images = checkpoint.first_images;
        run->simulation = md_create(model, run->device, resumes ? &checkpoint.state : NULL, err);
    }
    checkpoint_free(&checkpoint);
    return run->simulation != NULL;
}

bool run_open(Run *run, const Input *input, const MdDevice *device, RunRequest request, MdError *warnings, MdError *err)
{
    *run = (Run){.request = request, .input = input, .device = device, .most_steps = 1};
    if (!md_plan(&input->model, device, &run->plan, err) ||
        !outputs_open(&run->outputs, input, &run->plan, request.folder, request.rerun, err))
        return false;
    if (!request.overwrite && !request.restart && !folder_is_unused(&run->outputs.folder, err))
        return false;
    if (request.rerun && !((run->rerun = md_allocate(1, sizeof(Rerun), "a rerun", err)) &&
                           rerun_open(run->rerun, request.rerun, &input->model, err)))
        return false;
    run->records = md_allocate(input->model.stage_count, sizeof(StageRecord), "the stages", err);
    return run->records && create_simulation(run, warnings, err);
}

/* Books the time since the latest lap to the current stage. */
static void take_lap(Run *run)
{
    const MdProgress *progress = md_progress(run->simulation);
    const MdUsage usage = md_usage(run->simulation);
    const double now = clock_seconds();
    StageRecord *record = &run->records[progress->stage];
    record->first_step = progress->stage_first_step;
    record->steps = run->rerun ? run->rerun->next_frame : progress->step - progress->stage_first_step;
    record->converged = progress->converged;
    record->loop_seconds += now - run->lap_clock;
    record->list_seconds += usage.list_seconds - run->lap_usage.list_seconds;
    record->step_seconds += usage.step_seconds - run->lap_usage.step_seconds;
    record->gpu_bytes = fmax(record->gpu_bytes, usage.gpu_bytes);
    run->lap_clock = now;
    run->lap_usage = usage;
}

static bool book_largest_gpu_use(Run *run, MdError *err)
{
    double *bytes = &run->records[md_progress(run->simulation)->stage].gpu_bytes;
    return md_comm_combine(comm_of(run), MD_GREATEST, bytes, 1, err);
}

static bool save(Run *run, int what, MdError *err)
{
    if (what == 0)
        return true;
    if ((what & SAVE_CHECKPOINT && !book_largest_gpu_use(run, err)) ||
        !outputs_take_snapshot(&run->outputs, run->simulation, what, err) ||
        !outputs_save_snapshot(&run->outputs, run->records, err))
        return false;
    if (what & SAVE_CHECKPOINT) {
        run->has_unsaved_steps = false;
        run->checkpoint_clock = clock_seconds();
    }
    return true;
}

/* Measuring also proves the state sound, so it comes before any checkpoint. */
static bool measure(Run *run, RunNews *news, MdError *err)
{
    const MdProgress *progress = md_progress(run->simulation);
    if (!md_measure(run->simulation, &news->thermo, err))
        return false;
    run->records[progress->stage].largest_force = news->thermo.largest_force;
    run->records[progress->stage].converged = progress->converged;
    return true;
}

static bool write_what_is_due(Run *run, bool checkpoint, RunNews *news, MdError *err)
{
    const MdStage *stage = &run->input->model.stages[md_progress(run->simulation)->stage];
    bool row[TABLE_COUNT], measures = checkpoint || (news->ended_stage && stage->minimizer.enabled);
    for (TableId k = 0; k < TABLE_COUNT; k++) {
        row[k] = is_due(run, row_schedule(run, k)) && run->outputs.tables[k].last_step != current_step(run);
        measures |= row[k];
    }
    news->wrote_row = row[TABLE_THERMO];
    if (schedule_due(sample_schedule(run), current_step(run)) &&
        run->outputs.profile.last_sample != current_step(run) &&
        !outputs_sample_profile(&run->outputs, run->simulation, current_step(run), err))
        return false;
    if (measures && !measure(run, news, err))
        return false;
    for (TableId k = 0; k < TABLE_COUNT; k++)
        if (row[k] && !outputs_measure_row(&run->outputs, k, run->simulation, &news->thermo, err))
            return false;
    const bool frame = is_due(run, frame_schedule(run)) && run->outputs.last_frame_step != current_step(run);
    return save(run, (frame ? SAVE_FRAME : 0) | (checkpoint ? SAVE_CHECKPOINT : 0), err);
}

/* A checkpoint is the first file, so whatever else a killed run leaves can be restarted. */
static bool save_first_checkpoint(Run *run, MdError *err)
{
    if (run->source == RESUME_LATEST || run->source == RESUME_PREVIOUS)
        run->outputs.safe_step = current_step(run);
    if (run->source == RESUME_LATEST)
        return true;
    /* Left in place, the damaged one would push the good one out. */
    if (run->source == RESUME_PREVIOUS &&
        !folder_rename(&run->outputs.folder, FILE_CHECKPOINT, FILE_DAMAGED_CHECKPOINT, err))
        return false;
    return save(run, SAVE_CHECKPOINT, err) && worker_wait(&run->outputs.worker, err);
}

static bool begin_stages(Run *run, RunNews *news, MdError *warnings, MdError *err)
{
    Outputs *outputs = &run->outputs;
    if (!outputs_mark_start(outputs, run->simulation, err) || !save_first_checkpoint(run, err))
        return false;
    if (!md_finished(run->simulation) &&
        !(folder_remove(&outputs->folder, FILE_SUMMARY, err) && folder_remove(&outputs->folder, FILE_FINAL, err)))
        return false;
    int64_t last_row[TABLE_COUNT];
    for (TableId k = 0; k < TABLE_COUNT; k++)
        last_row[k] = last_step_to_keep(run, row_schedule(run, k));
    last_row[TABLE_PROFILE] = current_step(run) - 1; /* A kill may have come between two of its rows. */
    /* The checkpoint must learn of a new profile, even if no step follows. */
    run->has_unsaved_steps |= run->source == RESUME_LATEST && profile_is_new(&outputs->profile);
    return outputs_begin(outputs, md_progress(run->simulation)->stage, last_row,
                         last_step_to_keep(run, frame_schedule(run)), warnings, err) &&
           write_what_is_due(run, false, news, err) && worker_wait(&outputs->worker, err);
}

static bool begin_rerun(Run *run, MdError *warnings, MdError *err)
{
    int64_t last_row[TABLE_COUNT];
    for (TableId k = 0; k < TABLE_COUNT; k++)
        last_row[k] = -1;
    return outputs_begin(&run->outputs, 0, last_row, -1, warnings, err);
}

bool run_begin(Run *run, RunNews *news, MdError *warnings, MdError *err)
{
    Folder *folder = &run->outputs.folder;
    *news = (RunNews){0};
    if (!measure(run, news, err) || !folder_claim(folder, err) ||
        (run->request.overwrite && !folder_remove_results(folder, err)))
        return false;
    run->records[0].gpu_bytes = fmax(run->records[0].gpu_bytes, md_usage(run->simulation).gpu_bytes);
    const bool begun = run->rerun ? begin_rerun(run, warnings, err) : begin_stages(run, news, warnings, err);
    run->lap_clock = run->checkpoint_clock = clock_seconds();
    run->lap_usage = run->start_usage = md_usage(run->simulation);
    run->start_steps = steps_done(run);
    return begun && md_comm_agree(comm_of(run), err);
}

bool run_is_finished(const Run *run)
{
    return run->rerun ? run->rerun->next_frame == run->rerun->reader.frame_count : md_finished(run->simulation);
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* To the next frame or checkpoint, or the end of the stage that runs next. */
static int64_t steps_to_next_stop(const Run *run)
{
    const MdProgress *progress = md_progress(run->simulation);
    const MdStage *stage = &run->input->model.stages[progress->stage];
    const int64_t step = progress->step;
    const int64_t left_in_stage =
        md_stage_finished(run->simulation) ? stage[1].steps : stage->steps - (step - progress->stage_first_step);
    const int64_t next_output =
        least(schedule_next(frame_schedule(run), step), schedule_next(checkpoint_schedule(run), step));
    return least(left_in_stage, next_output - step);
}

static bool take_row(void *context, const MdRow *row, MdError *err)
{
    Run *run = context;
    if (row->kind == MD_THERMO_ROW && run->show_row)
        run->show_row(run->display, run, &row->thermo);
    return outputs_append_row(&run->outputs, row, err);
}

static bool take_steps(Run *run, double seconds, MdError *err)
{
    /* The caller hears of a new stage before any of its rows. */
    const int64_t most_steps = md_stage_finished(run->simulation) ? 1 : run->most_steps;
    const int64_t first = current_step(run), wanted = steps_to_next_stop(run), steps = least(wanted, most_steps);
    MdObserver observer = {.take = take_row, .context = run};
    for (TableId k = 0; k < TABLE_COUNT; k++)
        observer.every[k] = (k == TABLE_PROFILE ? sample_schedule(run) : row_schedule(run, k)).every;
    const double start = clock_seconds();
    if (!md_advance_observed(run->simulation, steps, steps == wanted, &observer, err))
        return false;
    const double taken = (double)(current_step(run) - first), fitting = taken * seconds / (clock_seconds() - start);
    if (taken > 0)
        run->most_steps = (int64_t)fmax(1, fmin(fitting, fmin(MOST_GROWTH * (double)run->most_steps, 1e15)));
    run->has_unsaved_steps = true;
    return true;
}

/* Each rank has a clock of its own: the slowest sets the pace, and any can call for a checkpoint. */
static bool agree_on_clock(Run *run, bool *checkpoint_is_due, MdError *err)
{
    int64_t votes[2] = {run->most_steps, run->lap_clock - run->checkpoint_clock < SECONDS_BETWEEN_CHECKPOINTS};
    if (!md_comm_least(comm_of(run), votes, 2, err))
        return false;
    run->most_steps = votes[0];
    *checkpoint_is_due = !votes[1];
    return true;
}

static bool advance_stages(Run *run, double seconds, RunNews *news, MdError *err)
{
    const int64_t first = current_step(run);
    news->began_stage = md_stage_finished(run->simulation);
    if (!worker_is_well(&run->outputs.worker, err) || !take_steps(run, seconds, err))
        return false;
    news->ended_stage = md_stage_finished(run->simulation);
    take_lap(run);
    const bool by_steps = current_step(run) > first && schedule_due(checkpoint_schedule(run), current_step(run));
    bool by_clock = false;
    return agree_on_clock(run, &by_clock, err) &&
           write_what_is_due(run, (by_steps || by_clock) && !md_finished(run->simulation), news, err);
}

bool run_advance(Run *run, double seconds, RunNews *news, MdError *err)
{
    *news = (RunNews){.wrote_row = run->rerun != NULL};
    if (!(run->rerun ? rerun_next_frame(run->rerun, run->simulation, &run->outputs, &news->thermo, err)
                     : advance_stages(run, seconds, news, err)))
        return false;
    take_lap(run);
    return true;
}

Summary run_summary(const Run *run)
{
    const MdProgress *progress = md_progress(run->simulation);
    const Ending ending = !run_is_finished(run) ? ENDING_STOPPED : run->rerun ? ENDING_RERUN : ENDING_FINISHED;
    return (Summary){.ending = ending,
                     .model = &run->input->model,
                     .device = run->device,
                     .plan = &run->plan,
                     .rebuilds = progress->rebuilds,
                     .stage_count = (int)progress->stage + 1,
                     .records = run->records,
                     .communication = run->communication};
}

bool run_end(Run *run, MdError *err)
{
    Outputs *outputs = &run->outputs;
    if (run->rerun && !run_is_finished(run))
        return md_fail(err, MD_FAILURE, "stopped after %lld frames; a rerun cannot be restarted",
                       (long long)run->rerun->next_frame);
    RunNews news;
    if (run->has_unsaved_steps && !(measure(run, &news, err) && save(run, SAVE_CHECKPOINT, err)))
        return false;
    const MdUsage usage = md_usage(run->simulation);
    if (!book_largest_gpu_use(run, err) ||
        !communication_between(comm_of(run), &run->start_usage, &usage, steps_done(run) - run->start_steps,
                               &run->communication, err))
        return false;
    const Summary summary = run_summary(run);
    return worker_wait(&outputs->worker, err) &&
           (!run_is_finished(run) || outputs_write_final(outputs, run->simulation, err)) &&
           (!md_comm_is_root(comm_of(run)) ||
            summary_write(outputs->folder.path[FILE_SUMMARY], &summary, &outputs->tables[TABLE_THERMO], err));
}

bool run_close(Run *run, MdError *err)
{
    const bool closed = outputs_close(&run->outputs, err);
    if (run->rerun)
        trajectory_reader_close(&run->rerun->reader);
    if (run->simulation)
        md_destroy(run->simulation);
    free(run->rerun);
    free(run->records);
    return closed;
}

void run_count_steps(const Run *run, double *done, double *total)
{
    *done = steps_done(run);
    if (run->rerun) {
        *total = (double)run->rerun->reader.frame_count;
        return;
    }
    const MdModel *model = &run->input->model;
    const MdProgress *progress = md_progress(run->simulation);
    const bool stage_finished = md_stage_finished(run->simulation);
    *total = stage_finished ? *done : (double)progress->stage_first_step;
    for (int64_t stage = progress->stage + stage_finished; stage < model->stage_count; stage++)
        *total += (double)model->stages[stage].steps;
}
