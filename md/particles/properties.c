/* What the host knows of the particles as a whole: their counts, masses and box. */
#include "md/driver/simulation.h"
#include "md/forces/force_field.h"
#include "md/model/memory.h"
#include "md/particles/nearest_image.h"

void admit_particles(MdSimulation *sim, int count)
{
    for (; sim->count < count; sim->count++, sim->total++) {
        sim->total_mass += sim->model->system.mass[sim->count];
        sim->mobile += md_is_mobile(sim->model, sim->count);
        sim->population[sim->model->system.species_of[sim->count]]++;
    }
}

bool total_over_ranks(MdSimulation *sim, MdError *err)
{
    int64_t counts[] = {sim->total, sim->mobile};
    const bool added = md_comm_add(comm_of(sim), counts, 2, err);
    sim->total = (int)counts[0];
    sim->mobile = (int)counts[1];
    return added && md_comm_combine(comm_of(sim), MD_SUM, &sim->total_mass, 1, err) &&
           md_comm_add(comm_of(sim), sim->population, sim->model->system.species_count, err);
}

void update_tail(MdSimulation *sim)
{
    sim->tail = tail_of(&sim->setup, sim->population);
    sim->setup.coupling.deformation.tail_virial = sim->tail.virial;
}

float inverse_mass(const MdSimulation *sim, int64_t particle)
{
    return md_is_mobile(sim->model, particle) && !move_of(sim, particle)
               ? (float)(sim->scales.mass / sim->model->system.mass[particle])
               : 0;
}

void find_periodic_axes(const MdSimulation *sim, bool is_periodic[3])
{
    for (int axis = 0; axis < 3; axis++)
        is_periodic[axis] = sim->frame.boundary[axis] == MD_PERIODIC;
}

void nearest_image(const MdSimulation *sim, const double fractions[3], double d[3])
{
    bool is_periodic[3];
    find_periodic_axes(sim, is_periodic);
    const Wide3 nearest = nearest_vector(sim->control.baths.edge, is_periodic, MD_ALL_AXES, fractions);
    memcpy(d, (double[3]){nearest.x, nearest.y, nearest.z}, 3 * sizeof *d);
}

void state_separation(const MdSimulation *sim, const MdState *state, int a, int b, double d[3])
{
    double apart[3];
    for (int k = 0; k < 3; k++)
        apart[k] = state->anchor[a][k] - state->anchor[b][k] +
                   ((double)state->offset[a][k] - state->offset[b][k]) * sim->control.quantum[k];
    nearest_image(sim, apart, d);
}

int *slots_of_particles(const MdState *state, MdError *err)
{
    int *slot_of = md_allocate(state->count, sizeof *slot_of, "the molecules", err);
    for (int slot = 0; slot_of && slot < state->count; slot++)
        slot_of[state->particle[slot]] = slot;
    return slot_of;
}

void set_box(MdSimulation *sim, const MdBox *box)
{
    sim->frame = *box;
    double(*edge)[3] = sim->control.baths.edge;
    md_box_upright(box, edge, sim->rotation);
    for (int k = 0; k < 9; k++)
        edge[k / 3][k % 3] /= sim->scales.length;
}
