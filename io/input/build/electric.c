/* The keys `coulomb` and `field`. */
#include <math.h>
#include <string.h>

#include "io/input/build/builder.h"
#include "io/input/schema.h"

const char *input_coulomb_name(MdCoulombMethod method)
{
    return schema_find(schema_find(schema_root()->members, "coulomb")->members, "method")->choices[method - MD_PME];
}

static void check_boundary(Builder *builder, const Setting *method)
{
    const MdCoulombMethod chosen = builder->model->coulomb.method;
    for (int k = 0; k < 3; k++) {
        const bool is_periodic = builder->model->system.box.boundary[k] == MD_PERIODIC;
        if ((chosen == MD_PME || chosen == MD_EWALD) && !is_periodic) {
            setting_report(method, builder->err,
                           "\"%s\" needs three periodic axes, but %c is not; make it periodic, with empty space and "
                           "`slab`, or use \"dsf\", or \"direct\" if no axis is periodic",
                           method->text, "xyz"[k]);
            return;
        }
        if (chosen == MD_LIENARD_WIECHERT && builder->model->system.box.boundary[k] != MD_OPEN) {
            setting_report(method, builder->err,
                           "\"lienard-wiechert\" needs three open axes, but %c is not; set system.boundary = \"open\"",
                           "xyz"[k]);
            return;
        }
        if (chosen == MD_DIRECT && is_periodic) {
            setting_report(
                method, builder->err,
                "\"direct\" knows no periodic images, but %c is periodic; set system.boundary = \"open\", or "
                "use \"pme\" or \"dsf\"",
                "xyz"[k]);
            return;
        }
    }
}

static void check_choices(Builder *builder, const Setting *setting)
{
    const MdCoulomb *coulomb = &builder->model->coulomb;
    const Setting *alpha = setting_member(setting, "alpha"), *grid = setting_member(setting, "grid");
    if (coulomb->method == MD_DSF && !alpha)
        setting_report(setting, builder->err, "`alpha` is missing; add the damping, such as alpha = %.2g;",
                       2 / coulomb->cutoff);
    if (coulomb->method != MD_DSF && alpha && coulomb->alpha == 0)
        setting_report(alpha, builder->err, "must be above 0; remove it to have it follow from `accuracy`");
    if (coulomb->order != 0 && coulomb->order < MD_LOWEST_PME_ORDER)
        setting_report(setting_member(setting, "order"), builder->err, "must be from %d to %d", MD_LOWEST_PME_ORDER,
                       MD_HIGHEST_PME_ORDER);
    const int fewest = coulomb->order ? coulomb->order : MD_LOWEST_PME_ORDER;
    if (grid && (coulomb->grid[0] < fewest || coulomb->grid[1] < fewest || coulomb->grid[2] < fewest))
        setting_report(grid, builder->err, "is coarser than the splines; use at least %d points along each edge",
                       fewest);
}

static void build_coulomb(Builder *builder, const Setting *setting)
{
    const Setting *method = setting_member(setting, "method"), *grid = setting_member(setting, "grid");
    MdCoulomb *coulomb = &builder->model->coulomb;
    *coulomb = (MdCoulomb){.method = (MdCoulombMethod)(MD_PME + method->integer),
                           .cutoff = setting_real(setting, "cutoff"),
                           .dielectric = setting_real(setting, "dielectric"),
                           .softening = setting_real(setting, "softening"),
                           .accuracy = setting_real(setting, "accuracy"),
                           .alpha = setting_real(setting, "alpha"),
                           .order = (int)setting_integer(setting, "order"),
                           .kmax = (int)setting_integer(setting, "kmax"),
                           .has_slab = setting_member(setting, "slab") != NULL,
                           .slab_edge = (int)setting_integer(setting, "slab")};
    for (int k = 0; grid && k < 3; k++)
        coulomb->grid[k] = (int)grid->items[k]->integer;
    check_choices(builder, setting);
    if (!builder->has_particles)
        return;
    check_boundary(builder, method);
    if (coulomb->method == MD_LIENARD_WIECHERT && builder->model->units == MD_UNITS_LJ)
        setting_report(method, builder->err, "\"lj\" units have no speed of light; use \"si\" units, or \"direct\"");
}

void build_electric(Builder *builder)
{
    const Setting *coulomb = setting_member(builder->root, "coulomb"), *field = setting_member(builder->root, "field");
    if (coulomb && !coulomb->broken && strcmp(setting_text(coulomb, "method"), "none") != 0)
        build_coulomb(builder, coulomb);
    if (field && !field->broken) {
        builder->model->field.is_given = true;
        setting_vector(field, "electric", builder->model->field.electric);
        setting_vector(field, "magnetic", builder->model->field.magnetic);
    }
}

double charge_dust(const Builder *builder, double largest)
{
    const double unit = builder->model->units == MD_UNITS_SI ? MD_ELEMENTARY_CHARGE : 1;
    /* However large the others are, an electron's charge is meant. */
    return fmax(1e-13 * unit, fmin(1e-13 * largest, 1e-3 * unit));
}

/* The engine keeps a charge to 2.4e-7 of the largest, which is 1% of `least`. Where a species' charges are spread
 * around 0, as computed ones are, a few fall below that by chance, and are no further off than the rest. */
static void check_tiny_charges(Builder *builder, double largest)
{
    enum { SPREAD = 10 };
    const MdSystem *system = &builder->model->system;
    const double least = 2.4e-5 * largest, dust = charge_dust(builder, largest);
    double tiny[MD_MAX_SPECIES] = {0};
    int64_t small_count[MD_MAX_SPECIES] = {0};
    for (int64_t k = 0; k < system->count + system->species_count; k++) {
        const int s = k < system->count ? system->species_of[k] : (int)(k - system->count);
        const double size = fabs(k < system->count ? system->charge[k] : builder->emitted[s].charge);
        tiny[s] = size > dust && size < least ? fmax(tiny[s], size) : tiny[s];
        small_count[s] += k < system->count && size >= least && size < 1000 * least;
    }
    if (!md_comm_combine(builder->comm, MD_GREATEST, tiny, system->species_count, builder->err) ||
        !md_comm_add(builder->comm, small_count, system->species_count, builder->err))
        return;
    for (int s = 0; s < system->species_count; s++)
        if (tiny[s] > 0 && small_count[s] < SPREAD)
            setting_report(
                setting_member(builder->root, "system"), builder->err,
                "species \"%s\" has a charge of size %.6g, too small beside the largest, %.6g, to be kept to "
                "1%%; make it 0 or at least %.2g. For a tracer, raise its charge and its mass by one factor",
                system->species[s].name, tiny[s], largest, least);
}

void review_charges(Builder *builder)
{
    const MdSystem *system = &builder->model->system;
    const MdCoulombMethod method = builder->model->coulomb.method;
    const Setting *coulomb = setting_member(builder->root, "coulomb"), *field = setting_member(builder->root, "field");
    double net = 0, largest = 0;
    for (int64_t k = 0; k < system->count; k++) {
        net += system->charge[k];
        largest = fmax(largest, fabs(system->charge[k]));
    }
    if (!md_comm_combine(builder->comm, MD_SUM, &net, 1, builder->err) ||
        !md_comm_combine(builder->comm, MD_GREATEST, &largest, 1, builder->err))
        return;
    for (int s = 0; s < system->species_count; s++)
        largest = fmax(largest, fabs(builder->emitted[s].charge));
    const bool has_coulomb = method != MD_NO_COULOMB;
    if (largest == 0 && (has_coulomb || field))
        setting_report(has_coulomb ? coulomb : field, builder->warnings,
                       "no particle has a charge; give charges in `species` or in the structure file");
    if (largest > charge_dust(builder, 0) && !coulomb && is_sound(builder, "coulomb") && is_sound(builder, "field"))
        setting_report(setting_member(builder->root, "system"), field ? builder->warnings : builder->err,
                       "the particles have charges, but these do not act on each other; add `coulomb`, with the "
                       "method \"pme\" in a periodic box, \"direct\" in an open one, or \"none\" if that is meant");
    /* In a force field, such a charge is what rounding has left over. */
    if ((has_coulomb || field) && !has_topology(builder))
        check_tiny_charges(builder, largest);
    /* The margin is for charges that were rounded to a few digits. */
    if ((method == MD_PME || method == MD_EWALD) && fabs(net) > 0.01 * largest)
        setting_report(coulomb, builder->warnings,
                       "the charges add up to %.6g, so a uniform background neutralises them; if that is not meant, "
                       "correct the charges",
                       net);
}
