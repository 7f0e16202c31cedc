/* Places the virtual sites of a state, before it is loaded. */
#include <stdlib.h>

#include "md/driver/simulation.h"

bool place_sites(const MdSimulation *sim, MdState *state, MdError *err)
{
    const Sites *sites = &sim->setup.sites;
    if (sites->count == 0)
        return true;
    int *slot_of = slots_of_particles(state, err);
    const Metric to_fractions = inverse_metric_of(sim->control.baths.edge, (const double[3]){1, 1, 1});
    for (const MdBonded *site = sites->sites; slot_of && site < sites->sites + sites->count; site++) {
        const int slot = slot_of[site->particle[0]], first = slot_of[site->particle[1]];
        Vec3 d[2];
        for (int k = 0; k < 2; k++) {
            double apart[3];
            state_separation(sim, state, slot_of[site->particle[2 + k]], first, apart);
            d[k] = vec3((float)apart[0], (float)apart[1], (float)apart[2]);
        }
        float offset[3];
        store_vector(transform(&to_fractions, true, site_evaluate(&sites->coeffs[site->type], d, vec3(0, 0, 0)).offset),
                     offset);
        for (int axis = 0; axis < 3; axis++) {
            state->anchor[slot][axis] = state->anchor[first][axis] + offset[axis];
            state->offset[slot][axis] = state->offset[first][axis];
        }
    }
    free(slot_of);
    return slot_of;
}
