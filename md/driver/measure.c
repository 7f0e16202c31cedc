/* Evaluates the present state, and reports it in the user's units. */
#include <stdio.h>

#include "md/driver/simulation.h"
#include "md/model/link_styles.h"
#include "md/model/tensor.h"

static bool add_up_surveys(MdTeam *team, Survey *survey, MdError *err)
{
    return md_team_combine(team, MD_SUM, survey->sum, SURVEY_LARGEST_FORCE2, err) &&
           md_team_combine(team, MD_GREATEST, &survey->sum[SURVEY_LARGEST_FORCE2], 1, err) &&
           md_team_combine(team, MD_SUM, survey->energy, ENERGY_SUMS, err);
}

bool ensure_survey(MdSimulation *sim, MdError *err)
{
    if (sim->has_survey)
        return true;
    if (!ensure_forces(sim, true, err))
        return false;
    sim->backend->ops->survey(sim->backend, sim->progress.step, &sim->survey);
    if (!await_ranks(sim, err) || !add_up_surveys(team_of(sim), &sim->survey, err))
        return false;
    double all = sim->control.baths.reservoir + sim->survey.electron_temperatures;
    for (int k = 0; k < SURVEY_SUMS; k++)
        all += sim->survey.sum[k];
    for (int k = 0; k < sim->source_count; k++)
        all += energy_index(sim->sources[k]) >= 0 ? sim->survey.energy[energy_index(sim->sources[k])] : 0;
    sim->has_survey = isfinite(all) || explain_fault(sim, FAULT_FORCE, sim->progress.step, err);
    return sim->has_survey;
}

double surveyed_virial(const MdSimulation *sim, int axis)
{
    return sim->survey.sum[SURVEY_VIRIAL + axis] + sim->tail.virial / upright_volume(sim->control.baths.edge);
}

enum { TAIL_COLUMN = ENERGY_SUMS, COULOMB_COLUMN, COLUMN_KINDS };

/* The parts of the energy that a model has, each as its index in a survey or as one of the two above. */
static int energy_columns(const MdModel *model, int columns[MD_MAX_ENERGIES])
{
    int count = 0;
    bool has_tail = false;
    for (int k = 0; k < model->term_count; k++) {
        columns[count++] = k;
        has_tail |= model->terms[k].tail;
    }
    if (has_tail)
        columns[count++] = TAIL_COLUMN;
    if (model->coulomb.method != MD_NO_COULOMB)
        columns[count++] = COULOMB_COLUMN;
    for (int kind = 0; kind < MD_LINK_KINDS; kind++)
        if (model->molecules.terms[kind].style != MD_NO_LINK_STYLE)
            columns[count++] = MAX_TERMS + kind;
    return count;
}

int md_energy_count(const MdModel *model)
{
    int columns[MD_MAX_ENERGIES];
    return energy_columns(model, columns);
}

static const char *column_name(const MdModel *model, int column)
{
    if (column < MAX_TERMS)
        return md_style_info(model->terms[column].style)->name;
    if (column < TAIL_COLUMN)
        return md_link_names((MdLinkKind)(column - MAX_TERMS)).several;
    return column == TAIL_COLUMN ? "tail" : "coulomb";
}

void md_energy_name(const MdModel *model, int k, char name[MD_NAME_CAPACITY])
{
    int columns[MD_MAX_ENERGIES] = {0}, ordinal = 1;
    energy_columns(model, columns);
    for (int earlier = 0; k < model->term_count && earlier < k; earlier++)
        ordinal += model->terms[earlier].style == model->terms[k].style;
    const char *style = column_name(model, columns[k]);
    if (ordinal == 1)
        snprintf(name, MD_NAME_CAPACITY, "%s", style);
    else
        snprintf(name, MD_NAME_CAPACITY, "%s_%d", style, ordinal);
}

static void split_energy(const MdSimulation *sim, MdThermo *thermo)
{
    double parts[COLUMN_KINDS] = {0}, before = 0;
    for (int k = 0; k < sim->source_count; k++) {
        const int index = energy_index(sim->sources[k]);
        if (index >= 0) {
            parts[index] = sim->survey.energy[index] - before;
            before = sim->survey.energy[index];
        }
    }
    parts[TAIL_COLUMN] = sim->tail.energy / upright_volume(sim->control.baths.edge);
    parts[COULOMB_COLUMN] = sim->survey.sum[SURVEY_COULOMB];
    int columns[MD_MAX_ENERGIES];
    for (int k = 0, count = energy_columns(sim->model, columns); k < count; k++) {
        thermo->energy[k] = parts[columns[k]] * sim->scales.energy;
        thermo->potential += thermo->energy[k];
    }
}

/* -E.(sum of q r), over unwrapped positions. */
static double field_energy(const MdSimulation *sim)
{
    if (!sim->field.electrics.has_field || sim->electric.per_charge == 0)
        return 0;
    double energy = 0, charge = sim->model->emission.count > 0 ? 0 : sim->electric.net_charge;
    for (int k = 0; sim->model->emission.count > 0 && k < sim->count; k++)
        charge += sim->model->system.charge[k];
    for (int k = 0; k < 3; k++) {
        double edge[3];
        rotate_back(sim->rotation, sim->control.baths.edge[k], sim->scales.length, edge);
        for (int axis = 0; axis < 3; axis++)
            energy -= sim->model->field.electric[axis] * edge[axis] * sim->survey.sum[SURVEY_DIPOLE + k] /
                      sim->electric.per_charge;
        energy -= sim->model->field.electric[k] * sim->frame.origin[k] * charge;
    }
    return energy * md_units(sim->model->units)->force_per_field;
}

bool md_measure(MdSimulation *simulation, MdThermo *thermo, MdError *err)
{
    const MdSimulation *sim = simulation;
    if (!ensure_survey(simulation, err))
        return false;
    const Scales *scales = &sim->scales;
    const Survey *survey = &sim->survey;
    const double volume = upright_volume(sim->control.baths.edge), moving = sim->fire.dt > 0 ? 0 : 1;
    const double twice_kinetic = moving * sum3(&survey->sum[SURVEY_KINETIC]);
    *thermo = (MdThermo){.step = sim->progress.step,
                         .time = sim->progress.time,
                         .temperature = sim->freedom > 0 ? twice_kinetic / sim->freedom * scales->temperature : 0,
                         .kinetic = moving * survey->sum[SURVEY_KINETIC_ENERGY] * scales->energy,
                         .volume = volume * pow(scales->length, 3),
                         .largest_force = sqrt(survey->sum[SURVEY_LARGEST_FORCE2]) * scales->force};
    thermo->density = sim->total_mass / thermo->volume * md_units(sim->model->units)->density_per_mass;

    split_energy(sim, thermo);
    thermo->field = field_energy(sim);
    thermo->electrons = has_electrons(sim) ? survey->electron_temperatures * electron_cell_capacity(sim->model) : 0;
    thermo->total = thermo->kinetic + thermo->potential;
    thermo->conserved =
        thermo->total + thermo->field + thermo->electrons + sim->control.baths.reservoir * scales->energy;

    double upright[6];
    for (int k = 0; k < 6; k++) {
        const double virial = k < 3 ? surveyed_virial(sim, k) : survey->sum[SURVEY_VIRIAL + k];
        upright[k] = (moving * survey->sum[SURVEY_KINETIC + k] + virial) / volume * scales->pressure;
    }
    rotate_tensor_back(sim->rotation, upright, thermo->pressure_tensor);
    thermo->pressure = sum3(upright) / 3;
    return true;
}
