/* One stage of a run, in the user's units. A zeroed struct switches each option off. */
#ifndef MD_MODEL_STAGE_H
#define MD_MODEL_STAGE_H

#include "md/model/drives.h"

typedef enum { MD_NO_THERMOSTAT, MD_RESCALE, MD_BERENDSEN, MD_NOSE_HOOVER, MD_BUSSI, MD_LANGEVIN } MdThermostatKind;

/* As an input spells them, with NULL after the last. */
extern const char *const MD_THERMOSTAT_NAMES[];

typedef struct {
    MdThermostatKind kind;
    double temperature[2]; /* At the start and at the end of the stage. */
    double tau;
    int64_t every;         /* Steps between its turns; 0 leaves it to a rule. `langevin` acts in every step. */
    const uint8_t *member; /* [particle]: a group's members, or NULL for everyone. Not owned. */
    unsigned ignored_axes;
} MdThermostat;

enum { MD_MAX_THERMOSTATS = 8 };

typedef enum { MD_NO_BAROSTAT, MD_MTK, MD_C_RESCALE } MdBarostatKind;

/* Which of the free axes stretch together: all, x with y, or none. The last frees the tilts between them too. */
typedef enum { MD_ISOTROPIC, MD_SEMI_ISOTROPIC, MD_ANISOTROPIC, MD_TRICLINIC } MdAxisCoupling;

typedef struct {
    bool axes[6]; /* Which strains are free: xx, yy, zz, xy, xz, yz. */
    double pressure[6];
    MdAxisCoupling coupling;
} MdPressureTarget;

/* It takes its temperature from the stage's first thermostat, which it needs. */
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
    double max_move; /* Above 0, a step is shortened so that no particle goes further. */
    bool draws_velocities;
    double temperature; /* Of those velocities. */
    union {
        MdThermostat thermostat;
        MdThermostat thermostats[MD_MAX_THERMOSTATS]; /* Up to the first of no kind. Their groups may not overlap. */
    };
    MdBarostat barostat;
    MdMinimizer minimizer;
    double strain_rate[6];
    MdDrives drives;
    bool relativistic; /* With no thermostat, barostat, strain, minimiser, constraints or electrons. */
} MdStage;

static inline int md_thermostat_count(const MdStage *stage)
{
    int count = 0;
    while (count < MD_MAX_THERMOSTATS && stage->thermostats[count].kind != MD_NO_THERMOSTAT)
        count++;
    return count;
}

static inline const MdPressureTarget *md_pressure_target(const MdStage *stage)
{
    return stage->minimizer.enabled ? &stage->minimizer.target : &stage->barostat.target;
}

static inline bool md_stage_shears(const MdStage *stage)
{
    return stage->strain_rate[3] != 0 || stage->strain_rate[4] != 0 || stage->strain_rate[5] != 0;
}

static inline bool md_stage_strains(const MdStage *stage)
{
    return stage->strain_rate[0] != 0 || stage->strain_rate[1] != 0 || stage->strain_rate[2] != 0 ||
           md_stage_shears(stage);
}

static inline bool md_stage_changes_box(const MdStage *stage)
{
    const bool *is_free = md_pressure_target(stage)->axes;
    return md_stage_strains(stage) || is_free[0] || is_free[1] || is_free[2];
}

#endif
