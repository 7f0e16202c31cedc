#include "io/output/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/output/clock.h"
#include "io/output/table_resume.h"
#include "io/output/topology.h"
#include "io/store/trajectory_recovery.h"
#include "io/store/turns.h"
#include "io/structure/structure.h"
#include "io/text/atomic_file.h"
#include "md/model/memory.h"

static bool has_trajectory(const Input *input)
{
    return input->output.trajectory.every > 0;
}

static bool leads(const Outputs *outputs)
{
    return md_comm_is_root(outputs->folder.comm);
}

/* A rank writes each frame before it reads the next. */
static int savings_in_turn(const Input *input)
{
    return input->model.system.comm ? 1 : WORKER_JOBS;
}

bool outputs_open(Outputs *outputs, const Input *input, const MdPlan *plan, const char *folder, const char *also_read,
                  MdError *err)
{
    *outputs = (Outputs){.input = input, .last_frame_step = -1, .safe_step = -1, .saving = outputs->savings};
    const MdModel *model = &input->model;
    if (!folder_open(&outputs->folder, folder, input, also_read, err) || !profile_start(&outputs->profile, input, err))
        return false;
    for (TableId k = 0; k < TABLE_COUNT; k++) {
        const TableKind *kind = table_kind(k);
        if (kind->every(input) > 0 &&
            !kind->start(&outputs->tables[k], outputs->folder.path[kind->file], input, plan, err))
            return false;
    }
    outputs->snapshot.types = &input->types;
    outputs->snapshot.plan = plan;
    outputs->snapshot.is_fixed = input->is_fixed;
    outputs->snapshot.records = md_allocate(model->stage_count, sizeof(StageRecord), "the stages", err);
    outputs->snapshot.input_text = input->filled_text;
    const MdModel as_given = model_as_given(model, &input->given);
    return outputs->snapshot.records && fingerprint_of(&as_given, &outputs->snapshot.fingerprint, err) &&
           (!has_trajectory(input) ||
            trajectory_writer_start(&outputs->trajectory, outputs->folder.path[FILE_TRAJECTORY], model,
                                    input->output.trajectory, err));
}

bool outputs_close(Outputs *outputs, MdError *err)
{
    bool closed = worker_stop(&outputs->worker, err);
    closed &= trajectory_writer_close(&outputs->trajectory, err);
    for (TableId k = 0; k < TABLE_COUNT; k++)
        closed &= csv_table_close(&outputs->tables[k], err);
    outputs->snapshot.input_text = NULL; /* It is the input's. */
    checkpoint_free(&outputs->snapshot);
    for (int k = 0; k < WORKER_JOBS; k++)
        md_frame_free(&outputs->savings[k].frame);
    profile_free(&outputs->profile);
    folder_close(&outputs->folder);
    return closed;
}

double outputs_host_bytes(const Input *input)
{
    /* A checkpoint converts one array of vectors at a time; the final structure needs three at once. */
    const double per_particle = (input->output.final ? 3 : 1) * (double)sizeof(double[3]);
    return per_particle * (double)input->model.system.count +
           (has_trajectory(input) ? frame_bytes(&input->model, input->output.trajectory, savings_in_turn(input)) : 0);
}

static bool write_input(const Outputs *outputs, MdError *err)
{
    const char *path = outputs->folder.path[FILE_INPUT];
    return !*path || !leads(outputs) || atomic_file_write_text(path, outputs->input->filled_text, err);
}

static bool begin_trajectory(Outputs *outputs, int64_t last_frame, MdError *warnings, MdError *err)
{
    const Folder *folder = &outputs->folder;
    TrajectoryFit fit = TRAJECTORY_CONTINUES;
    bool has_frames = false, has_topology = false;
    if (!folder_look_up(folder, FILE_TRAJECTORY, &has_frames, err) ||
        !folder_look_up(folder, FILE_TOPOLOGY, &has_topology, err) ||
        (has_frames && !trajectory_writer_resume(&outputs->trajectory, outputs->safe_step, last_frame, &fit, err)))
        return false;
    outputs->last_frame_step = outputs->trajectory.last_step;
    const char *why =
        fit == TRAJECTORY_DAMAGED ? "is damaged" : "has other fields, particles or compression than the input asks for";
    if (fit != TRAJECTORY_CONTINUES && !(folder_set_aside(folder, FILE_TRAJECTORY, why, warnings, err) &&
                                         folder_set_aside(folder, FILE_TOPOLOGY, "goes with it", warnings, err)))
        return false;
    /* A run with emitters that is extended has more particles than its topology lists. */
    const bool is_current = outputs->trajectory.frame_count > 0 && outputs->input->model.emission.count == 0;
    return (is_current && has_topology) || topology_write(folder->path[FILE_TOPOLOGY], &outputs->input->model,
                                                          outputs->input->output.trajectory.member, err);
}

/* The header does not tell its bins, so a profile goes on only from a checkpoint that has the same. */
static bool set_other_profile_aside(const Outputs *outputs, MdError *warnings, MdError *err)
{
    return !profile_is_new(&outputs->profile) ||
           folder_set_aside(&outputs->folder, FILE_PROFILE, "may have other bins than this run", warnings, err);
}

static bool begin_table(Outputs *outputs, TableId id, int64_t stage, int64_t last_row, MdError *warnings, MdError *err)
{
    int64_t *last_step = &outputs->tables[id].last_step;
    return (!leads(outputs) || table_resume(&outputs->tables[id], &outputs->folder, table_kind(id)->file, stage,
                                            outputs->safe_step, last_row, warnings, err)) &&
           md_comm_broadcast(outputs->folder.comm, 0, last_step, sizeof *last_step, err);
}

bool outputs_begin(Outputs *outputs, int64_t stage, const int64_t last_row[TABLE_COUNT], int64_t last_frame,
                   MdError *warnings, MdError *err)
{
    if (!write_input(outputs, err) ||
        (leads(outputs) && !(trajectory_recover(outputs->folder.path[FILE_TRAJECTORY], outputs->safe_step, err) &&
                             set_other_profile_aside(outputs, warnings, err))))
        return false;
    for (TableId k = 0; k < TABLE_COUNT; k++)
        if (outputs->tables[k].path && !begin_table(outputs, k, stage, last_row[k], warnings, err))
            return false;
    return !has_trajectory(outputs->input) || begin_trajectory(outputs, last_frame, warnings, err);
}

bool outputs_mark_start(Outputs *outputs, MdSimulation *simulation, MdError *err)
{
    ImageCounts *first = &outputs->snapshot.first_images;
    if (first->species_count > 0)
        return true;
    first->species_count = outputs->input->model.system.species_count;
    return md_count_images(simulation, first->by_species, first->charge, err);
}

static bool write_rows(Outputs *outputs, const MdRow *row, MdError *err)
{
    CsvTable *csv = &outputs->tables[row->kind];
    const int count = row->kind != MD_PROFILE_ROW                             ? 1
                      : profile_has_rows(&outputs->profile, row->thermo.step) ? outputs->input->model.profile.bins
                                                                              : 0;
    for (int bin = 0; leads(outputs) && bin < count; bin++) {
        const RowSource source = {outputs->input, row, &outputs->snapshot.first_images, &outputs->profile, bin};
        table_kind((TableId)row->kind)->fill(source, csv->row + COLUMN_FIRST_MEASURED);
        if (!csv_table_append(csv, row->thermo.step, row->thermo.time, err))
            return false;
    }
    csv->last_step = row->thermo.step;
    return true;
}

bool outputs_append_row(Outputs *outputs, const MdRow *row, MdError *err)
{
    if (row->kind != MD_PROFILE_ROW)
        return write_rows(outputs, row, err);
    profile_add(&outputs->profile, row->thermo.step, row->profile);
    return row->thermo.step % outputs->input->output.profile_every != 0 || write_rows(outputs, row, err);
}

bool outputs_measure_row(Outputs *outputs, TableId table, MdSimulation *simulation, const MdThermo *thermo,
                         MdError *err)
{
    double flux[MD_MAX_SPECIES + 2][3];
    return (table != TABLE_FLUX || md_measure_flux(simulation, flux, err)) &&
           write_rows(outputs, &(MdRow){(MdRowKind)table, *thermo, .flux = flux}, err);
}

bool outputs_sample_profile(Outputs *outputs, MdSimulation *simulation, int64_t step, MdError *err)
{
    if (!md_measure_profile(simulation, outputs->profile.sample, err))
        return false;
    profile_add(&outputs->profile, step, outputs->profile.sample);
    return true;
}

/* Between the two renames only the previous checkpoint exists, and it is then the newest whole one. */
static bool replace_checkpoint(const Folder *folder, const char *partial, MdError *err)
{
    const char *path = folder->path[FILE_CHECKPOINT], *previous = folder->path[FILE_PREVIOUS_CHECKPOINT];
    if (rename(path, previous) != 0 && errno != ENOENT)
        return md_fail(err, MD_FAILURE, "cannot write %s: %s", previous, strerror(errno));
    return atomic_file_replace(partial, path, err);
}

/* A restart keeps the rows and frames up to the checkpoint, so they must reach the disk before it does. */
static bool save_checkpoint(Outputs *outputs, MdError *err)
{
    const double start = clock_seconds();
    for (TableId k = 0; k < TABLE_COUNT; k++)
        if (!csv_table_sync(&outputs->tables[k], err))
            return false;
    char partial[PATH_MAX + sizeof ".part"];
    snprintf(partial, sizeof partial, "%s.part", outputs->folder.path[FILE_CHECKPOINT]);
    if (!trajectory_writer_sync(&outputs->trajectory, outputs->snapshot.state.progress.step, err) ||
        !checkpoint_write(partial, &outputs->snapshot, &outputs->input->model, err) ||
        (leads(outputs) && !replace_checkpoint(&outputs->folder, partial, err))) {
        if (leads(outputs))
            unlink(partial);
        return false;
    }
    outputs->safe_step = outputs->snapshot.state.progress.step;
    outputs->saving_seconds = clock_seconds() - start;
    return true;
}

static bool save(void *context, MdError *err)
{
    Saving *saving = context;
    Outputs *outputs = saving->outputs;
    store_prepare_thread();
    if (saving->what & SAVE_FRAME && !trajectory_writer_append(&outputs->trajectory, &saving->frame, err))
        return false;
    return !(saving->what & SAVE_CHECKPOINT) || save_checkpoint(outputs, err);
}

bool outputs_take_snapshot(Outputs *outputs, MdSimulation *simulation, int what, MdError *err)
{
    if (!(what & SAVE_CHECKPOINT ? worker_wait : worker_wait_for_room)(&outputs->worker, err))
        return false;
    Saving *saving = &outputs->savings[(outputs->saving - outputs->savings + 1) % savings_in_turn(outputs->input)];
    outputs->saving = saving;
    saving->outputs = outputs;
    saving->what = what;
    return (!(what & SAVE_FRAME) ||
            md_read_frame(simulation, &outputs->trajectory.frame.request, &saving->frame, err)) &&
           (!(what & SAVE_CHECKPOINT) || (md_read_state(simulation, 0, &outputs->snapshot.state, err) &&
                                          profile_store(&outputs->profile, &outputs->snapshot.state, err)));
}

bool outputs_save_snapshot(Outputs *outputs, const StageRecord *records, MdError *err)
{
    Saving *saving = outputs->saving;
    if (saving->what & SAVE_CHECKPOINT)
        memcpy(outputs->snapshot.records, records, outputs->input->model.stage_count * sizeof *records);
    if (saving->what & SAVE_FRAME)
        outputs->last_frame_step = saving->frame.step;
    /* Only the main thread may talk to other ranks, and a turn belongs to the thread that took it. */
    if (outputs->folder.comm || turns_are_taken()) {
        turn_begin();
        const bool saved = worker_do_here(&outputs->worker, save, saving, err);
        turn_end();
        return saved;
    }
    worker_start(&outputs->worker, save, saving);
    return true;
}

bool outputs_write_final(Outputs *outputs, MdSimulation *simulation, MdError *err)
{
    const Input *input = outputs->input;
    MdState *state = &outputs->snapshot.state;
    if (!input->output.final)
        return true;
    if (!worker_wait(&outputs->worker, err) || !md_read_state(simulation, MD_WITH_FORCES, state, err))
        return false;
    double(*vectors)[3] = md_allocate(3 * state->count, sizeof *vectors, "the final structure", err);
    if (!vectors)
        return false;
    MdSystem system = input->model.system;
    system.count = state->count;
    system.position = vectors;
    system.velocity = vectors + state->count;
    double(*force)[3] = vectors + 2 * state->count;
    md_state_box(state, &system.box);
    md_state_positions(state, system.position);
    md_state_velocities(state, system.velocity);
    md_state_forces(state, force);
    const bool written =
        (structure_names_data_file(input->output.final) || restore_given_images(&input->given, &system, err)) &&
        structure_write(outputs->folder.path[FILE_FINAL], &system, &input->types, force, input->is_fixed,
                        input->model.units, err);
    free(vectors);
    return written;
}
