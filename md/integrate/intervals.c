/* How many steps a thermostat or a barostat may leave between its turns, and how long a chain is. */
#include "md/driver/simulation.h"

/* Round numbers, so that turns fall on the steps that are written. */
static int64_t round_below(double most)
{
    const double steps = most * (1 + 1e-9);
    return steps >= 20 ? 20 : steps >= 10 ? 10 : steps >= 5 ? 5 : steps >= 2 ? 2 : 1;
}

int64_t thermostat_every(const MdStage *stage, const MdThermostat *thermostat)
{
    if (thermostat->kind == MD_LANGEVIN || (stage->max_move > 0 && thermostat->kind != MD_RESCALE))
        return 1;
    if (thermostat->every > 0)
        return thermostat->every;
    return thermostat->kind == MD_RESCALE ? 1 : round_below(fmin(thermostat->tau / stage->dt / 10, 10));
}

/* A chain that must carry heat away for good settles off its temperature, and a single Nosé-Hoover thermostat does
 * not. Only a few particles need the chain to be ergodic. */
int chain_links(const MdStage *stage, double dof)
{
    const MdDrives *drives = &stage->drives;
    const bool is_driven = md_stage_shears(stage) || md_thermostat_count(stage) > 1 || drives->external_count > 0 ||
                           drives->spring_count > 0 || drives->move_count > 0;
    return is_driven && dof >= 30 ? 1 : MD_CHAIN_LENGTH;
}

/* A box answers as fast as its contents are stiff. No usable time step lets sound go over a tenth of the particles'
 * spacing, which bounds the bulk modulus; and a loose system will be pressed until it is stiff. */
static double most_stiffness(const MdSimulation *sim, double volume_each)
{
    const Coupling *coupling = &sim->setup.coupling;
    const double *pressure = coupling->deformation.barostat.target.pressure,
                 sound = 0.1 * cbrt(volume_each) / coupling->dt;
    const double density = sim->total_mass / sim->scales.mass / fmax(sim->total, 1) / volume_each;
    return density * sound * sound + 100 * fmax(fabs(pressure[0]), fmax(fabs(pressure[1]), fabs(pressure[2])));
}

int64_t barostat_every(const MdSimulation *sim)
{
    const MdStage *stage = present_stage(sim);
    if (md_stage_strains(stage))
        return 1;
    if (stage->barostat.every > 0)
        return stage->barostat.every;
    const Barostat *barostat = &sim->setup.coupling.deformation.barostat;
    const double *kt = sim->setup.coupling.thermostats[0].kt;
    const double volume_each = pow(mean_spacing(sim->model) / sim->scales.length, 3);
    const double stiffness = most_stiffness(sim, volume_each);
    /* The box's highest angular frequency, or rate of relaxation, times tau. */
    const double rate = barostat->kind == MD_MTK ? sqrt(3 * stiffness * volume_each / fmax(kt[0], kt[1]))
                                                 : barostat->compressibility * stiffness;
    return round_below(stage->barostat.tau / stage->dt / fmax(rate, 40));
}
