/* The engine's public interface: build a simulation from a model, advance it, read its state.
 *
 * Everything is in the model's units and frame. How a run is cut into calls, and what is read in between, never changes
 * its result.
 *
 * If the model's system is one rank's slice, every rank makes the same calls, with the same number of steps. Results
 * are the whole system's, except that arrays by particle cover the slice. */
#ifndef MD_MD_H
#define MD_MD_H

#include "md/error.h"
#include "md/model/frame.h"
#include "md/model/model.h"
#include "md/model/state.h"

#ifdef __cplusplus
extern "C" {
#endif

const char *md_version(void);

typedef enum { MD_DEVICE_AUTO, MD_DEVICE_CPU, MD_DEVICE_GPU } MdDeviceKind;

typedef struct {
    MdDeviceKind kind;
    int gpu;     /* Which one, from 0. */
    int threads; /* For the CPU; 0 leaves it to a rule. */
} MdDeviceRequest;

typedef struct {
    MdDeviceKind kind; /* Never `auto`. */
    int gpu, threads;
    char name[256];
    char why_not_gpu[256]; /* If `auto` took the CPU. */
    double free_bytes;
    int processors; /* A GPU's multiprocessors. */
} MdDevice;

/* Finds a device on which a kernel really runs. */
bool md_choose_device(MdDeviceRequest request, MdDevice *device, MdError *err);

/* The same kind for all ranks. Those on one machine take its GPUs in turn from `gpu` on, or divide its cores. */
bool md_choose_rank_device(MdComm *comm, MdDeviceRequest request, MdDevice *device, MdError *err);

/* Those asked for, or else this rank's part of the cores; `comm` may be NULL. The loops that set a run up take
 * OpenMP's own count, which a program can set to this. */
int md_cpu_threads(const MdComm *comm, MdDeviceRequest request);

typedef enum { MD_ENERGY, MD_TEMPERATURE, MD_PRESSURE, MD_VOLUME, MD_DENSITY, MD_LENGTH, MD_FORCE } MdDimension;

/* A measured number. Every model has the first MD_FIXED_COLUMNS, from `temperature` to `pyz`. The parts of the
 * potential energy follow, such as "lj", "lj_2", "tail", "coulomb" and "bonds", and then what else the model declares.
 */
typedef struct {
    char name[MD_NAME_CAPACITY];
    MdDimension dimension;
    bool comes_with_stage; /* Until `first_stage`, it then holds `before`. */
    int first_stage;
    double before;
} MdColumn;

enum { MD_FIXED_COLUMNS = 14, MD_MAX_COLUMNS = 256 };

extern const MdColumn MD_FIXED_COLUMN[MD_FIXED_COLUMNS];

typedef struct {
    int column_count;
    MdColumn columns[MD_MAX_COLUMNS];
    double cutoff, skin;
    MdCoulomb coulomb;            /* The model's, with what the rules have picked. */
    double host_bytes, gpu_bytes; /* Estimates for one rank; the host's covers the model and one MdState too. */
} MdPlan;

/* What a run would use, without starting it. Fails if the model cannot run, on that device or at all. */
bool md_plan(const MdModel *model, const MdDevice *device, MdPlan *plan, MdError *err);

typedef struct MdSimulation MdSimulation;

/* Starts the model, or continues it from `resume` if that is not NULL. The model must outlive the simulation.
 * Particles that start on top of each other are MD_BAD_INPUT. */
MdSimulation *md_create(const MdModel *model, const MdDevice *device, const MdState *resume, MdError *err);
void md_destroy(MdSimulation *simulation);

const MdProgress *md_progress(const MdSimulation *simulation);
bool md_stage_finished(const MdSimulation *simulation);
bool md_finished(const MdSimulation *simulation);

/* Takes `steps` steps, or fewer if the stage ends first; a minimiser's iterations count as steps that take no time.
 * If the stage had finished, the next one begins. `will_measure` only saves md_measure a force evaluation.
 * After a failure the simulation can only be destroyed. */
bool md_advance(MdSimulation *simulation, int64_t steps, bool will_measure, MdError *err);

typedef struct {
    int64_t step;
    double time, temperature, kinetic, potential, total, conserved, pressure, volume, density;
    double pressure_tensor[6]; /* xx, yy, zz, xy, xz, yz */
    double largest_force;
    double heat_flux[3]; /* Times the volume, if the model asks for it. */
    int column_count;
    double column[MD_MAX_COLUMNS]; /* In the order of the plan's. */
} MdThermo;

/* Fails, rather than hand over a number that is not finite. */
bool md_measure(MdSimulation *simulation, MdThermo *thermo, MdError *err);

/* For each species, the sum over its particles of how many whole boxes each stands from the first along each periodic
 * edge; `charge` receives that sum weighted by charge. Their change is the net number of crossings of each face. */
bool md_count_images(MdSimulation *simulation, int64_t (*by_species)[3], double charge[3], MdError *err);

/* The same in a row for each species and one for the charge. A last row has the charge that was carried: that of each
 * ion and the net charge of each molecule, times how far it has moved since the start, as a fraction of the edge. */
bool md_measure_flux(MdSimulation *simulation, double (*flux)[3], MdError *err);

/* Sums over the particles in one bin of a profile. Each adds up over several samples too. */
typedef struct {
    double count, mass;
    double mobile_mass, dof, momentum[3], twice_kinetic; /* Of those that are neither frozen nor moved. */
    double volume, centre, samples;
} MdBin;

/* Fills one for each bin of the model's profile. */
bool md_measure_profile(MdSimulation *simulation, MdBin *bins, MdError *err);

typedef enum { MD_THERMO_ROW, MD_FLUX_ROW, MD_HEAT_FLUX_ROW, MD_PROFILE_ROW, MD_ROW_KINDS } MdRowKind;

typedef struct {
    MdRowKind kind;
    MdThermo thermo; /* With a flux or a profile, only its step and time. */
    const double (*flux)[3];
    const MdBin *profile;
} MdRow;

/* Rows are measured on the device as the steps go on, and handed over a little later. */
typedef struct {
    int64_t every[MD_ROW_KINDS];                                 /* At the multiples of this step; 0 for none. */
    bool (*take)(void *context, const MdRow *row, MdError *err); /* It may not use the simulation. */
    void *context;
} MdObserver;

/* As md_advance, with the rows of all steps but the last. On several ranks and in a minimisation, it ends at the first
 * step that has a row. */
bool md_advance_observed(MdSimulation *simulation, int64_t steps, bool will_measure, const MdObserver *observer,
                         MdError *err);

/* Copies the state into a zeroed or used MdState; `extras` is a sum of MD_WITH_*. */
bool md_read_state(MdSimulation *simulation, int extras, MdState *state, MdError *err);

/* Fills a zeroed frame, or one that this simulation has filled for the same request. That is much quicker than reading
 * a state. Fails, rather than hand over a number that is not finite. The fields last until md_frame_free or md_destroy.
 */
bool md_read_frame(MdSimulation *simulation, const MdFrameRequest *request, MdFrame *frame, MdError *err);
void md_frame_free(MdFrame *frame);

/* Puts the particles elsewhere, as when stored frames are evaluated. `velocity` may be NULL, for zero. */
bool md_place(MdSimulation *simulation, const MdBox *box, const double (*position)[3], const double (*velocity)[3],
              MdError *err);

/* This rank's, since md_create. */
typedef struct {
    double list_seconds; /* Sorting and list builds. */
    double step_seconds; /* Forces, integration and coupling. */
    double gpu_bytes;    /* The most that was held at once. */

    /* On several ranks. Waiting and messages are part of the times above. */
    double exchange_seconds;
    double sent_bytes, sent_messages; /* Ghosts, and particles that move to another rank. */
    double own_particles, ghosts;     /* At the latest list build. */
} MdUsage;

MdUsage md_usage(const MdSimulation *simulation);

#ifdef __cplusplus
}
#endif
#endif
