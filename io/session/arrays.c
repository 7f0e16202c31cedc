/* Reads and sets the particles of a session. */
#include <stdlib.h>
#include <string.h>

#include "io/session/handle.h"
#include "md/model/memory.h"
#include "md/move.h"

const char *session_column_name(const Session *session, int column)
{
    return column == 0 ? "step" : column == 1 ? "time" : session->run.plan.columns[column - 2].name;
}

const char *session_species_name(const Session *session, int species)
{
    return session->input.model.system.species[species].name;
}

static void read_thermo(Session *session, double *values)
{
    MdThermo thermo;
    if (!md_measure(session->run.simulation, &thermo, &session->err)) {
        break_down(session);
        return;
    }
    values[0] = (double)thermo.step;
    values[1] = thermo.time;
    memcpy(values + 2, thermo.column, thermo.column_count * sizeof *values);
}

static void read_from_model(const Session *session, SessionArray which, double *values)
{
    const MdSystem *system = &session->input.model.system;
    for (int64_t k = 0, count = session_count(session, SESSION_PARTICLES); k < count; k++)
        values[k] = which == SESSION_MASSES ? system->mass[k] : system->species_of[k];
}

static void read_from_state(Session *session, SessionArray which, double *values)
{
    const MdModel *model = &session->input.model;
    const MdState *state = &session->state;
    const bool is_tally = which == SESSION_ENERGIES || which == SESSION_VIRIALS;
    if (!read_state(session, MD_WITH_FORCES | (is_tally ? MD_WITH_PER_PARTICLE : 0)))
        return;
    MdBox box;
    md_state_box(state, &box);
    if (which == SESSION_EDGES)
        memcpy(values, box.edge, sizeof box.edge);
    else if (which == SESSION_POSITIONS)
        md_state_positions(state, (double(*)[3])values);
    else if (which == SESSION_VELOCITIES)
        md_state_velocities(state, (double(*)[3])values);
    else if (which == SESSION_FORCES)
        md_state_forces(state, (double(*)[3])values);
    else if (which == SESSION_ENERGIES)
        md_state_energies(state, values);
    else
        md_state_virials(state, model->system.mass, md_units(model->units)->energy_per_mv2, (double(*)[6])values);
}

int session_read(Session *session, int which, double *values)
{
    if (!call_begins(session))
        return call_ends(session);
    if (which == SESSION_THERMO)
        read_thermo(session, values);
    else if (which == SESSION_MASSES || which == SESSION_SPECIES)
        read_from_model(session, (SessionArray)which, values);
    else
        read_from_state(session, (SessionArray)which, values);
    return call_ends(session);
}

/* If the engine refuses, the simulation goes back to `state`. */
static void place(Session *session, const MdBox *box, const double (*position)[3], const double (*velocity)[3])
{
    MdSimulation *simulation = session->run.simulation;
    MdThermo thermo;
    if (md_place(simulation, box, position, velocity, &session->err) &&
        md_measure(simulation, &thermo, &session->err)) {
        session->state_extras = STALE;
        session->run.has_unsaved_steps = true;
        session->is_saved = false;
    } else if (resume_from_state(session)) {
        session->err.kind = MD_BAD_INPUT;
    }
}

bool place_particles(Session *session, const double *edges, const double *position, const double *velocity)
{
    const MdState *state = &session->state;
    double(*present)[3] = NULL;
    if (read_state(session, 0) &&
        (present = md_allocate(2 * state->count, sizeof *present, "placing the particles", &session->err))) {
        MdBox box;
        md_state_box(state, &box);
        md_state_positions(state, present);
        md_state_velocities(state, present + state->count);
        if (edges)
            memcpy(box.edge, edges, sizeof box.edge);
        place(session, &box, position ? (const double(*)[3])position : (const double(*)[3])present,
              velocity ? (const double(*)[3])velocity : (const double(*)[3])present + state->count);
    }
    free(present);
    return session->err.count == 0;
}

int session_place(Session *session, const double *edges, const double *position, const double *velocity)
{
    if (call_begins(session))
        place_particles(session, edges, position, velocity);
    return call_ends(session);
}

int session_move(Session *session, const double *edges, const double *position)
{
    MdBox box = session->input.model.system.box;
    memcpy(box.edge, edges, sizeof box.edge);
    session->state_extras = STALE;
    if (call_begins(session) && !md_move(session->run.simulation, &box, (const double(*)[3])position, &session->err))
        break_down(session);
    return call_ends(session);
}
