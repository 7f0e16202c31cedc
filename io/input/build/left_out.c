/* Physics that an input leaves out. It is refused, unless the input says that this is meant. */
#include <stdlib.h>

#include "io/input/build/builder.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"

enum { MOST_NAMED = 5 };

bool refuse_missing_style(Builder *builder, MdBondedKind kind)
{
    const char *key = md_bonded_names(kind).several;
    const Setting *file = setting_member(setting_member(builder->root, "system"), "file");
    const long long count = builder->model->system.bonded[kind].count;
    if (setting_count(setting_member(setting_member(builder->root, "constraints"), key)) > 0)
        return setting_report(file, builder->err,
                              "the %lld %s have no style, from whose coefficients `constraints` would take their "
                              "resting values; add %s = { style = \"harmonic\"; };",
                              count, key, key);
    return setting_report(file, builder->err,
                          "the %lld %s have no style; add %s = { style = ...; }; with their style, or with \"none\" "
                          "if they are to exert no force",
                          count, key, key);
}

/* What the particles of one species are, on all ranks. Each is a count. An ion is a charge with no bond. */
typedef struct {
    int64_t particles, charges, cations, anions;
} Census;

static void add_to_census(Census *census, double charge, double dust, bool is_bonded)
{
    census->particles++;
    census->charges += charge != 0;
    census->cations += !is_bonded && charge > dust;
    census->anions += !is_bonded && charge < -dust;
}

static bool take_census(Builder *builder, Census *census)
{
    const MdSystem *system = &builder->model->system;
    const MdBondedList *bonds = &system->bonded[MD_BONDS];
    const double dust = charge_dust(builder, 0);
    bool *is_bonded = NULL;
    if (bonds->count > 0 && !(is_bonded = md_allocate(system->count, sizeof *is_bonded, "bonded atoms", builder->err)))
        return false;
    for (int64_t k = 0; k < bonds->count; k++)
        is_bonded[bonds->items[k].particle[0]] = is_bonded[bonds->items[k].particle[1]] = true;
    for (int64_t k = 0; k < system->count; k++)
        add_to_census(&census[system->species_of[k]], system->charge[k], dust, is_bonded && is_bonded[k]);
    free(is_bonded);
    for (int k = 0; k < builder->model->emission.count; k++) {
        const int s = builder->model->emission.emitters[k].species;
        add_to_census(&census[s], builder->emitted[s].charge, dust, false);
    }
    return md_comm_add(builder->comm, (int64_t *)census, 4 * system->species_count, builder->err);
}

static bool covers(const MdTerm *term, int a, int b)
{
    return md_style_is_many_body(term->style) ? term->element_of[a] >= 0 && term->element_of[b] >= 0
                                              : term->pairs[md_pair_index(a, b)].cutoff > 0;
}

static bool is_covered(const MdModel *model, int a, int b)
{
    for (int k = 0; k < model->term_count; k++)
        if (covers(&model->terms[k], a, b))
            return true;
    return false;
}

/* Why a pair that no term covers must be an oversight, or NULL if it need not be. */
static const char *objection_to_gap(const MdModel *model, const Census *census, int a, int b)
{
    if (a == b || census[a].particles == 0 || census[b].particles == 0 || model->term_count == 0)
        return NULL;
    if ((census[a].cations && census[b].anions) || (census[a].anions && census[b].cations))
        return "so nothing keeps these opposite ions apart";
    return is_covered(model, a, a) && is_covered(model, b, b) ? "though each has one of its own" : NULL;
}

void check_uncovered_pairs(Builder *builder)
{
    const MdModel *model = builder->model;
    const MdSpecies *species = model->system.species;
    const Setting *list = setting_member(builder->root, "pair"), *place = list ? list : builder->root;
    Census census[MD_MAX_SPECIES] = {{0}};
    if (!take_census(builder, census))
        return;
    int refused = 0, idle = 0;
    for (int a = 0; a < model->system.species_count; a++)
        for (int b = a; b < model->system.species_count; b++) {
            if (is_covered(model, a, b) || (builder->is_left_out && builder->is_left_out[md_pair_index(a, b)]))
                continue;
            const char *objection = objection_to_gap(model, census, a, b);
            const bool has_coulomb = model->coulomb.method != MD_NO_COULOMB && census[a].charges && census[b].charges;
            if (objection && refused++ < MOST_NAMED)
                setting_report(place, builder->err,
                               "no term covers \"%s\" with \"%s\", %s; give that pair coefficients, or add { between = "
                               "[\"%s\", \"%s\"]; none = true; } to `coeffs` of a term such as `lj`",
                               species[a].name, species[b].name, objection, species[a].name, species[b].name);
            if (!objection && !has_coulomb && a != builder->site_species && b != builder->site_species &&
                idle++ < MOST_NAMED)
                setting_report(place, builder->warnings, "species \"%s\" and \"%s\" have no interaction",
                               species[a].name, species[b].name);
        }
    if (refused > MOST_NAMED)
        setting_report(place, builder->err, "%d more pairs of species need a term or `none`", refused - MOST_NAMED);
    if (idle > MOST_NAMED)
        setting_report(place, builder->warnings, "%d more pairs of species have no interaction", idle - MOST_NAMED);
}

/* The lists leave out a special pair with any weight below 1, and only the pair styles and Coulomb put it back. */
static void check_weights(Builder *builder, const char *style)
{
    const MdMolecules *molecules = &builder->model->molecules;
    const Setting *special = setting_member(builder->root, "special_bonds");
    const bool has_coulomb = builder->model->coulomb.method != MD_NO_COULOMB;
    if (!special || setting_member(special, "pair")->is_default) {
        setting_report(special ? special : setting_member(builder->root, "pair"), builder->err,
                       "by default \"%s\" would not act between atoms within three bonds of each other; for it to act, "
                       "write special_bonds = { pair = [1, 1, 1];%s }; or set pair = [0, 0, 0] there if that is meant",
                       style, has_coulomb ? " coulomb = [1, 1, 1];" : "");
        return;
    }
    for (int k = 0; k < 3; k++) {
        const double pair = molecules->special_pair[k], coulomb = molecules->special_coulomb[k];
        if (pair > 0 && pair < 1)
            setting_report(special, builder->err,
                           "\"%s\" has no pair energy to scale by %g; make the `pair` weight of 1-%d pairs 0 or 1",
                           style, pair, k + 2);
        else if (pair == 1 && has_coulomb && coulomb < 1)
            setting_report(special, builder->err,
                           "the `coulomb` weight of %g would hide 1-%d pairs from \"%s\" too; make it 1, or make "
                           "their `pair` weight 0",
                           coulomb, k + 2, style);
    }
}

/* Each particle that the term sees claims itself, and then the unclaimed ones that it is bonded to. Two are within
 * three bonds of each other if a bond joins different claims. `claim` is scratch. */
static bool sees_a_special_pair(const MdSystem *system, const MdTerm *term, int64_t *claim)
{
    const MdBondedList *bonds = &system->bonded[MD_BONDS];
    for (int64_t i = 0; i < system->count; i++)
        claim[i] = term->element_of[system->species_of[i]] >= 0 ? i : -1;
    for (int64_t k = 0; k < bonds->count; k++)
        for (int end = 0; end < 2; end++) {
            const int64_t i = bonds->items[k].particle[end], j = bonds->items[k].particle[1 - end];
            if (claim[i] == i && claim[j] < 0)
                claim[j] = i;
        }
    for (int64_t k = 0; k < bonds->count; k++) {
        const int64_t first = claim[bonds->items[k].particle[0]], second = claim[bonds->items[k].particle[1]];
        if (first >= 0 && second >= 0 && first != second)
            return true;
    }
    return false;
}

static void warn_of_hidden_pairs(Builder *builder, const char *style)
{
    const MdMolecules *molecules = &builder->model->molecules;
    const bool has_coulomb = builder->model->coulomb.method != MD_NO_COULOMB;
    bool hides = false;
    for (int k = 0; k < 3; k++)
        hides |= molecules->special_pair[k] != 1 || (has_coulomb && molecules->special_coulomb[k] != 1);
    if (hides)
        setting_report(setting_member(builder->root, "pair"), builder->warnings,
                       "pairs that `special_bonds` weighs below 1 are hidden from \"%s\" entirely; for it to act "
                       "between bonded atoms, set special_bonds.pair = [1, 1, 1]%s",
                       style, has_coulomb ? ", and special_bonds.coulomb too" : "");
}

void check_many_body_weights(Builder *builder)
{
    const MdModel *model = builder->model;
    if (model->system.bonded[MD_BONDS].count == 0 || !is_sound(builder, "special_bonds"))
        return;
    int64_t *claim = md_allocate(model->system.count, sizeof *claim, "bonded atoms", builder->err);
    int affected = 0;
    for (int k = 0; claim && k < model->term_count; k++) {
        const MdTerm *term = &model->terms[k];
        /* Only a many-body term whose file was read has elements. */
        if (!term->element_of || !sees_a_special_pair(&model->system, term, claim))
            continue;
        warn_of_hidden_pairs(builder, md_style_info(term->style)->name);
        if (affected++ == 0)
            check_weights(builder, md_style_info(term->style)->name);
    }
    free(claim);
}
