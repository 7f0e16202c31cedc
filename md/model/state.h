/* A copy of everything that evolves. With its model, it continues a run bit for bit.
 *
 * The members are in the engine's own frame and units; the functions below give them in the user's. A checkpoint needs
 * to know none of them: it walks md_state_fields. */
#ifndef MD_MODEL_STATE_H
#define MD_MODEL_STATE_H

#include <stddef.h>
#include <stdint.h>

#include "md/model/stage.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MD_CHAIN_LENGTH = 3, MD_MAX_GROUPS = 256 };

/* Where a run stands. */
typedef struct {
    int64_t step;
    double time;
    int64_t stage;            /* The one that took the latest step; the next begins only when the run goes on. */
    int64_t stage_first_step; /* The step and time at which it began. */
    double stage_first_time;
    int64_t ramp_steps; /* Its length as it began: a ramp keeps it when the stage is extended. */
    int64_t converged;  /* 1 once a minimisation has met its tolerance. */
    int64_t rebuilds;
    int64_t noise_salt; /* Mixed into the seed, so that a run that starts from another's end draws fresh noise. */
} MdProgress;

/* The variables of thermostats and barostat. Tensors are xx, yy, zz, xy, xz, yz. */
typedef struct {
    double edge[3][3]; /* The box, upright. */
    double reservoir;  /* Energy that has left the particles. */
    double chain[MD_MAX_THERMOSTATS][MD_CHAIN_LENGTH], piston_chain[MD_CHAIN_LENGTH]; /* Nosé-Hoover friction rates. */
    double piston[6];                                                                 /* Strain rates. */
    double twice_kinetic[6], virial[6];                                               /* While the box moves. */
    double drift[3];                 /* The velocity at which a thermostat holds the centre of mass. */
    double heat[MD_MAX_THERMOSTATS]; /* What each has given in this stage. */
    double dt, elapsed;              /* With `max_move`: the latest step, and the stage's time. */
} MdBaths;

/* The variables of the FIRE minimiser. While `dt` is not 0, the velocities are its own and mean nothing physical. */
typedef struct {
    double dt, mixing;
    double dt_ceiling, ceiling_force; /* The longest step that seems stable, and the force at which that was learnt. */
    double last_force;
    int64_t downhill_steps;
    double box_velocity[6];
} MdFire;

typedef enum { MD_INT32, MD_UINT32, MD_INT64, MD_FLOAT, MD_DOUBLE, MD_UINT8 } MdNumberType;

static inline size_t md_number_bytes(MdNumberType type)
{
    return type == MD_UINT8 ? 1 : type == MD_INT64 || type == MD_DOUBLE ? 8 : 4;
}

/* An array that only some models have. Its name is part of the checkpoint format. */
typedef struct {
    char name[MD_NAME_CAPACITY];
    MdNumberType type;
    int width;
    bool per_particle; /* Its rows then go by particle, not by slot. */
    int64_t rows;
    void *data;
} MdArray;

enum { MD_MAX_STATE_ARRAYS = 16 };

/* During a minimisation: the velocities that it will give back, in the user's units and frame. */
#define MD_HELD_VELOCITY "held_velocity"

/* What to copy beside the state itself. */
enum { MD_WITH_FORCES = 1, MD_WITH_PER_PARTICLE = 2 };

typedef struct {
    int64_t count;
    MdProgress progress;
    MdBaths baths;
    MdFire fire;
    double earlier_heat[MD_MAX_GROUPS]; /* What each group got from its thermostats before this stage. */

    double origin[3], rotation[3][3]; /* From the user's frame to the upright one. */
    int64_t boundary[3];
    double length_unit, time_unit, energy_unit; /* The engine's units, in the user's. */
    double list_radius;                         /* Cutoff plus skin. */
    double built_edge[3][3];                    /* The box at the latest list build. */
    double quantum[3];                          /* The unit of `offset`, as a fraction of each edge. */
    int64_t crowding;                           /* How often the GPU has met a clump too dense for its bricks. */

    double light_speed; /* Above 0 in a relativistic stage, where `velocity` holds gamma v. */

    /* By slot: the order of the latest list build. */
    uint32_t *particle;
    double (*anchor)[3];  /* Unwrapped fractional position at that build. */
    int32_t (*offset)[3]; /* How far it has moved since. */
    float (*velocity)[3];
    float (*force)[3];        /* With MD_WITH_FORCES. */
    float (*per_particle)[7]; /* With MD_WITH_PER_PARTICLE: energy, then virial xx, yy, zz, xy, xz, yz. */

    int array_count;
    MdArray arrays[MD_MAX_STATE_ARRAYS];
} MdState;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order in which rows read best. */
    const char *name;
    MdNumberType type;
    int width;         /* Numbers in all, or for each particle. */
    bool per_particle; /* The member is then a pointer to `count` rows. */
    size_t member;     /* offsetof */
    int since;         /* The first checkpoint format that has it. In earlier ones it is 0. */
} MdStateField;

/* What a checkpoint must hold, apart from `count` and the optional arrays. The list ends with a NULL name. */
const MdStateField *md_state_fields(void);
void *md_state_field_data(const MdState *state, const MdStateField *field);

/* Makes room in a zeroed or used state; `extras` is a sum of MD_WITH_*. */
bool md_state_allocate(MdState *state, int64_t count, int extras, MdError *err);
/* Like md_state_allocate, but a change of `count` loses only the arrays by slot. */
bool md_state_resize(MdState *state, int64_t count, int extras, MdError *err);
void md_state_free(MdState *state);

/* NULL if the state has none of this name. */
const MdArray *md_state_array(const MdState *state, const char *name);
/* Adds an array, or replaces that of its name, and returns its numbers: a copy of `array.data`, or zeros. */
void *md_state_put_array(MdState *state, MdArray array, MdError *err);
void md_state_drop_arrays(MdState *state);

/* On several ranks: the ranks' states have one slot for each particle between them, and `particle` counts through all
 * slices. Afterwards each has those of its slice of `system`, in order and counted from 0, as all other functions
 * expect. */
bool md_state_bring_home(const MdSystem *system, int extras, MdState *state, MdError *err);

/* For md_comm_route: the rank whose slice of an MdSystem has the particle that a row begins with. */
int md_holder_of_row(const void *row, const void *context);

/* Whether a state that came from a file can be used: slots are a permutation, numbers are finite, the box is one. */
bool md_state_check(const MdState *state, MdError *err);

/* Unwrapped. */
static inline double md_state_fraction(const MdState *state, int64_t slot, int axis)
{
    return state->anchor[slot][axis] + state->offset[slot][axis] * state->quantum[axis];
}

/* In the user's units and frame, by particle. They only read the state, so any thread may call them. The
 * velocities of a minimisation are those that it holds for the next stage. */
void md_state_box(const MdState *state, MdBox *box);
void md_state_positions(const MdState *state, double (*unwrapped)[3]);
void md_state_velocities(const MdState *state, double (*velocity)[3]);
void md_state_forces(const MdState *state, double (*force)[3]);

/* The per-particle potential energy, tail corrections apart. */
void md_state_energies(const MdState *state, double *energy);

/* Each particle's share of the pressure tensor times the volume, as an energy, kinetic part included: xx, yy, zz, xy,
 * xz, yz. `mass` is by particle, and `energy_per_mv2` that of the unit system. */
void md_state_virials(const MdState *state, const double *mass, double energy_per_mv2, double (*virial)[6]);

#ifdef __cplusplus
}
#endif
#endif
