/* Finds the special pairs, among the exceptions and by walking along the bonds. */
#include <inttypes.h>
#include <stdlib.h>

#include "md/forces/force_field.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"

enum { MOST_PARTNERS = 4096 };

/* From md_index_bonded. */
typedef struct {
    uint32_t *first;
    MdBonded *items;
} Index;

typedef struct {
    Index bonds, exceptions;
    bool is_special[FIRST_EXCEPTION_TYPE];
    int farthest;      /* In bonds, of those that are. */
    uint32_t *seen_by; /* [particle]: 1 + the latest particle whose search reached it. */
    PairEnd found[MOST_PARTNERS];
} Walk;

static int by_particle(const void *first, const void *second)
{
    const PairEnd *a = first, *b = second;
    return a->particle != b->particle ? (int)a->particle - (int)b->particle : b->type - a->type;
}

static uint32_t other_end(const MdBonded *pair, uint32_t particle)
{
    return (uint32_t)pair->particle[(uint32_t)pair->particle[0] == particle];
}

/* Breadth first, so that in a ring the shortest path decides. Returns their number, or -1 if they are too many. */
static int walk_bonds(Walk *walk, uint32_t particle)
{
    int count = 1;
    walk->found[0] = (PairEnd){particle, -1};
    walk->seen_by[particle] = particle + 1;
    for (int next = 0; next < count && walk->found[next].type + 1 < walk->farthest; next++) {
        const PairEnd from = walk->found[next];
        for (uint32_t k = walk->bonds.first[from.particle]; k < walk->bonds.first[from.particle + 1]; k++) {
            const uint32_t other = other_end(&walk->bonds.items[k], from.particle);
            if (walk->seen_by[other] == particle + 1)
                continue;
            if (count == MOST_PARTNERS)
                return -1;
            walk->seen_by[other] = particle + 1;
            walk->found[count++] = (PairEnd){other, from.type + 1};
        }
    }
    int kept = 0;
    for (int k = 1; k < count; k++)
        if (walk->is_special[walk->found[k].type])
            walk->found[kept++] = walk->found[k];
    return kept;
}

/* The same with the exceptions, which overrule the bonds; in order. */
static int find_partners(Walk *walk, uint32_t particle)
{
    const Index *exceptions = &walk->exceptions;
    int count = walk_bonds(walk, particle), kept = 0;
    if (count < 0 || count + exceptions->first[particle + 1] - exceptions->first[particle] >= MOST_PARTNERS)
        return -1;
    for (uint32_t k = exceptions->first[particle]; k < exceptions->first[particle + 1]; k++)
        walk->found[count++] =
            (PairEnd){other_end(&exceptions->items[k], particle), FIRST_EXCEPTION_TYPE + exceptions->items[k].type};
    qsort(walk->found, (size_t)count, sizeof(PairEnd), by_particle);
    for (int k = 0; k < count; k++)
        if (k == 0 || walk->found[k].particle != walk->found[kept - 1].particle)
            walk->found[kept++] = walk->found[k];
    return kept;
}

static bool list_partners(Walk *walk, Setup *setup)
{
    const MdSystem *system = &setup->model->system;
    Specials *specials = &setup->specials;
    uint32_t *first = DECLARE_TABLE(setup, specials->rows.first, system->count + 1);
    for (uint32_t k = 0; first && k < system->count; k++) {
        const int count = find_partners(walk, k);
        if (count < 0 || first[k] > INT32_MAX - (uint32_t)count)
            return md_fail(setup->err, MD_BAD_INPUT,
                           "particle %" PRId64
                           " has too many others within three bonds (the limit is %d); check the bonds",
                           system->id[k], MOST_PARTNERS - 1);
        first[k + 1] = first[k] + (uint32_t)count;
    }
    PairEnd *ends = first ? DECLARE_TABLE(setup, specials->rows.ends, first[system->count]) : NULL;
    memset(walk->seen_by, 0, (size_t)system->count * sizeof *walk->seen_by);
    for (uint32_t k = 0; ends && k < system->count; k++)
        memcpy(&ends[first[k]], walk->found, (size_t)find_partners(walk, k) * sizeof *ends);
    for (uint32_t k = 0; ends && k < first[system->count]; k++) {
        specials->has_pair_weights |= specials->types[ends[k].type].pair_weight != 0;
        specials->has_own_energies |= specials->types[ends[k].type].has_own_energy;
    }
    return ends;
}

static bool build_types(Setup *setup, Walk *walk)
{
    const MdModel *model = setup->model;
    const MdMolecules *molecules = &model->molecules;
    const int exceptions = model->system.bonded[MD_EXCEPTIONS].type_count;
    SpecialType *types = DECLARE_TABLE(setup, setup->specials.types, FIRST_EXCEPTION_TYPE + exceptions);
    const bool has_coulomb = model->coulomb.method != MD_NO_COULOMB;
    for (int k = 0; types && k < FIRST_EXCEPTION_TYPE; k++) {
        types[k] =
            (SpecialType){(float)molecules->special_pair[k], .coulomb_weight = (float)molecules->special_coulomb[k]};
        walk->is_special[k] = molecules->special_pair[k] != 1 || (has_coulomb && molecules->special_coulomb[k] != 1);
        walk->farthest = walk->is_special[k] ? k + 1 : walk->farthest;
    }
    const double energy = setup->scales.energy, length = setup->scales.length, length6 = pow(length, 6);
    const double strength =
        md_units(model->units)->coulomb / (model->coulomb.dielectric > 0 ? model->coulomb.dielectric : 1);
    for (int k = 0; types && molecules->terms[MD_EXCEPTIONS].coeffs && k < exceptions; k++) {
        const double *p = molecules->terms[MD_EXCEPTIONS].coeffs[k].parameters;
        types[FIRST_EXCEPTION_TYPE + k] =
            (SpecialType){0,
                          (float)p[2],
                          {(float)(12 * p[0] / (energy * length6 * length6)), (float)(6 * p[1] / (energy * length6))},
                          (float)(strength * p[3] / (energy * length)),
                          p[0] != 0 || p[1] != 0 || p[3] != 0};
    }
    return types;
}

static bool index_pairs(const Setup *setup, MdBondedKind kind, Index *index)
{
    const MdSystem *system = &setup->model->system;
    const int64_t count = system->bonded[kind].count;
    if (2 * count > INT32_MAX)
        return md_fail(setup->err, MD_BAD_INPUT, "there are too many %s: %" PRId64, md_bonded_names(kind).several,
                       count);
    if (!(index->first = md_allocate(system->count + 1, sizeof *index->first, "special pairs", setup->err)) ||
        !(index->items = md_allocate(2 * count + 1, sizeof *index->items, "special pairs", setup->err)))
        return false;
    md_index_bonded(system, kind, index->first, index->items);
    return true;
}

bool specials_build(Setup *setup)
{
    const MdSystem *system = &setup->model->system;
    if (md_system_has_bonded(system))
        declare_needs(setup, (ForceNeeds){.one_rank_only = "molecules"});
    if (system->bonded[MD_BONDS].count + system->bonded[MD_EXCEPTIONS].count == 0 || system->comm)
        return true;
    declare_needs(setup, (ForceNeeds){.spans_bonds = true});
    declare_named_array(setup, ARRAY_SLOT_OF, (ArraySpec){"the molecules", MD_INT32, .width = 1});
    Walk walk = {0};
    const bool listed =
        (walk.seen_by = md_allocate(system->count, sizeof *walk.seen_by, "special pairs", setup->err)) &&
        index_pairs(setup, MD_BONDS, &walk.bonds) && index_pairs(setup, MD_EXCEPTIONS, &walk.exceptions) &&
        build_types(setup, &walk) && list_partners(&walk, setup);
    free(walk.seen_by);
    free(walk.bonds.first);
    free(walk.bonds.items);
    free(walk.exceptions.first);
    free(walk.exceptions.items);
    return listed;
}
