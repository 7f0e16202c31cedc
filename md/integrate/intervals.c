/* How many steps a thermostat or a barostat may leave between its turns. */
#include "md/driver/simulation.h"

/* Round numbers, so that turns fall on the steps that are written. */
static int64_t round_below(double most)
{
    const double steps = most * (1 + 1e-9);
    return steps >= 20 ? 20 : steps >= 10 ? 10 : steps >= 5 ? 5 : steps >= 2 ? 2 : 1;
}

int64_t thermostat_every(const MdStage *stage)
{
    const MdThermostat *thermostat = &stage->thermostat;
    if (thermostat->kind == MD_LANGEVIN)
        return 1;
    if (thermostat->every > 0)
        return thermostat->every;
    return thermostat->kind == MD_RESCALE ? 1 : round_below(fmin(thermostat->tau / stage->dt / 10, 10));
}

/* A box answers as fast as its contents are stiff. No usable time step lets sound go over a tenth of the particles'
 * spacing, which bounds the bulk modulus; and a loose system will be pressed until it is stiff. */
static double most_stiffness(const MdSimulation *sim, double volume_each)
{
    const Coupling *coupling = &sim->setup.coupling;
    const double *pressure = coupling->barostat.target.pressure, sound = 0.1 * cbrt(volume_each) / coupling->dt;
    const double density = sim->total_mass / sim->scales.mass / fmax(sim->total, 1) / volume_each;
    return density * sound * sound + 100 * fmax(fabs(pressure[0]), fmax(fabs(pressure[1]), fabs(pressure[2])));
}

int64_t barostat_every(const MdSimulation *sim)
{
    const MdStage *stage = present_stage(sim);
    if (stage->strain_rate[0] != 0 || stage->strain_rate[1] != 0 || stage->strain_rate[2] != 0)
        return 1;
    if (stage->barostat.every > 0)
        return stage->barostat.every;
    const Barostat *barostat = &sim->setup.coupling.barostat;
    const double *kt = sim->setup.coupling.thermostat.kt;
    const double volume_each = pow(mean_spacing(sim->model) / sim->scales.length, 3);
    const double stiffness = most_stiffness(sim, volume_each);
    /* The box's highest angular frequency, or rate of relaxation, times tau. */
    const double rate = barostat->kind == MD_MTK ? sqrt(3 * stiffness * volume_each / fmax(kt[0], kt[1]))
                                                 : barostat->compressibility * stiffness;
    return round_below(stage->barostat.tau / stage->dt / fmax(rate, 40));
}
