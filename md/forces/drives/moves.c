/* A moved particle has no inverse mass, so it drifts at its velocity whatever the force. */
#include "md/driver/simulation.h"
#include "md/forces/drives/drives_build.h"

const MdGroupVelocity *move_of(const MdSimulation *sim, int64_t particle)
{
    const MdDrives *drives = &present_stage(sim)->drives;
    for (int k = 0; k < drives->move_count; k++)
        if (drives->moves[k].member[particle] && md_is_mobile(sim->model, particle))
            return &drives->moves[k];
    return NULL;
}

Vec3 moved_velocity(const MdSimulation *sim, int64_t particle)
{
    const MdGroupVelocity *move = move_of(sim, particle);
    double v[3] = {0, 0, 0};
    if (move)
        rotate(sim->rotation, move->velocity, 1 / sim->scales.speed, v);
    return narrowed(wide3(v[0], v[1], v[2]), 1);
}

double read_moved_force(const MdSimulation *sim, const Column *column)
{
    const MdDrives *drives = &present_stage(sim)->drives;
    for (int k = 0; k < drives->move_count; k++)
        if (drives->moves[k].member == column->subject)
            return users_force(sim, &sim->sums.declared[column->index / 3 + 3 * k], column->index % 3);
    return 0;
}
