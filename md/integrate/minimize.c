/* Energy minimisation by FIRE (Bitzek et al., Phys. Rev. Lett. 97, 170201, 2006), with the semi-implicit Euler step
 * of Guénolé et al. (Comput. Mater. Sci. 175, 109584, 2020).
 *
 * Everything has unit mass, and the longest stable step is learnt on the way, so no time step is needed. The box's
 * strains join the coordinates, scaled to be about as stiff as a particle's. */
#include "md/driver/simulation.h"

enum { PATIENCE = 5 }; /* Downhill steps before the step grows. */
static const double FIRST_MIXING = 0.2, MIXING_DECAY = 0.99, GROWTH = 1.1;
static const double LARGEST_MOVE = 0.04; /* In particle spacings. */
static const double LARGEST_STRAIN = 0.01;

typedef struct {
    double spacing, box_length; /* A strain times box_length is a coordinate. */
    double box_force[6];
    double power, speed, force;       /* f.v, |v| and |f| over all coordinates. */
    double largest_force;             /* On a particle. */
    double excess_pressure, box_push; /* The largest, and its force on one particle's cross-section. */
} Slope;

static Slope slope_of(const MdSimulation *sim)
{
    const MdPressureTarget *target = &present_stage(sim)->minimizer.target;
    const double *sum = sim->sums.sum, volume = upright_volume(sim->control.baths.edge);
    const double spacing = cbrt(volume / sim->total);
    Slope s = {.spacing = sim->setup.needs.cutoff > 0 ? fmin(spacing, sim->setup.needs.cutoff) : spacing,
               .power = sum[THERMO_POWER],
               .largest_force = sqrt(sum[THERMO_LARGEST_FORCE2])};
    s.box_length = s.spacing * sqrt(sim->total);
    for (int k = 0; k < 6; k++)
        s.box_force[k] = (measured_virial(sim, k) - target->pressure[k] / sim->scales.pressure * volume) / s.box_length;
    tie_axes(target, s.box_force);

    double speed2 = sum[THERMO_SPEED2], force2 = sum[THERMO_FORCE2];
    for (int k = 0; k < 6; k++) {
        const double f = s.box_force[k], v = sim->fire.box_velocity[k];
        s.power += f * v;
        speed2 += v * v;
        force2 += f * f;
        s.excess_pressure = fmax(s.excess_pressure, fabs(f) * s.box_length / volume);
    }
    s.box_push = s.excess_pressure * volume / (sim->total * s.spacing);
    s.speed = sqrt(speed2);
    s.force = sqrt(force2);
    return s;
}

/* With no tolerance of its own, the pressure must meet both a usual one and that of the forces. */
static bool box_has_settled(const MdSimulation *sim, const Slope *slope)
{
    static const double TEN_BAR[MD_UNITS_COUNT] = {
        [MD_UNITS_LJ] = 1e-3, [MD_UNITS_REAL] = 10, [MD_UNITS_METAL] = 10, [MD_UNITS_SI] = 1e6};
    const MdMinimizer *minimizer = &present_stage(sim)->minimizer;
    const double excess = slope->excess_pressure * sim->scales.pressure;
    if (minimizer->pressure_tolerance > 0)
        return excess <= minimizer->pressure_tolerance;
    return excess <= TEN_BAR[sim->model->units] && slope->box_push * sim->scales.force <= minimizer->force_tolerance;
}

static bool judge(MdSimulation *sim, MdError *err)
{
    if (!ensure_sums(sim, err))
        return false;
    const Slope slope = slope_of(sim);
    sim->progress.converged =
        slope.largest_force * sim->scales.force <= present_stage(sim)->minimizer.force_tolerance &&
        box_has_settled(sim, &slope);
    return true;
}

bool begin_minimizer(MdSimulation *sim, MdError *err)
{
    if (!judge(sim, err))
        return false;
    const Slope slope = slope_of(sim);
    const double first_move = 0.1 * LARGEST_MOVE * slope.spacing;
    sim->fire =
        (MdFire){.dt = sim->progress.converged ? 1 : sqrt(first_move / fmax(slope.largest_force, slope.box_push)),
                 .mixing = FIRST_MIXING};
    return true;
}

/* Returns whether to keep the velocity. */
static bool adapt(MdFire *fire, const Slope *slope)
{
    /* What was learnt among forces a hundred times larger may not hold here. */
    if (slope->force < 0.01 * fire->ceiling_force)
        fire->dt_ceiling = fire->ceiling_force = 0;
    const bool force_leapt = slope->force > 1.2 * fire->last_force;
    fire->last_force = slope->force;
    if (slope->power > 0) {
        if (++fire->downhill_steps > PATIENCE) {
            fire->dt_ceiling *= 1.001;
            fire->dt = fmin(fire->dt * GROWTH, fire->dt_ceiling > 0 ? fire->dt_ceiling : INFINITY);
            fire->mixing *= MIXING_DECAY;
        }
        return true;
    }
    if (slope->speed == 0)
        return false;
    /* Passing a valley's floor changes the force smoothly; a leap means that the stiffest mode has gone unstable. */
    if (force_leapt) {
        fire->dt_ceiling = 0.7 * fire->dt;
        fire->ceiling_force = slope->force;
    }
    fire->dt *= 0.5;
    fire->mixing = FIRST_MIXING;
    fire->downhill_steps = 0;
    return false;
}

static void take_step(MdSimulation *sim)
{
    MdFire *fire = &sim->fire;
    const Slope slope = slope_of(sim);
    const bool goes_on = adapt(fire, &slope);
    const double largest_move = LARGEST_MOVE * slope.spacing;
    /* No use in a step so long that even the typical force would be cut short. */
    fire->dt = fmin(fire->dt, sqrt(largest_move * sqrt(sim->total) / slope.force));
    const double keep = goes_on ? 1 - fire->mixing : 0;
    const double pull = fire->dt + (goes_on ? fire->mixing * slope.speed / slope.force : 0);

    double strain[6];
    for (int k = 0; k < 6; k++) {
        const double fastest = LARGEST_STRAIN * slope.box_length / fire->dt;
        const double v = keep * fire->box_velocity[k] + pull * slope.box_force[k];
        fire->box_velocity[k] = fmax(-fastest, fmin(v, fastest));
        strain[k] = fire->box_velocity[k] * fire->dt / slope.box_length;
    }
    strain_box(&sim->control, sim->setup.integrator.shears, strain);

    Backend *backend = sim->backend;
    backend->ops->set_control(backend, &sim->control);
    const Descent descent = {(float)keep, (float)pull, (float)fire->dt, (float)(largest_move / fire->dt)};
    backend->ops->run(backend, &(StepOp){STEP_DESCEND, .data = &descent}, sim->progress.step);
    if (sim->rules.has_sites)
        backend->ops->run(backend, &(StepOp){.kind = STEP_PLACE_SITES}, sim->progress.step);
    sim->progress.step++;
    forget_forces(sim);
}

bool run_minimizer(MdSimulation *sim, int64_t last, MdError *err)
{
    const bool was_placed = sim->fire.dt == 0;
    if (was_placed && !(hold_velocities(sim, err) && prepare_particles(sim, 0, 0, 0, err) && begin_minimizer(sim, err)))
        return false;
    if (!ensure_sums(sim, err))
        return false;
    while (sim->progress.step < last && !sim->progress.converged) {
        take_step(sim);
        if (!judge(sim, err))
            return false;
    }
    return true;
}
