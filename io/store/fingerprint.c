#include "io/store/fingerprint.h"

#include <string.h>

/* Each step is reversible, so one changed word always changes the hash. */
static void add_word(uint64_t *hash, uint64_t word)
{
    *hash = (*hash ^ word) * 0x9E3779B97F4A7C15U + 1;
    *hash ^= *hash >> 32;
}

/* Rounds to about 10 digits: another machine's cbrt may build the same lattice with other last bits. */
static void add_reals(uint64_t *hash, const void *reals, int64_t count)
{
    enum { DROPPED_BITS = 20 };
    for (int64_t k = 0; reals && k < count; k++) {
        const double without_negative_zero = ((const double *)reals)[k] + 0.0;
        uint64_t bits = 0;
        memcpy(&bits, &without_negative_zero, sizeof bits);
        add_word(hash, (bits + (1U << (DROPPED_BITS - 1))) >> DROPPED_BITS);
    }
}

static void add_identities(uint64_t *hash, const void *of_system, int64_t count)
{
    const MdSystem *system = of_system;
    for (int64_t k = 0; k < count; k++) {
        add_word(hash, system->id[k]);
        add_word(hash, system->species_of[k]);
    }
}

static void add_bytes(uint64_t *hash, const void *bytes, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        add_word(hash, ((const uint8_t *)bytes)[k]);
}

/* The hash passes from rank to rank, so it is the same for any number of them. */
static bool add_in_turn(MdComm *comm, uint64_t *hash, void (*add)(uint64_t *, const void *, int64_t), const void *data,
                        int64_t count, MdError *err)
{
    for (int rank = 0; rank < md_comm_size(comm); rank++) {
        if (rank == md_comm_rank(comm))
            add(hash, data, count);
        if (!md_comm_broadcast(comm, rank, hash, sizeof *hash, err))
            return false;
    }
    return true;
}

static bool hash_particles(const MdSystem *system, uint64_t *hash, MdError *err)
{
    return add_in_turn(system->comm, hash, add_identities, system, system->count, err) &&
           add_in_turn(system->comm, hash, add_reals, system->mass, system->count, err) &&
           add_in_turn(system->comm, hash, add_reals, system->charge, system->count, err);
}

static bool hash_start(const MdSystem *system, uint64_t *hash, MdError *err)
{
    for (int axis = 0; axis < 3; axis++)
        add_word(hash, system->box.boundary[axis]);
    add_reals(hash, system->box.edge, 9);
    add_reals(hash, system->box.origin, 3);
    return add_in_turn(system->comm, hash, add_reals, system->position, 3 * system->count, err) &&
           add_in_turn(system->comm, hash, add_reals, system->velocity, 3 * system->count, err);
}

/* Only frozen groups count, since only they change the motion in every stage. */
static bool hash_groups(const MdModel *model, int64_t count, uint64_t *hash, MdError *err)
{
    for (int g = 0; g < model->group_count; g++)
        if ((model->groups[g].frozen || model->groups[g].frozen_axes) &&
            !add_in_turn(model->system.comm, hash, add_bytes, model->groups[g].member, count, err))
            return false;
    return true;
}

static void add_pair(uint64_t *hash, const MdPair *pair)
{
    add_reals(hash, &pair->cutoff, 1);
    add_reals(hash, pair->parameters, MD_MAX_PARAMETERS);
    add_reals(hash, pair->table.r, pair->table.count);
    add_reals(hash, pair->table.energy, pair->table.count);
    add_reals(hash, pair->table.force, pair->table.count);
}

static uint64_t hash_term(const MdTerm *term, int species_count)
{
    uint64_t hash = 0;
    for (int k = 0; term->pairs && k < md_pair_count(species_count); k++)
        add_pair(&hash, &term->pairs[k]);
    for (int k = 0; term->element_of && k < species_count; k++)
        add_word(&hash, term->element_of[k]);

    if (term->style != MD_STYLE_EAM) /* Stored hashes have the three numbers of an EAM grid for every term. */
        add_reals(&hash, (const double[3]){0}, 3);
    add_reals(&hash, term->numbers, term->number_count);
    return hash;
}

static uint64_t hash_molecules(const MdModel *model)
{
    uint64_t hash = 0;
    for (MdBondedKind kind = 0; kind < MD_TOPOLOGY_KINDS; kind++) {
        const MdBondedList *bonded = &model->system.bonded[kind];
        const MdBondedCoeffs *coeffs = model->molecules.terms[kind].coeffs;
        for (int64_t k = 0; k < bonded->count; k++) {
            add_word(&hash, (uint64_t)bonded->items[k].type * MD_BONDED_KINDS + kind);
            for (int place = 0; place < md_bonded_size(kind); place++)
                add_word(&hash, bonded->items[k].particle[place]);
        }
        for (int type = 0; coeffs && type < bonded->type_count; type++) {
            add_reals(&hash, coeffs[type].parameters, sizeof coeffs->parameters / sizeof(double));
            add_word(&hash, coeffs[type].constrained);
            if (model->molecules.terms[kind].style == MD_HYBRID)
                add_word(&hash, coeffs[type].style);
            if (kind == MD_CMAPS)
                add_reals(&hash, coeffs[type].map, (int64_t)(coeffs[type].parameters[0] * coeffs[type].parameters[0]));
        }
    }
    return hash;
}

bool fingerprint_of(const MdModel *model, Fingerprint *fingerprint, MdError *err)
{
    *fingerprint = (Fingerprint){.molecules = hash_molecules(model)};
    /* No input names these, so only this keeps a restart from going on without them. */
    for (const MdAddedForce *force = model->added_forces; force < model->added_forces + model->added_force_count;
         force++)
        add_bytes(&fingerprint->molecules, force->name, (int64_t)strlen(force->name) + 1);
    add_reals(&fingerprint->electrons, model->electrons.temperature, md_electron_cells(&model->electrons));
    uint64_t *hash = fingerprint->hash;
    for (int k = 0; k < model->term_count; k++)
        hash[HASH_FIRST_TERM + k] = hash_term(&model->terms[k], model->system.species_count);
    /* Emitted particles follow from the input's text, and a longer run has more of them. */
    MdSystem start = model->system;
    if (model->emission.count > 0)
        start.count = md_particles_at(model, 0);
    return hash_particles(&start, &hash[HASH_PARTICLES], err) && hash_start(&start, &hash[HASH_START], err) &&
           hash_groups(model, start.count, &hash[HASH_GROUPS], err);
}

bool fingerprint_matches(const Fingerprint *now, const Fingerprint *stored, MdError *err)
{
    static const char *const PARTS[HASH_FIRST_TERM] = {
        [HASH_PARTICLES] = "`system`: the particles' ids, species, masses or charges",
        [HASH_START] = "`system`: the starting box, positions or velocities",
        [HASH_GROUPS] = "`groups`: the frozen particles",
    };
    bool same =
        now->molecules == stored->molecules || md_fail(err, MD_BAD_INPUT,
                                                       "`system`: the molecules' topology or coefficients have changed "
                                                       "since the run began, or the forces that Python added");
    if (now->electrons != stored->electrons)
        same = md_fail(err, MD_BAD_INPUT, "`electrons`: the starting temperatures have changed since the run began");
    for (int k = 0; k < HASH_COUNT; k++) {
        if (now->hash[k] == stored->hash[k])
            continue;
        if (k < HASH_FIRST_TERM)
            same = md_fail(err, MD_BAD_INPUT, "%s have changed since the run began", PARTS[k]);
        else
            same = md_fail(err, MD_BAD_INPUT,
                           "`pair.[%d]`: the coefficients or the potential file have changed since the run began",
                           k - HASH_FIRST_TERM);
    }
    return same;
}
