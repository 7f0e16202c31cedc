/* Bonded forces, gathered: each particle works out every bonded interaction that it is part of, and keeps the force on
 * itself.
 *
 * The tables go by particle and never change; Particles.slot_of says where a sort has put each one. */
#ifndef MD_FORCES_BONDED_BONDED_H
#define MD_FORCES_BONDED_BONDED_H

#include "md/forces/bonded/formulas.h"
#include "md/forces/force_sum.h"
#include "md/particles/arrays.h"
#include "md/particles/pair_rows.h"

/* The kinds that have an energy, and those of them that are not bonds. */
enum { ENERGETIC_KINDS = MD_CMAPS + 1, BENT_KINDS = ENERGETIC_KINDS - MD_ANGLES };

typedef struct {
    const BondedCoeffs *coeffs; /* [type], of all kinds. */
    const MapPatch *patches;
    PairRows bonds;
    const uint32_t *first;           /* [particle][bent kind], and one past the end; NULL if there are only bonds. */
    const MdBonded *items;           /* Each stands once for each of its particles. */
    ArrayId energy[ENERGETIC_KINDS]; /* Each particle's share; NO_ARRAY for a kind that is absent. */
} BondedTable;

typedef struct {
    ForceSum sum;
    float energy[ENERGETIC_KINDS];
} BondedSum;

/* Who does the work: lanes take a particle's interactions in turn. */
typedef struct {
    const Particles *p;
    const Metric *metric;
    const Images *images;
    Tally tally;
    int slot, lane, lanes;
} BondedWorker;

MD_INLINE void add_bonds(const BondedTable *table, const BondedWorker *w, bool minimizes, BondedSum *total)
{
    const uint32_t *row = row_of(&table->bonds, w->p, w->slot);
    const FixedPosition own = w->p->position[w->slot];
    for (uint32_t index = row[0] + w->lane, end = row[1]; index < end; index += w->lanes) {
        const PairEnd bond = table->bonds.ends[index];
        const Vec3 d = nearest_separation(w->metric, w->images, own, position_of_end(&table->bonds, w->p, bond));
        const PairValue value = bond_evaluate(&table->coeffs[bond.type], minimizes, dot(d, d));
        total->energy[MD_BONDS] = madd(0.5F, value.energy, total->energy[MD_BONDS]);
        total->sum.force = plus_scaled(total->sum.force, value.force_over_r, d);
        add_virial(&total->sum, w->tally, d, scaled(d, 0.5F * value.force_over_r));
    }
}

MD_INLINE void add_bent(MdBondedKind kind, const BondedTable *table, const BondedWorker *w, BondedSum *total)
{
    const Particles *p = w->p;
    const int size = kind == MD_ANGLES ? 3 : kind == MD_CMAPS ? 5 : 4, particle = (int)p->built[w->slot].particle;
    const float fraction = 1.F / (float)size;
    const uint32_t *row = &table->first[(int64_t)particle * BENT_KINDS + kind - MD_ANGLES];
    for (uint32_t index = row[0] + w->lane, end = row[1]; index < end; index += w->lanes) {
        const MdBonded item = table->items[index];
        const BondedCoeffs *c = &table->coeffs[item.type];
        Vec3 d[4] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
        MD_UNROLL
        for (int k = 0; k + 1 < size; k++)
            d[k] = nearest_separation(w->metric, w->images, p->position[p->slot_of[item.particle[k + 1]]],
                                      p->position[p->slot_of[item.particle[k]]]);
        const BondedValue value = kind == MD_ANGLES  ? angle_evaluate(c, d)
                                  : kind == MD_CMAPS ? cmap_evaluate(c, table->patches, d)
                                                     : torsion_evaluate(c, d);
        total->energy[kind] = madd(fraction, value.energy, total->energy[kind]);
        MD_UNROLL
        for (int k = 0; k + 1 < size; k++) {
            if (item.particle[k] == particle || item.particle[k + 1] == particle)
                total->sum.force =
                    plus_scaled(total->sum.force, item.particle[k] == particle ? 1 : -1, value.gradient[k]);
            add_virial(&total->sum, w->tally, d[k], scaled(value.gradient[k], -fraction));
        }
    }
}

/* `has_bent` says whether the table has more than bonds, so that a kernel can make it a constant. */
MD_INLINE BondedSum bonded_forces(const BondedTable *table, bool has_bent, const BondedWorker *w, bool minimizes)
{
    BondedSum total = {zero_force_sum(), {0, 0, 0, 0, 0}};
    if (table->bonds.first)
        add_bonds(table, w, minimizes, &total);
    if (has_bent) {
        add_bent(MD_ANGLES, table, w, &total);
        add_bent(MD_DIHEDRALS, table, w, &total);
        add_bent(MD_IMPROPERS, table, w, &total);
        add_bent(MD_CMAPS, table, w, &total);
    }
    return total;
}

typedef struct {
    float *of_kind[ENERGETIC_KINDS];
} BondedEnergies;

static inline BondedEnergies energies_in(const BondedTable *table, const Arrays *arrays)
{
    BondedEnergies energies;
    for (int kind = 0; kind < ENERGETIC_KINDS; kind++)
        energies.of_kind[kind] = table->energy[kind] == NO_ARRAY ? NULL : (float *)arrays->at[table->energy[kind]];
    return energies;
}

MD_INLINE ForceSum keep_energies(const BondedEnergies *energies, Tally tally, int slot, BondedSum total)
{
    MD_UNROLL
    for (int kind = 0; kind < ENERGETIC_KINDS; kind++)
        if (tally == TALLY_ALL && energies->of_kind[kind])
            total.sum.energy += energies->of_kind[kind][slot] = total.energy[kind];
    return total.sum;
}

#endif
