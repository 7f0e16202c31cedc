/* Sets the external energies and springs for a stage, and reads their columns. */
#include <stdio.h>

#include "md/driver/simulation.h"
#include "md/forces/drives/drives_build.h"
#include "md/math/program_build.h"
#include "md/model/tensor.h"

bool configure_external(void *data, const MdSimulation *sim)
{
    ExternalForce *force = data;
    External *e = &force->external;
    const MdStage *stage = present_stage(sim);
    if (e->position >= stage->drives.external_count)
        return false;
    const MdExternal *source = &stage->drives.externals[e->position];
    e->role = source->member ? flagged_role(EXTERNAL_FIELD, e->position) : (Role){0};
    e->variables = md_expression_variables(source->energy);
    find_periodic_axes(sim, e->is_periodic);
    e->origin = wide3(sim->frame.origin[0], sim->frame.origin[1], sim->frame.origin[2]);
    for (int axis = 0; axis < 3; axis++) {
        const Wide3 row = wide3(sim->rotation[0][axis], sim->rotation[1][axis], sim->rotation[2][axis]);
        e->to_user[axis] = blend(sim->scales.length, row, 0, row);
    }
    e->per_energy = 1 / sim->scales.energy;
    e->length_unit = sim->scales.length;
    e->time_unit = sim->scales.time;
    e->mass_unit = sim->scales.mass;
    e->dt = stage->minimizer.enabled ? 0 : stage->dt;
    e->first_step = sim->progress.stage_first_step;
    Program program;
    compile_program(source->energy, source->parameters, &program);
    e->length = program.length;
    memcpy(e->code, program.code, program.length * sizeof *e->code);
    bool chooses = false;
    for (int k = 0; k < program.length; k++)
        chooses |= program.code[k].operation == MD_MIN || program.code[k].operation == MD_MAX;
    e->may_be_out_of_reach = chooses && sim->control.skin > 0 && !md_stage_changes_box(stage) && stage->max_move == 0;
    e->stage = (int)sim->progress.stage;
    snprintf(force->fault, sizeof force->fault,
             "the external energy \"%s\", or its force, is not finite where a particle stands; keep the particles away "
             "from there, or change the formula",
             source->name);
    return true;
}

bool configure_spring(void *data, const MdSimulation *sim)
{
    Spring *spring = data;
    const MdDrives *drives = &present_stage(sim)->drives;
    if (spring->position >= drives->spring_count)
        return false;
    const MdSpring *source = &drives->springs[spring->position];
    spring->k = source->k * sim->scales.length / sim->scales.force;
    for (int end = 0; end < 2; end++)
        spring->r0[end] = source->r0[end] / sim->scales.length;
    spring->first_step = sim->progress.stage_first_step;
    spring->ramp_steps = sim->progress.ramp_steps;
    spring->axes = source->axes;
    find_periodic_axes(sim, spring->is_periodic);
    return true;
}

/* The forces of one kind stand together. */
static const void *data_at(const MdSimulation *sim, ForceKind kind, int position)
{
    const Force *first = sim->setup.forces;
    while (first->kind != kind)
        first++;
    return first[position].data;
}

double read_external(const MdSimulation *sim, const Column *column)
{
    const MdDrives *drives = &present_stage(sim)->drives;
    for (int k = 0; k < drives->external_count; k++) {
        if (strcmp(drives->externals[k].name, column->subject) != 0)
            continue;
        const double *sums = &sim->sums.declared[((const External *)data_at(sim, FORCE_EXTERNAL, k))->first_sum];
        return column->index == EXTERNAL_ENERGY ? sums[EXTERNAL_ENERGY] * sim->scales.energy
                                                : users_force(sim, &sums[EXTERNAL_FORCE], column->index);
    }
    return 0;
}

/* Each rank has added the same moments, which leaves the centres where they are. */
double read_spring(const MdSimulation *sim, const Column *column)
{
    const MdDrives *drives = &present_stage(sim)->drives;
    for (int k = 0; k < drives->spring_count; k++) {
        if (strcmp(drives->springs[k].name, column->subject) != 0)
            continue;
        const Spring *spring = data_at(sim, FORCE_SPRING, k);
        const Stretch stretch =
            stretch_of(spring, &sim->sums.declared[spring->first_sum], sim->sums.baths.edge, sim->summed_step);
        return column->index == SPRING_ENERGY ? stretch.energy * sim->scales.energy : stretch.r * sim->scales.length;
    }
    return 0;
}
