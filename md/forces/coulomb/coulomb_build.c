/* Sets up the charges: their units, their screening, and which forces they get. */
#include "md/forces/coulomb/coulomb_build.h"

#include "md/forces/coulomb/all_pairs.h"
#include "md/forces/force_field.h"
#include "md/forces/pair/special.h"
#include "md/model/tensor.h"
#include "md/observe/columns.h"

static const double LARGEST_FIXED_CHARGE = 0x1p31 - 2 * (SPECIES_MASK + 1);

static Screening screening_of(const MdCoulomb *c, double length_unit)
{
    const double alpha = c->alpha * length_unit, cutoff = c->cutoff / length_unit, peak = alpha * M_2_SQRTPI;
    const double energy = c->method == MD_DSF ? erfc(alpha * cutoff) / cutoff : 0;
    const double force = c->method == MD_DSF ? (energy + peak * exp(-pow(alpha * cutoff, 2))) / cutoff : 0;
    const double energy_shift = -energy - force * cutoff;
    return (Screening){(float)alpha, (float)(cutoff * cutoff), (float)energy_shift, (float)force,
                       (float)((energy_shift - peak) / 2)};
}

static bool choose_units(Setup *setup)
{
    const MdModel *model = setup->model;
    const Scales *scales = &setup->scales;
    CoulombPlan *plan = &setup->coulomb_plan;
    Coulomb *coulomb = &setup->coulomb;
    MdError *err = setup->err;
    const MdCoulomb *c = &model->coulomb;
    const double *field = model->field.electric;
    *plan = (CoulombPlan){.chosen = *c};
    *coulomb = (Coulomb){.method = c->method, .has_field = field[0] != 0 || field[1] != 0 || field[2] != 0};
    const double *magnetic = model->field.magnetic;
    if (c->method == MD_NO_COULOMB && !coulomb->has_field && magnetic[0] == 0 && magnetic[1] == 0 && magnetic[2] == 0)
        return true;

    double largest = 0;
    for (int64_t k = 0; k < model->system.count; k++) {
        largest = fmax(largest, fabs(model->system.charge[k]));
        plan->net_charge += model->system.charge[k];
    }
    if (!md_comm_combine(model->system.comm, MD_GREATEST, &largest, 1, err) ||
        !md_comm_combine(model->system.comm, MD_SUM, &plan->net_charge, 1, err))
        return false;
    plan->net_charge = fabs(plan->net_charge) > 1e-6 * largest ? plan->net_charge : 0;
    const double strength = md_units(model->units)->coulomb / (c->dielectric > 0 ? c->dielectric : 1);
    plan->per_charge = largest > 0 ? LARGEST_FIXED_CHARGE / largest : 0;
    coulomb->unit = (float)(sqrt(strength / (scales->energy * scales->length)) * largest / LARGEST_FIXED_CHARGE);
    coulomb->softening2 = is_screened(c->method) ? 0 : (float)pow(c->softening / scales->length, 2);
    return true;
}

bool charges_build(Setup *setup)
{
    if (!choose_units(setup))
        return false;
    if (setup->coulomb.method == MD_NO_COULOMB)
        return true;
    declare_named_array(setup, ARRAY_COULOMB, (ArraySpec){"the charges", MD_FLOAT, .width = 1});
    declare_column(setup, "coulomb", MD_ENERGY, (Column){.read = read_coulomb, .counts = COUNTS_AS_POTENTIAL});
    return carrier_build(setup);
}

static bool all_pairs_build(Setup *setup)
{
    const bool moving = setup->coulomb.method == MD_LIENARD_WIECHERT;
    const Force force = {
        moving ? FORCE_MOVING_CHARGES : FORCE_DIRECT,
        .needs = {.one_rank_only = moving ? "`lienard-wiechert` (all pairs)" : "`direct` (all pairs)"}};
    if (setup->specials.rows.first && !declare_force(setup, (Force){.kind = FORCE_SPECIAL}, sizeof(SpecialPairs)))
        return false;
    AllPairs *all = declare_force(setup, force, sizeof *all);
    if (!all)
        return false;
    all->points = declare_array(setup, (ArraySpec){"the point charges", MD_DOUBLE, .width = 4});
    if (moving) {
        all->motions = declare_array(setup, (ArraySpec){"the charges' motions", MD_FLOAT, .width = 8});
        declare_array(setup, (ArraySpec){SIGNAL, MD_FLOAT, 6, .flags = SORTED | SAVED});
        declare_named_array(setup, ARRAY_MAGNETIC, (ArraySpec){"the magnetic fields", MD_FLOAT, .width = 4});
    }
    return true;
}

/* The last of these forces adds the applied field's too. A model with no force at all gets the field's, since the last
 * force's kernel also kicks. */
bool long_range_build(Setup *setup)
{
    const Coulomb *coulomb = &setup->coulomb;
    if (coulomb->has_field || setup->model->field.is_given)
        declare_column(setup, "field", MD_ENERGY, (Column){.read = read_field_energy, .counts = COUNTS_AS_CONSERVED});
    declare_needs(setup, (ForceNeeds){.breaks_momentum = coulomb->has_field && setup->coulomb_plan.net_charge != 0});
    const bool built =
        uses_kspace(coulomb->method) ? (!setup->model->coulomb.has_slab || slab_build(setup)) && kspace_build(setup)
        : takes_all_pairs(coulomb->method)
            ? all_pairs_build(setup)
            : declare_force(setup, (Force){FORCE_FIELD, .only_if_alone = !coulomb->has_field}, 0) != NULL;
    if (is_screened(coulomb->method))
        setup->coulomb.screening = screening_of(&setup->coulomb_plan.chosen, setup->scales.length);
    return built;
}

Vec3 upright_field(const Setup *setup, const double rotation[3][3])
{
    const double per_charge = setup->coulomb_plan.per_charge;
    const double charge_unit = per_charge > 0 ? 1 / (per_charge * setup->coulomb.unit) : 0;
    double field[3];
    rotate(rotation, setup->model->field.electric,
           md_units(setup->model->units)->force_per_field * charge_unit / setup->scales.force, field);
    return vec3((float)field[0], (float)field[1], (float)field[2]);
}
