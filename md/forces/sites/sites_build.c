/* Builds the force that hands on the virtual sites' forces. */
#include <inttypes.h>

#include "md/forces/force_field.h"

static SiteCoeffs site_coeffs(MdBondedStyle style, const double *p, double length)
{
    if (style == MD_SITE_AVERAGE)
        return (SiteCoeffs){.weights = {(float)p[0], (float)p[1]}, .out_of_plane = (float)(p[2] * length)};
    return (SiteCoeffs){true,
                        {(float)p[0], (float)p[1]},
                        0,
                        {(float)p[2], (float)p[3]},
                        {(float)p[4], (float)p[5]},
                        narrowed(wide3(p[6], p[7], p[8]), 1 / length)};
}

static int parent_count(const MdBonded *site)
{
    return site->particle[2] == site->particle[3] ? 2 : 3;
}

static bool check_site(const MdSystem *system, const MdBonded *site, const SiteCoeffs *c, MdError *err)
{
    const double *mass = system->mass;
    const int32_t *p = site->particle;
    const bool needs_three = c->has_frame || c->weights[1] != 0;
    return (mass[p[0]] == 0 && mass[p[1]] > 0 && mass[p[2]] > 0 && mass[p[3]] > 0 &&
            (parent_count(site) == 3 || !needs_three)) ||
           md_fail(err, MD_BAD_INPUT, "the virtual site %" PRId64 " needs a mass of 0, and parents that have one",
                   system->id[p[0]]);
}

bool sites_build(Setup *setup)
{
    const MdSystem *system = &setup->model->system;
    const MdBondedList *list = &system->bonded[MD_SITES];
    const MdBondedTerm *term = &setup->model->molecules.terms[MD_SITES];
    if (list->count == 0)
        return true;
    Sites *sites = &setup->sites;
    sites->count = (int)list->count;
    declare_named_array(setup, ARRAY_SLOT_OF, (ArraySpec){"the molecules", MD_INT32, .width = 1});
    SiteCoeffs *coeffs = DECLARE_TABLE(setup, sites->coeffs, list->type_count);
    MdBonded *items = DECLARE_TABLE(setup, sites->sites, list->count);
    uint32_t *first = DECLARE_TABLE(setup, sites->first, system->count + 1);
    int *children = DECLARE_TABLE(setup, sites->children, 3 * list->count);
    if (!coeffs || !items || !first || !children ||
        !declare_force(setup, (Force){FORCE_SITES, {.spans_bonds = true}, .last_pass = 1}, 0))
        return false;
    for (int type = 0; type < list->type_count; type++)
        coeffs[type] = site_coeffs(md_style_of_type(term, type), term->coeffs[type].parameters, setup->scales.length);
    memcpy(items, list->items, list->count * sizeof *items);
    for (const MdBonded *site = items; site < items + list->count; site++) {
        if (!check_site(system, site, &coeffs[site->type], setup->err))
            return false;
        for (int parent = 1; parent <= parent_count(site); parent++)
            first[site->particle[parent]]++;
    }
    for (int64_t k = 1; k <= system->count; k++)
        first[k] += first[k - 1];
    for (int k = sites->count - 1; k >= 0; k--)
        for (int parent = 1; parent <= parent_count(&items[k]); parent++)
            children[--first[items[k].particle[parent]]] = k;
    return true;
}
