/* Moves the particles within the skin of the lists that they have. */
#include "md/move.h"

#include <stdlib.h>

#include "md/driver/simulation.h"
#include "md/model/memory.h"

static bool has_box(const MdSimulation *sim, const MdBox *box)
{
    bool same = !sim->setup.coupling.moves_box;
    for (int axis = 0; axis < 3; axis++) {
        same &= box->origin[axis] == sim->frame.origin[axis] && box->boundary[axis] == sim->frame.boundary[axis];
        same &= box->boundary[axis] != MD_REFLECT;
        for (int k = 0; k < 3; k++)
            same &= box->edge[axis][k] == sim->frame.edge[axis][k];
    }
    return same;
}

/* Sites, signals and ghosts follow from the positions, and only a whole load makes them anew. */
static bool needs_positions_alone(const MdSimulation *sim)
{
    return !sim->domain && sim->setup.sites.count == 0 && !sim->setup.integrator.pushes &&
           !sim->setup.integrator.minimizes && sim->progress.step == 0;
}

/* False if a particle would be a stray. */
static bool follow(const MdSimulation *sim, const MdBox *box, const double (*position)[3], const Particles *p)
{
    const Control *control = &sim->control;
    MdBox at_zero = *box;
    memset(at_zero.origin, 0, sizeof at_zero.origin);
    double per_length[3][3];
    for (int k = 0; k < 3; k++)
        md_box_fraction(&at_zero, (const double[3]){k == 0, k == 1, k == 2}, per_length[k]);
    for (int slot = 0; slot < p->count; slot++) {
        const FixedPosition built = p->built[slot];
        const double *r = position[built.particle];
        const double x = r[0] - box->origin[0], y = r[1] - box->origin[1], z = r[2] - box->origin[2];
        uint32_t offset[3];
        for (int axis = 0; axis < 3; axis++) {
            const double fraction = x * per_length[0][axis] + y * per_length[1][axis] + z * per_length[2][axis];
            const double quanta = (fraction - p->anchor[slot][axis]) * control->per_quantum[axis];
            if (!(fabs(quanta) < 0x1p29))
                return false;
            offset[axis] = (uint32_t)lrint(quanta);
        }
        p->position[slot] =
            fixed_position(built.x + offset[0], built.y + offset[1], built.z + offset[2], p->position[slot].payload);
        if (mark_of(control, p->position[slot], built) > HALF_SKIN_MARK)
            return false;
    }
    return true;
}

static bool move_within_skin(MdSimulation *sim, const MdBox *box, const double (*position)[3])
{
    static const ArrayId READ[] = {ARRAY_POSITION, ARRAY_BUILT, ARRAY_ANCHOR};
    enum { READ_COUNT = sizeof READ / sizeof *READ };
    Arrays host = {.count = sim->count};
    MdError no_room = {0}; /* A whole load reports that. */
    for (const ArrayId *id = READ; id < READ + READ_COUNT; id++) {
        const size_t bytes = used_bytes(&sim->setup.arrays.spec[*id], sim->count);
        if ((host.at[*id] = md_allocate(1, bytes, "moving the particles", &no_room)))
            sim->backend->ops->read_array(sim->backend, *id, bytes, host.at[*id]);
    }
    const Particles p = particles_at(&host, 0);
    const bool follows = p.position && p.built && p.anchor && follow(sim, box, position, &p);
    if (follows) {
        sim->backend->ops->load(sim->backend, &(Arrays){.count = sim->count, .at[ARRAY_POSITION] = p.position});
        sim->loads++;
        forget_forces(sim);
    }
    for (const ArrayId *id = READ; id < READ + READ_COUNT; id++)
        free(host.at[*id]);
    return follows;
}

bool md_move(MdSimulation *simulation, const MdBox *box, const double (*position)[3], MdError *err)
{
    return (has_box(simulation, box) && needs_positions_alone(simulation) &&
            move_within_skin(simulation, box, position)) ||
           md_place(simulation, box, position, NULL, err);
}
