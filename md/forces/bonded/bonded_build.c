/* Builds the bonded force: one for dynamics, and where some are constrained, another with springs for a minimiser. */
#include <inttypes.h>

#include "md/forces/bonded/bonded.h"
#include "md/forces/bonded/coeffs_build.h"
#include "md/forces/force_field.h"
#include "md/model/bonded_styles.h"
#include "md/observe/columns.h"

static const char *const ENERGY_NAMES[ENERGETIC_KINDS] = {"the bonds' energies", "the angles' energies",
                                                          "the dihedrals' energies", "the impropers' energies",
                                                          "CMAP's energies"};

static bool acts(const MdModel *model, MdBondedKind kind, int type, bool minimizes)
{
    const MdBondedTerm *term = &model->molecules.terms[kind];
    return md_style_of_type(term, type) != MD_NO_BONDED_STYLE && (minimizes || !term->coeffs[type].constrained);
}

/* Once for each of their particles. */
static int64_t count_entries(const MdModel *model, MdBondedKind first, MdBondedKind last, bool minimizes)
{
    int64_t count = 0;
    for (MdBondedKind kind = first; kind <= last; kind++)
        for (int64_t k = 0; k < model->system.bonded[kind].count; k++)
            count += acts(model, kind, model->system.bonded[kind].items[k].type, minimizes) ? md_bonded_size(kind) : 0;
    return count;
}

/* Types are numbered on through the kinds. */
static int first_type(const MdSystem *system, int kind)
{
    int first = 0;
    while (kind-- > 0)
        first += system->bonded[kind].type_count;
    return first;
}

static bool build_coeffs(Setup *setup, BondedTable *table)
{
    const MdSystem *system = &setup->model->system;
    const MdBondedTerm *terms = setup->model->molecules.terms;
    BondedCoeffs *coeffs = DECLARE_TABLE(setup, table->coeffs, first_type(system, ENERGETIC_KINDS)), *c = coeffs;
    int patch_count = 0;
    for (int kind = 0; coeffs && kind < ENERGETIC_KINDS; kind++)
        for (int type = 0; type < system->bonded[kind].type_count; type++, c++) {
            if (!acts(setup->model, kind, type, true))
                continue;
            *c = bonded_coeffs(setup, md_style_of_type(&terms[kind], type), &terms[kind].coeffs[type]);
            c->map_size = kind == MD_CMAPS ? (int)terms[kind].coeffs[type].parameters[0] : 0;
            c->first_patch = patch_count;
            patch_count += c->map_size * c->map_size;
        }
    MapPatch *patches = coeffs ? DECLARE_TABLE(setup, table->patches, patch_count) : NULL;
    for (int type = 0; patches && patch_count > 0 && type < system->bonded[MD_CMAPS].type_count; type++) {
        c = &coeffs[first_type(system, MD_CMAPS) + type];
        if (c->map_size > 0 && !fit_patches(terms[MD_CMAPS].coeffs[type].map, c->map_size, setup->scales.energy,
                                            &patches[c->first_patch], setup->err))
            return false;
    }
    return patches;
}

/* Goes back through one kind, and moves each of its rows' ends to their beginnings. With no entries to fill, it counts
 * them instead. */
static void visit_kind(const MdModel *model, MdBondedKind kind, bool minimizes, uint32_t *first, void *entries)
{
    const MdBondedList *list = &model->system.bonded[kind];
    const int type_offset = first_type(&model->system, kind);
    for (int64_t k = list->count - 1; k >= 0; k--) {
        MdBonded item = list->items[k];
        if (!acts(model, kind, item.type, minimizes))
            continue;
        item.type += type_offset;
        for (int place = 0; place < md_bonded_size(kind); place++) {
            const int64_t particle = item.particle[place];
            uint32_t *row = &first[kind == MD_BONDS ? particle : particle * BENT_KINDS + kind - MD_ANGLES];
            if (!entries)
                ++*row;
            else if (kind == MD_BONDS)
                ((PairEnd *)entries)[--*row] = (PairEnd){(uint32_t)item.particle[1 - place], item.type};
            else
                ((MdBonded *)entries)[--*row] = item;
        }
    }
}

static void fill_rows(const MdModel *model, MdBondedKind low, MdBondedKind high, bool minimizes, uint32_t *first,
                      void *entries)
{
    for (MdBondedKind kind = low; kind <= high; kind++)
        visit_kind(model, kind, minimizes, first, NULL);
    for (int64_t row = 1; row <= model->system.count * (high - low + 1); row++)
        first[row] += first[row - 1];
    for (MdBondedKind kind = low; kind <= high; kind++)
        visit_kind(model, kind, minimizes, first, entries);
}

static bool build_rows(Setup *setup, BondedTable *table, bool minimizes)
{
    const MdModel *model = setup->model;
    const int64_t count = model->system.count, ends = count_entries(model, MD_BONDS, MD_BONDS, minimizes),
                  entries = count_entries(model, MD_ANGLES, MD_CMAPS, minimizes);
    if (ends > INT32_MAX || entries > INT32_MAX)
        return md_fail(setup->err, MD_BAD_INPUT, "there are too many bonded interactions: %" PRId64, ends + entries);
    uint32_t *first = NULL;
    void *items = NULL;
    if (ends > 0) {
        if (!(first = DECLARE_TABLE(setup, table->bonds.first, count + 1)) ||
            !(items = DECLARE_TABLE(setup, table->bonds.ends, ends)))
            return false;
        fill_rows(model, MD_BONDS, MD_BONDS, minimizes, first, items);
    }
    if (entries == 0)
        return true;
    if (!(first = DECLARE_TABLE(setup, table->first, count * BENT_KINDS + 1)) ||
        !(items = DECLARE_TABLE(setup, table->items, entries)))
        return false;
    fill_rows(model, MD_ANGLES, MD_CMAPS, minimizes, first, items);
    return true;
}

static ArrayId energy_array(Setup *setup, MdBondedKind kind)
{
    return count_entries(setup->model, kind, kind, true) > 0
               ? declare_array(setup, (ArraySpec){ENERGY_NAMES[kind], MD_FLOAT, .width = 1})
               : NO_ARRAY;
}

static bool build_force(Setup *setup, Acting acts_in)
{
    const bool minimizes = acts_in == IN_MINIMIZATION;
    if (count_entries(setup->model, MD_BONDS, MD_CMAPS, minimizes) == 0)
        return true;
    const Force force = {FORCE_BONDED, {.spans_bonds = true}, .has_energy = true, .acts_in = acts_in};
    BondedTable *table = declare_force(setup, force, sizeof *table);
    declare_named_array(setup, ARRAY_SLOT_OF, (ArraySpec){"the molecules", MD_INT32, .width = 1});
    for (int kind = 0; table && kind < ENERGETIC_KINDS; kind++)
        table->energy[kind] = energy_array(setup, kind);
    return table && build_coeffs(setup, table) && build_rows(setup, table, minimizes);
}

bool bonded_build(Setup *setup)
{
    const MdModel *model = setup->model;
    if (count_entries(model, MD_BONDS, MD_ANGLES, true) == count_entries(model, MD_BONDS, MD_ANGLES, false))
        return build_force(setup, IN_ALL_STAGES);
    bool minimizes = false;
    for (int k = 0; k < model->stage_count; k++)
        minimizes |= model->stages[k].minimizer.enabled;
    return build_force(setup, IN_DYNAMICS) && (!minimizes || build_force(setup, IN_MINIMIZATION));
}

bool bonded_columns_build(Setup *setup)
{
    for (int kind = 0; kind < ENERGETIC_KINDS; kind++) {
        if (setup->model->molecules.terms[kind].style == MD_NO_BONDED_STYLE)
            continue;
        const ArrayId energy = energy_array(setup, kind);
        declare_column(setup, md_bonded_names(kind).several, MD_ENERGY,
                       (Column){.read = read_bonded_energy,
                                .index = energy == NO_ARRAY ? -1 : declare_sum(setup, energy),
                                .counts = COUNTS_AS_POTENTIAL});
    }
    return true;
}
