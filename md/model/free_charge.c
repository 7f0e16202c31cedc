#include "md/model/free_charge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"

/* A tree of particles for each molecule, with the sums at its root. */
typedef struct {
    int64_t parent;
    double mass, charge, unsigned_charge;
} Node;

static int64_t root_of(Node *nodes, int64_t k)
{
    while (nodes[k].parent != k)
        k = nodes[k].parent = nodes[nodes[k].parent].parent;
    return k;
}

static void join(Node *nodes, const MdBonded *bond)
{
    Node *kept = &nodes[root_of(nodes, bond->particle[0])], *other = &nodes[root_of(nodes, bond->particle[1])];
    if (kept == other)
        return;
    other->parent = kept->parent;
    kept->mass += other->mass;
    kept->charge += other->charge;
    kept->unsigned_charge += other->unsigned_charge;
}

static bool spread_by_mass(const MdSystem *system, double *charge, MdError *err)
{
    static const double ROUNDING = 1e-6;
    const MdBondedList *bonds = &system->bonded[MD_BONDS];
    Node *nodes = md_allocate(system->count, sizeof *nodes, "the molecules", err);
    if (!nodes)
        return false;
    for (int64_t k = 0; k < system->count; k++)
        nodes[k] = (Node){k, system->mass[k], charge[k], fabs(charge[k])};
    for (int64_t k = 0; k < bonds->count; k++)
        join(nodes, &bonds->items[k]);
    for (int64_t k = 0; k < system->bonded[MD_SITES].count; k++) /* To their first parents. */
        join(nodes, &system->bonded[MD_SITES].items[k]);
    for (int64_t k = 0; k < system->count; k++) {
        const Node *molecule = &nodes[root_of(nodes, k)];
        const bool neutral = fabs(molecule->charge) <= ROUNDING * molecule->unsigned_charge;
        charge[k] = neutral ? 0 : molecule->charge * (system->mass[k] / molecule->mass);
    }
    free(nodes);
    return true;
}

double *md_free_charges(const MdSystem *system, bool bonds_hold, MdError *err)
{
    double *charge = md_allocate(system->count, sizeof *charge, "the charges", err);
    if (!charge)
        return NULL;
    memcpy(charge, system->charge, system->count * sizeof *charge);
    if (!bonds_hold || system->bonded[MD_BONDS].count == 0 || spread_by_mass(system, charge, err))
        return charge;
    free(charge);
    return NULL;
}
