/* A simulation, and the functions that work on a whole one. Each file listed below calls only those listed above it. */
#ifndef MD_DRIVER_SIMULATION_H
#define MD_DRIVER_SIMULATION_H

#include "md/model/tensor.h"
#include "md/parallel/domain.h"

/* Rows on their way from the back end to an observer. */
typedef struct {
    int queued, collected;
    unsigned queued_kinds[MOST_SAMPLES], collected_kinds[MOST_SAMPLES]; /* A bit for each MdRowKind. */
    int64_t step[MOST_SAMPLES];
    MdRow rows[MOST_SAMPLES];
    double (*flux)[3];
    MdBin *profile;
} Samples;

struct MdSimulation { /* NOLINT(clang-analyzer-optin.performance.Padding): a run has only one. */
    const MdModel *model;
    Scales scales;
    Setup setup;
    double clumping;
    bool on_gpu;
    int processors;
    bool has_started; /* Until then, a fault lies in the input. */
    Backend *backend;
    MdError failure; /* Of work on the host among the queued steps. The next wait reports it. */
    Domain *domain;  /* NULL on a lone rank. */
    int count;       /* Slots in a state: on a rank, those of its slice of the model. Emitters raise it. */

    /* Of all ranks. */
    int total, mobile; /* Particles, and those that are neither frozen nor virtual. */
    double total_mass; /* In the user's units. */
    int64_t population[MD_MAX_SPECIES];
    Tail tail;

    /* What a state holds beside the particles. Between calls, `control` is the same as the back end's. */
    MdProgress progress;
    MdFire fire;
    double earlier_heat[MD_MAX_GROUPS];
    MdState held; /* Only its array MD_HELD_VELOCITY, during a minimisation. */
    Control control;
    MdBox frame; /* For its origin and boundaries. */
    double rotation[3][3];
    int crowding;
    bool inspects_lists;

    /* The present stage. */
    StepRules rules;
    double dof; /* Degrees of freedom. */
    int acting_count, acting[MAX_FORCES];
    int moved; /* Mobile particles that its `moves` hold, on all ranks. */

    /* Caches and hints, which change no result. */
    bool has_forces, has_tallies, has_sums;
    ThermoSums sums;
    int64_t summed_step;
    int64_t loads; /* How often the back end has been given the particles. */
    Samples samples;
    MdState scratch;
    int dipole_count;
    double first_dipole[3]; /* Of the free charges among that many particles, as the model places them. */
    int64_t built_step, build_interval, stray_age;
    double busy_seconds;
};

static inline const MdStage *present_stage(const MdSimulation *sim)
{
    return &sim->model->stages[sim->progress.stage];
}

/* In a stage of dynamics. `baths` are those at that step, and count only with `max_move`. */
static inline double time_at(const MdSimulation *sim, int64_t step, const MdBaths *baths)
{
    return sim->progress.stage_first_time +
           (sim->setup.coupling.varies_dt ? baths->elapsed * sim->scales.time
                                          : (double)(step - sim->progress.stage_first_step) * present_stage(sim)->dt);
}

/* One component of an upright force, in the user's units and frame. */
static inline double users_force(const MdSimulation *sim, const double force[3], int axis)
{
    double turned[3];
    rotate_back(sim->rotation, force, sim->scales.force, turned);
    return turned[axis];
}

static inline bool has_frozen(const MdSimulation *sim)
{
    return sim->mobile - sim->moved + sim->setup.sites.count < sim->total;
}

static inline MdComm *comm_of(const MdSimulation *sim)
{
    return sim->model->system.comm;
}

static inline uint64_t noise_seed(const MdSimulation *sim)
{
    return sim->model->seed ^ (uint64_t)sim->progress.noise_salt;
}

static inline void forget_forces(MdSimulation *sim)
{
    sim->has_forces = sim->has_tallies = sim->has_sums = false;
}

/* forces/drives/moves.c */
const MdGroupVelocity *move_of(const MdSimulation *sim, int64_t particle); /* NULL if none holds it. */
Vec3 moved_velocity(const MdSimulation *sim, int64_t particle);            /* 0 if none does. */

/* particles/properties.c */
void admit_particles(MdSimulation *sim, int count); /* Raises the count to this. */
bool total_over_ranks(MdSimulation *sim, MdError *err);
void update_tail(MdSimulation *sim);                           /* After the count has changed. */
float inverse_mass(const MdSimulation *sim, int64_t particle); /* 0 if it is frozen or moved. */
void set_box(MdSimulation *sim, const MdBox *box);             /* From the user's frame. */
void find_periodic_axes(const MdSimulation *sim, bool is_periodic[3]);
/* A difference of fractions as a vector. */
void nearest_image(const MdSimulation *sim, const double fractions[3], double d[3]);
/* From slot b to slot a, by the nearest image. */
void state_separation(const MdSimulation *sim, const MdState *state, int a, int b, double d[3]);
int *slots_of_particles(const MdState *state, MdError *err); /* It needs free(). */

/* integrate/freedom.c: the degrees of freedom of all particles and of each thermostat, and where momentum is kept. */
bool count_dof(MdSimulation *sim, MdError *err);

/* forces/sites/first_places.c */
bool place_sites(const MdSimulation *sim, MdState *state, MdError *err);

/* parallel/exchange.c. On a lone rank, the first only waits and the others do nothing. */

/* Waits for the queued work, and leaves in the control whatever has halted any rank. */
bool await_ranks(MdSimulation *sim, MdError *err);
bool is_known_to_halt(const MdSimulation *sim, int64_t step);
void agree_on_halts(MdSimulation *sim, int64_t step);
void refresh_ghosts(MdSimulation *sim, int64_t step, ArrayId what);
/* Returns `sums`, or NULL if the back end's own will do. */
const double *sum_over_ranks(MdSimulation *sim, int64_t step, double sums[STEP_SUMS]);
void total_array_over_ranks(MdSimulation *sim, int64_t step, ArrayId what); /* Of one row of doubles. */
size_t halo_row_bytes(const MdSimulation *sim, ArrayId what);
/* Sends what the back end has finished packing, and fills its receive buffer. */
void send_halo(MdSimulation *sim, ArrayId what);

/* parallel/domain.c */

/* Replaces packed particles with those that this rank owns. With `keeps_cuts`, the state's are used if it has any. */
bool send_to_owners(MdSimulation *sim, const MdState *state, bool keeps_cuts, MdRows *rows, MdError *err);
/* Before a sort: passes on the particles that have left, fetches ghosts, and narrows the request to this rank. */
bool migrate_particles(MdSimulation *sim, int64_t step, const Sorting *sorting, LayoutRequest *request, MdError *err);

/* neighbors/rebuild.c */
LayoutRequest layout_request(const MdSimulation *sim, const double edge[3][3]);
/* Lets kernels run again, once the cause of a halt is gone. */
void lift_halt(MdSimulation *sim);
void queue_inspection(MdSimulation *sim, int64_t step); /* If one may be needed. */
bool build_lists(MdSimulation *sim, int64_t step, bool repeats_build, MdError *err);

/* particles/transfer.c */

/* Sends the particles to the back end, and builds their lists. */
bool load_state(MdSimulation *sim, const MdState *state, bool repeats_build, MdError *err);
/* Copies the slots and the saved arrays of a state from the back end, even after a fault. */
bool fetch_slots(MdSimulation *sim, int64_t step, int extras, MdState *state, MdError *err);
/* Whether a stored state has every array that this model saves. */
bool load_roles(MdSimulation *sim, MdError *err); /* Those of the present stage, on one rank. */
bool has_saved_arrays(const MdSimulation *sim, const MdState *state, MdError *err);

/* forces/evaluate.c */
void choose_forces(MdSimulation *sim); /* Those that act in the present stage. */
void queue_forces(MdSimulation *sim, int64_t step, Tally tally, AfterForces after);
void queue_tallies(MdSimulation *sim, int64_t step); /* Forces, energies and virials, with those of the constraints. */

/* driver/diagnose.c: both put the cause in `err`, and return false. */
bool explain_fault(MdSimulation *sim, Fault fault, int64_t step, MdError *err);
bool explain_constraints(const MdSimulation *sim, int cluster, int64_t step, MdError *err);

/* driver/halts.c */

/* If the control has halted the work before `*step`, removes the cause, and says where to go on. The second waits for
 * the work first. */
bool remove_halt(MdSimulation *sim, int64_t *step, MdError *err);
bool catch_up(MdSimulation *sim, int64_t *step, MdError *err);
/* Does nothing if they are known at this step; nor does ensure_sums. */
bool ensure_forces(MdSimulation *sim, bool with_tallies, MdError *err);

/* observe/measure.c */
bool catch_up_velocities(MdSimulation *sim, MdError *err); /* As a stage ends: see langevin.h. */
void queue_sums(MdSimulation *sim, int64_t step, int sample);
bool take_sums(MdSimulation *sim, int64_t step, int sample, MdError *err); /* Into `sums`, after a wait. */
bool ensure_sums(MdSimulation *sim, MdError *err);
void report_thermo(const MdSimulation *sim, int64_t step, double time, MdThermo *thermo);
double measured_virial(const MdSimulation *sim, int component); /* Tail included. */

/* integrate/beams/beam.c */
void configure_beam(MdSimulation *sim);
/* Stores a velocity as the present stage keeps it. */
bool set_velocity(const MdSimulation *sim, const double v[3], MdState *state, int slot, MdError *err);
/* For `lienard-wiechert`: recomputes the motion that other charges see (SIGNAL) from new velocities. */
bool restart_signals(const MdSimulation *sim, MdState *state, MdError *err);
/* Both, for a whole state whose velocities are gamma v for this `inverse_c`. */
bool convert_velocities(const MdSimulation *sim, double inverse_c, MdState *state, MdError *err);
bool emit_particles(MdSimulation *sim, int64_t step, MdError *err);

/* driver/state.c: starts anew from positions and velocities in the user's frame. `velocity` may be NULL, for zero. */
bool load_particles(MdSimulation *sim, const MdBox *box, const double (*position)[3], const double (*velocity)[3],
                    MdError *err);

/* Fills in all of a state but its arrays. */
void describe_state(const MdSimulation *sim, MdState *state);

/* observe/profile.c: it adds the ranks' sums up, in place. */
bool report_profile(const MdSimulation *sim, double (*sums)[BIN_SUMS], MdBin *bins, MdError *err);

/* observe/flux.c */
void report_flux(MdSimulation *sim, const double (*sums)[3], double (*flux)[3]);

/* observe/samples.c. `kinds` has a bit for each MdRowKind. */
unsigned rows_due(const MdObserver *observer, int64_t step);
bool rows_need_sums(const MdSimulation *sim, unsigned kinds);
void queue_rows(MdSimulation *sim, int64_t step, unsigned kinds);
bool collect_rows(MdSimulation *sim, MdError *err); /* After a wait, those from before a halt. */
bool hand_over_rows(MdSimulation *sim, const MdObserver *observer, MdError *err);

/* integrate/intervals.c */
int64_t thermostat_every(const MdStage *stage, const MdThermostat *thermostat);
int chain_links(const MdStage *stage, double dof);
int64_t barostat_every(const MdSimulation *sim); /* Once the rest of the barostat is configured. */

/* integrate/constraints/satisfy.c */
bool satisfy_constraints(MdSimulation *sim, MdState *state, MdError *err);

/* integrate/velocities.c */

/* Draws velocities, unless `temperature` (in the user's units) is negative, and puts the particles on their
 * constraints. After a minimisation they get back the velocities that it held. `inverse_c` is that of the stage
 * before. */
bool prepare_particles(MdSimulation *sim, double temperature, uint32_t draw, double inverse_c, MdError *err);
bool kick_group(MdSimulation *sim, const MdGroupVelocity *kick, MdError *err);
/* Keeps the velocities through a minimisation, for the next dynamics. */
bool hold_velocities(MdSimulation *sim, MdError *err);
/* For the thermostats that scale velocities: gives a little heat to particles at rest, and notes the velocity of the
 * centre of mass. A drift that may be noise counts only if it is more than heat would give. */
bool prepare_thermostats(MdSimulation *sim, bool may_stir, bool drift_may_be_noise, MdError *err);

/* integrate/minimize.c and driver/dynamics.c: both run until the step `last`, or until the minimiser converges. */
bool begin_minimizer(MdSimulation *sim, MdError *err); /* The particles must be at rest. */
bool run_minimizer(MdSimulation *sim, int64_t last, MdError *err);
bool run_dynamics(MdSimulation *sim, int64_t last, bool will_measure, const MdObserver *observer, MdError *err);

/* driver/stage.c */
bool configure_stage(MdSimulation *sim, MdError *err); /* Derives the present stage's settings. */
/* Gives a barostat the present kinetic energy and virial, and the back end the control. */
bool prime_baths(MdSimulation *sim, MdError *err);
double skin_in_stage(const MdSimulation *sim, int64_t stage);
bool begin_stage(MdSimulation *sim, int64_t stage, MdError *err);

#endif
