/* Counts how far the particles and their charges have gone through the periodic faces. */
#include "md/driver/simulation.h"

void report_flux(MdSimulation *sim, const double (*sums)[3], double (*flux)[3])
{
    const MdSystem *system = &sim->model->system;
    const Flux *rules = &sim->setup.flux;
    for (; rules->charges && sim->dipole_count < sim->count; sim->dipole_count++)
        for (int axis = 0; axis < 3; axis++)
            sim->first_dipole[axis] += rules->charges[sim->dipole_count][1] *
                                       (system->position[sim->dipole_count][axis] - system->box.origin[axis]);
    MdBox at_zero = system->box;
    memset(at_zero.origin, 0, sizeof at_zero.origin);
    double first[3];
    md_box_fraction(&at_zero, sim->first_dipole, first);
    memmove(flux, sums, flux_rows(rules) * sizeof *flux);
    add_flux(rules, rules->species + 1, -1, first, flux[rules->species + 1]);
}

/* A rank has the charges of its slice, so the particles go there first. */
static bool measure_on_ranks(MdSimulation *sim, double (*flux)[3], MdError *err)
{
    const Flux *rules = &sim->setup.flux;
    const MdState *state = &sim->scratch;
    if (!md_read_state(sim, 0, &sim->scratch, err))
        return false;
    memset(flux, 0, flux_rows(rules) * sizeof *flux);
    for (int slot = 0; slot < sim->count; slot++) {
        const double fraction[3] = {md_state_fraction(state, slot, 0), md_state_fraction(state, slot, 1),
                                    md_state_fraction(state, slot, 2)};
        add_own_flux(rules, sim->model->system.species_of[state->particle[slot]], state->particle[slot], fraction,
                     flux);
    }
    report_flux(sim, flux, flux);
    return md_comm_combine(comm_of(sim), MD_SUM, *flux, 3 * flux_rows(rules), err);
}

bool md_measure_flux(MdSimulation *simulation, double (*flux)[3], MdError *err)
{
    MdSimulation *sim = simulation;
    if (sim->domain)
        return measure_on_ranks(sim, flux, err);
    /* Lists that have not been used yet may still be built otherwise. */
    if (!ensure_forces(sim, false, err))
        return false;
    sim->backend->ops->sum_flux(sim->backend, sim->progress.step, 0);
    if (!await_ranks(sim, err))
        return false;
    report_flux(sim, sim->backend->flux, flux);
    return true;
}

bool md_count_images(MdSimulation *simulation, int64_t (*by_species)[3], double charge[3], MdError *err)
{
    const int species = simulation->setup.flux.species;
    double flux[MD_MAX_SPECIES + 2][3];
    if (!md_measure_flux(simulation, flux, err))
        return false;
    for (int k = 0; k < 3 * species; k++)
        by_species[k / 3][k % 3] = (int64_t)flux[k / 3][k % 3];
    memcpy(charge, flux[species], sizeof *flux);
    return true;
}
