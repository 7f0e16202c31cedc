/* One stage of a run, in the user's units. A zeroed struct switches each option off. */
#ifndef MD_MODEL_STAGE_H
#define MD_MODEL_STAGE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { MD_NO_THERMOSTAT, MD_RESCALE, MD_BERENDSEN, MD_NOSE_HOOVER, MD_BUSSI, MD_LANGEVIN } MdThermostatKind;

/* As an input spells them, with NULL after the last. */
extern const char *const MD_THERMOSTAT_NAMES[];

typedef struct {
    MdThermostatKind kind;
    double temperature[2]; /* At the start and at the end of the stage. */
    double tau;
    int64_t every;         /* Steps between its turns; 0 leaves it to a rule. `langevin` acts in every step. */
    const uint8_t *member; /* [particle]: a group's members, or NULL for everyone. Not owned. */
} MdThermostat;

typedef enum { MD_NO_BAROSTAT, MD_MTK, MD_C_RESCALE } MdBarostatKind;

/* Which of the free axes stretch together: all, x with y, or none. */
typedef enum { MD_ISOTROPIC, MD_SEMI_ISOTROPIC, MD_ANISOTROPIC } MdAxisCoupling;

typedef struct {
    bool axes[3]; /* Which lengths may change. */
    double pressure[3];
    MdAxisCoupling coupling;
} MdPressureTarget;

/* It takes its temperature from the stage's thermostat, which it needs. */
typedef struct {
    MdBarostatKind kind;
    MdPressureTarget target;
    double tau;
    double compressibility; /* For `c-rescale`. */
    int64_t every;          /* As a thermostat's. With a strain rate it acts in every step. */
} MdBarostat;

typedef struct {
    bool enabled;              /* The stage's `steps` is then the most that it may take. */
    double force_tolerance;    /* On the longest force on any particle. */
    MdPressureTarget target;   /* With no free axis the box stays as it is. */
    double pressure_tolerance; /* On its excess along any axis; 0 leaves it to a rule. */
} MdMinimizer;

typedef struct {
    int64_t steps;
    double dt;
    bool draws_velocities;
    double temperature; /* Of those velocities. */
    MdThermostat thermostat;
    MdBarostat barostat;
    MdMinimizer minimizer;
    double strain_rate[3];
    bool relativistic; /* With no thermostat, barostat, strain, minimiser, constraints or electrons. */
} MdStage;

#endif
