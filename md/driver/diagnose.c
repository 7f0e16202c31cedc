/* Says what went wrong in a run that cannot go on. Kernels only raise a flag; the culprits are found here. */
#include <inttypes.h>
#include <stdlib.h>

#include "md/driver/simulation.h"
#include "md/integrate/constraints/clusters.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"

enum { MOST_SUSPECTS = 2000 };

/* A particle that may have caused a fault, in a form that ranks can exchange. */
typedef struct {
    int64_t id; /* Negative for nobody. */
    int species, slot;
    uint32_t particle; /* In its rank's slice. */
    bool is_frozen;
    double anchor[3], moved[3]; /* Fractions of the edges. */
    double push;                /* Its acceleration, or infinity. */
} Suspect;

static const Suspect NOBODY = {.id = -1, .push = -1};

typedef struct {
    Suspect first, second;
    double distance; /* In the user's units. */
} ClosePair;

static Suspect suspect_in(const MdSimulation *sim, const MdState *state, int slot)
{
    const MdSystem *system = &sim->model->system;
    const uint32_t particle = state->particle[slot];
    const float *f = state->force[slot];
    const double w = inverse_mass(sim, particle), push = w * (fabsf(f[0]) + fabsf(f[1]) + fabsf(f[2]));
    Suspect suspect = {system->id[particle],
                       system->species_of[particle],
                       slot,
                       particle,
                       w == 0,
                       .push = isnan(push) ? INFINITY : push};
    for (int axis = 0; axis < 3; axis++) {
        suspect.anchor[axis] = state->anchor[slot][axis];
        suspect.moved[axis] = state->offset[slot][axis] * state->quantum[axis];
    }
    return suspect;
}

static double distance_between(const MdSimulation *sim, Suspect a, Suspect b)
{
    double apart[3], d[3];
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = a.anchor[axis] - b.anchor[axis] + (a.moved[axis] - b.moved[axis]);
    nearest_image(sim, apart, d);
    return length3(d);
}

static bool find_hardest_pushed(const MdSimulation *sim, const MdState *state, Suspect *all, Suspect *victim,
                                MdError *err)
{
    *victim = NOBODY;
    for (int slot = 0; slot < state->count; slot++) {
        const Suspect suspect = suspect_in(sim, state, slot);
        *victim = suspect.push > victim->push ? suspect : *victim;
    }
    if (!md_comm_gather(comm_of(sim), victim, sizeof *victim, all, err))
        return false;
    *victim = all[0];
    for (int rank = 1; rank < md_comm_size(comm_of(sim)); rank++)
        *victim = all[rank].push > victim->push ? all[rank] : *victim;
    return true;
}

/* Frozen particles and those of one molecule may well stand close, as long as their forces are finite. */
static bool may_be_close(const MdSimulation *sim, Suspect a, Suspect b)
{
    const Partners partners = partners_of(&sim->setup.specials, a.particle);
    return !(isinf(a.push) && isinf(b.push)) && ((a.is_frozen && b.is_frozen) || is_partner(&partners, b.particle));
}

/* Many-body forces pass a NaN on to bystanders, so the closest pair near the victim need not include it. `all` has room
 * for MOST_SUSPECTS of each rank, and as many again. */
static bool find_closest_pair(const MdSimulation *sim, const MdState *state, Suspect victim, Suspect *all,
                              ClosePair *pair, MdError *err)
{
    const double range = (sim->setup.needs.is_many_body ? 2 : 1) * (sim->setup.needs.cutoff + sim->control.skin);
    const int64_t offered = (int64_t)md_comm_size(comm_of(sim)) * MOST_SUSPECTS;
    Suspect *own = all + offered;
    int count = 0;
    for (int slot = 0; slot < state->count && count < MOST_SUSPECTS; slot++) {
        own[count] = suspect_in(sim, state, slot);
        count += own[count].id != victim.id && distance_between(sim, own[count], victim) <= range;
    }
    while (count < MOST_SUSPECTS)
        own[count++] = NOBODY;
    if (!md_comm_gather(comm_of(sim), own, MOST_SUSPECTS * sizeof *own, all, err))
        return false;
    count = 0;
    for (int64_t k = 0; k < offered && count < MOST_SUSPECTS; k++)
        if (all[k].id >= 0)
            all[count++] = all[k];
    all[count++] = victim;

    *pair = (ClosePair){victim, NOBODY, INFINITY};
    for (int a = 0; a < count; a++)
        for (int b = 0; b < a; b++) {
            const double distance = distance_between(sim, all[a], all[b]) * sim->scales.length;
            if (distance < pair->distance && !may_be_close(sim, all[a], all[b]))
                *pair = (ClosePair){all[all[a].id < all[b].id ? a : b], all[all[a].id < all[b].id ? b : a], distance};
        }
    return true;
}

/* The first distance in a table that the pair has fallen below, or 0. */
static double table_start_above(const MdModel *model, ClosePair pair)
{
    const int index = md_pair_index(pair.first.species, pair.second.species);
    for (int k = 0; k < model->term_count; k++) {
        const MdPairTable *table = model->terms[k].style == MD_STYLE_TABLE ? &model->terms[k].pairs[index].table : NULL;
        if (table && table->count > 0 && pair.distance < table->r[0] * (1 + 1e-6))
            return table->r[0];
    }
    return 0;
}

static bool blame(const MdSimulation *sim, ClosePair pair, int64_t step, MdError *err)
{
    if (pair.second.id < 0)
        return md_fail(err, MD_FAILURE,
                       "the run blew up at step %" PRId64 ", at particle %" PRId64
                       ". Shorten `dt`, or lengthen the thermostat's `tau`",
                       step, pair.first.id);
    const double table_start = table_start_above(sim->model, pair);
    if (table_start > 0)
        md_fail(err, MD_FAILURE, "their table only starts at %.6g. Extend the table, or shorten `dt`", table_start);
    else if (!sim->has_started)
        md_fail(err, MD_BAD_INPUT,
                "their energy is not finite. Remove or move one; a particle listed twice, or on both "
                "of two periodic faces, is the usual cause");
    else
        md_fail(err, MD_FAILURE,
                "the run blew up. Shorten `dt`, or begin with a `minimize` stage if particles overlap");
    return md_fail_within(err, "at step %" PRId64 ", particles %" PRId64 " and %" PRId64 " are %.6g apart", step,
                          pair.first.id, pair.second.id, pair.distance);
}

static bool bonds_hold(const MdSimulation *sim, const MdState *state, Suspect victim, int64_t step, MdError *err)
{
    const MdBondedList *bonds = &sim->model->system.bonded[MD_BONDS];
    const MdBondedTerm *term = &sim->model->molecules.terms[MD_BONDS];
    const int64_t *id = sim->model->system.id;
    for (int64_t k = 0; k < bonds->count; k++) {
        const int32_t *ends = bonds->items[k].particle, particle = (int32_t)victim.particle;
        if (md_style_of_type(term, bonds->items[k].type) != MD_BOND_FENE ||
            (ends[0] != particle && ends[1] != particle))
            continue;
        int slot = 0;
        while (state->particle[slot] != (uint32_t)ends[ends[0] == particle])
            slot++;
        const double longest = term->coeffs[bonds->items[k].type].parameters[1];
        const double length = distance_between(sim, suspect_in(sim, state, slot), victim) * sim->scales.length;
        if (length > longest * (1 - 1e-3))
            return md_fail(
                err, MD_FAILURE,
                "at step %" PRId64 " the `fene` bond between particles %" PRId64 " and %" PRId64
                " broke: it is %.6g long, and `r0` is %.6g. Shorten `dt`, or start from a structure without overlaps",
                step, id[ends[0]], id[ends[1]], length, longest);
    }
    return true;
}

bool explain_constraints(const MdSimulation *sim, int cluster, int64_t step, MdError *err)
{
    const Clusters *clusters = &sim->setup.clusters;
    const int *first = &clusters->first[cluster];
    char names[512];
    name_cluster(&sim->model->system, &clusters->constraints[first[0]], first[1] - first[0], names, sizeof names);
    return md_fail(
        err, sim->has_started ? MD_FAILURE : MD_BAD_INPUT,
        "at step %" PRId64
        " the constraints among particles %s could not be met. Check that their lengths and angles fit together "
        "and that none follows from the others; if so, shorten `dt`, or begin with a `minimize` stage if molecules "
        "overlap",
        step, names);
}

static void explain_force(const MdSimulation *sim, const MdState *state, int64_t step, MdError *err)
{
    Suspect victim;
    Suspect *all = md_allocate((md_comm_size(comm_of(sim)) + 1) * MOST_SUSPECTS, sizeof *all, "finding a fault", err);
    ClosePair pair;
    if (all && find_hardest_pushed(sim, state, all, &victim, err) && bonds_hold(sim, state, victim, step, err) &&
        find_closest_pair(sim, state, victim, all, &pair, err))
        blame(sim, pair, step, err);
    free(all);
}

static bool any_has_blown_up(const MdSimulation *sim, const MdState *state)
{
    for (int slot = 0; slot < state->count; slot++) {
        const float *f = state->force[slot];
        if (has_blown_up(&sim->setup.integrator, vec3(f[0], f[1], f[2]), inverse_mass(sim, state->particle[slot])))
            return true;
    }
    return false;
}

/* A force that has blown up breaks constraints too, and either flag may be raised first; so the forces decide. */
static bool explain_by_forces(MdSimulation *sim, Fault fault, int64_t step, MdError *err)
{
    lift_halt(sim);
    queue_forces(sim, step, TALLY_ALL, THEN_STORE);
    MdState state = {0};
    if (fetch_slots(sim, step, MD_WITH_FORCES, &state, err)) {
        if (fault == FAULT_CONSTRAINT && !any_has_blown_up(sim, &state))
            explain_constraints(sim, sim->control.culprit, step, err);
        else
            explain_force(sim, &state, step, err);
    }
    md_state_free(&state);
    return false;
}

bool explain_fault(MdSimulation *sim, Fault fault, int64_t step, MdError *err)
{
    if (fault == FAULT_BOX)
        return md_fail(err, MD_FAILURE,
                       "the box blew up at step %" PRId64 ": an edge would change by over 10%% at once. Lengthen the "
                       "barostat's `tau`, check its `compressibility`, or begin with a `minimize` stage",
                       step);
    if (fault >= FIRST_DECLARED_FAULT)
        return md_fail(err, sim->has_started ? MD_FAILURE : MD_BAD_INPUT, "at step %" PRId64 " %s", step,
                       sim->setup.faults[fault - FIRST_DECLARED_FAULT]);
    return explain_by_forces(sim, fault, step, err);
}
