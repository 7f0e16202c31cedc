#include "io/run/rerun.h"

#include <string.h>

#include "md/model/expression.h"

/* The name of one of the first stage's energies that changes with time, or NULL. */
static const char *changing_drive(const MdModel *model)
{
    const MdDrives *drives = &model->stages[0].drives;
    for (int k = 0; k < drives->external_count; k++)
        if (md_expression_variables(drives->externals[k].energy) >> MD_VARIABLE_T & 1)
            return drives->externals[k].name;
    for (int k = 0; k < drives->spring_count; k++)
        if (drives->springs[k].r0[0] != drives->springs[k].r0[1])
            return drives->springs[k].name;
    return NULL;
}

bool rerun_open(Rerun *rerun, const char *path, const MdModel *model, MdError *err)
{
    *rerun = (Rerun){0};
    if (!trajectory_reader_open(&rerun->reader, path, model->units, model->system.comm, err))
        return false;
    if (rerun->reader.grows || model->emission.count > 0)
        return md_fail(err, MD_BAD_INPUT,
                       "--rerun needs the same particles in every frame, so it cannot go with emitters, in the input "
                       "or in %s; evaluate one frame with it as `system.file` and `steps = 0`",
                       path);
    if (changing_drive(model))
        return md_fail(err, MD_BAD_INPUT,
                       "--rerun evaluates every frame at the start of the first stage, where \"%s\" changes with time; "
                       "remove it, or make it constant",
                       changing_drive(model));
    const MdSystem *stored = &rerun->reader.system, *system = &model->system;
    if (md_system_total(stored) != md_system_total(system))
        return md_fail(err, MD_BAD_INPUT, "%s has %lld particles and the input has %lld", path,
                       (long long)md_system_total(stored), (long long)md_system_total(system));
    if (memcmp(stored->id, system->id, system->count * sizeof *system->id) != 0)
        return md_fail(err, MD_BAD_INPUT, "%s has other particle ids than the input", path);
    return true;
}

bool rerun_next_frame(Rerun *rerun, MdSimulation *simulation, Outputs *outputs, MdThermo *thermo, MdError *err)
{
    TrajectoryReader *reader = &rerun->reader;
    /* The worker may be inside HDF5. */
    if (!worker_wait(&outputs->worker, err) || !trajectory_reader_read(reader, rerun->next_frame, err))
        return false;
    MdBox box = reader->system.box;
    memcpy(box.boundary, outputs->input->model.system.box.boundary, sizeof box.boundary);
    const double(*velocity)[3] = reader->has_velocities ? reader->system.velocity : NULL;
    if (!md_place(simulation, &box, reader->system.position, velocity, err) || !md_measure(simulation, thermo, err))
        return md_fail_within(err, "%s, frame %lld", reader->path, (long long)rerun->next_frame);
    rerun->next_frame++;

    thermo->step = reader->step;
    thermo->time = reader->time;
    if (!outputs_mark_start(outputs, simulation, err))
        return false;
    if (outputs->profile.sums) { /* Each frame gets rows of its own. */
        profile_clear(&outputs->profile);
        if (!outputs_sample_profile(outputs, simulation, thermo->step, err))
            return false;
    }
    for (TableId k = 0; k < TABLE_COUNT; k++)
        if (outputs->tables[k].path && !outputs_measure_row(outputs, k, simulation, thermo, err))
            return false;
    if (outputs->input->output.trajectory.every == 0)
        return true;
    if (!outputs_take_snapshot(outputs, simulation, SAVE_FRAME, err))
        return md_fail_within(err, "%s, frame %lld", reader->path, (long long)rerun->next_frame - 1);
    outputs->saving->frame.step = reader->step;
    outputs->saving->frame.time = reader->time;
    return outputs_save_snapshot(outputs, NULL, err);
}
