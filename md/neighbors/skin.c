#include "md/neighbors/skin.h"

#include "md/backend.h"
#include "md/model/tensor.h"
#include "md/neighbors/bricks.h"

/* How far the fastest particle goes in a step near the start; 0 if nothing sets any in motion. */
static double first_move(const MdModel *model)
{
    const MdSystem *system = &model->system;
    const MdUnits *units = md_units(model->units);
    const double dt = model->stages[0].dt, early = 1000 * dt;
    double kt = units->boltzmann * fmax(model->temperature, model->stages[0].temperature), speed = 0;
    for (int k = 0; k < model->emission.count; k++) {
        speed = fmax(speed, length3(model->emission.emitters[k].velocity));
        kt = fmax(kt, units->boltzmann * model->emission.emitters[k].temperature);
    }
    const double field = units->force_per_field * length3(model->field.electric);
    for (int64_t k = 0; k < system->count; k++) {
        const double mass = system->mass[k] * units->energy_per_mv2;
        speed = fmax(speed,
                     length3(system->velocity[k]) + sqrt(kt / mass) + field * fabs(system->charge[k]) / mass * early);
    }
    return speed * dt;
}

/* With no lists, the skin only bounds how far positions stray, and so sets their quantum. A box says little about that:
 * a lone slow ion in a vacuum needs a far finer one. */
static double skin_without_lists(const MdModel *model, const Scales *scales, const ForceNeeds *needs, double spacing)
{
    const double move = needs->spans_bonds || model->system.comm ? 0 : first_move(model) / scales->length;
    return move > 0 ? fmax(fmin(spacing, 1e5 * move), 1e-6 * spacing) : spacing;
}

/* The lightest atoms of molecules spend the lists, and a build costs about two loops over the pairs. The skin that
 * makes the least of both grows as the root of their move in a step. */
static double skin_for_molecules(const MdModel *model, const MdStage *stage, double cutoff)
{
    const MdUnits *units = md_units(model->units);
    const MdThermostat *thermostat = &stage->thermostat;
    const double temperature = thermostat->kind != MD_NO_THERMOSTAT
                                   ? fmax(thermostat->temperature[0], thermostat->temperature[1])
                               : stage->draws_velocities ? stage->temperature
                                                         : model->temperature;
    double lightest = INFINITY;
    for (int64_t k = 0; k < model->system.count; k++)
        lightest = model->system.mass[k] > 0 ? fmin(lightest, model->system.mass[k]) : lightest;
    const double move = 5 * stage->dt * sqrt(units->boltzmann * temperature / (lightest * units->energy_per_mv2));
    return sqrt(0.65 * move * cutoff);
}

double choose_skin(const MdModel *model, const MdStage *stage, const Scales *scales, const ForceNeeds *needs,
                   double clumping, bool on_gpu)
{
    const double spacing = mean_spacing(model) / cbrt(clumping) / scales->length;
    if (model->has_skin && model->skin > 0)
        return model->skin / scales->length;
    if (needs->cutoff == 0)
        return skin_without_lists(model, scales, needs, spacing);
    if (model->has_skin)
        return 0;
    /* A small system prefers fewer builds to shorter lists. With many neighbours, sorting counts for less. */
    const double on_device = (double)md_particles_at(model, 1) / md_comm_size(model->system.comm);
    const bool is_small = on_gpu && on_device < FEW_PARTICLES;
    const bool prefers_short_lists = !on_gpu || on_device > MANY_PARTICLES;
    const double usual = 0.45 * fmin(1, pow(2.4 * spacing / needs->cutoff, 1.5));
    const double spacings = is_small ? 0.6 : fmin(usual, needs->is_dear ? 0.3 : prefers_short_lists ? 0.39 : 1);
    const double skin = fmin(fmax(spacings * spacing, 0.1 * needs->cutoff), 0.35 * needs->cutoff);
    if (needs->short_lists) /* That keeps the lists to about 18 entries. */
        return is_small ? skin : fmin(skin, fmax(1.62 * spacing - needs->cutoff, 0.22 * spacing));
    if (model->system.bonded[MD_BONDS].count > 0 && needs->cutoff > 3 * spacing) {
        const double least = on_gpu && on_device < FEWEST_FOR_BRICKS ? 0.2 * needs->cutoff : skin;
        const double best = skin_for_molecules(model, stage, needs->cutoff * scales->length) / scales->length;
        return fmax(least, fmin(is_small ? 1.25 * best : best, 0.35 * needs->cutoff));
    }
    /* Lists of under about 35 entries cost a GPU far less than their builds. */
    return on_gpu ? fmax(skin, fmin(2.05 * spacing - needs->cutoff, needs->cutoff)) : skin;
}
