/* The operations that the driver needs from a back end.
 *
 * The driver owns the order of a step; a back end owns memory and kernels. Operations may only be queued: `wait`
 * completes them, and reports the first failure since the back end was made. */
#ifndef MD_BACKEND_H
#define MD_BACKEND_H

#include "md/kernel/beam.h"
#include "md/kernel/coupling.h"
#include "md/kernel/electrons.h"
#include "md/kernel/mail.h"
#include "md/kernel/survey.h"
#include "md/md.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What bounds a step on one GPU: below the first, starting its kernels; above the second, reading its memory. */
enum { FEW_PARTICLES = 100000, MANY_PARTICLES = 1000000 };

typedef struct Backend Backend;

typedef struct {
    void (*destroy)(Backend *backend);
    bool (*wait)(Backend *backend, Control *control, MdError *err);
    MdUsage (*usage)(const Backend *backend); /* All but step_seconds. */

    /* These four are done with their arguments when they return. */
    void (*set_mesh)(Backend *backend, const Mesh *mesh, const float *sharpening);
    void (*load)(Backend *backend, int64_t step, const Particles *particles,
                 const MdState *state); /* Its optional arrays. */
    void (*set_control)(Backend *backend, const Control *control);
    void (*set_motion)(Backend *backend, const Motion *motion);

    /* These three wait for their results. */
    void (*read)(Backend *backend, int64_t step, int extras, MdState *state);
    void (*find_bounds)(Backend *backend, int64_t step, const Resort *resort, Bounds *bounds);
    void (*survey)(Backend *backend, int64_t step, Survey *survey); /* After forces with TALLY_ALL. */

    /* Sorts the particles into cells and builds their lists, with more room if `needs` asks for it. */
    void (*build_lists)(Backend *backend, int64_t step, const Grid *grid, const Resort *resort, Needs needs);

    void (*emit)(Backend *backend, const Emission *emission); /* The lists must be built next. */

    /* These do nothing once the control has halted them. */
    void (*begin_forces)(Backend *backend, Pass pass);     /* Starts what may run beside the sources: the waves. */
    void (*inspect_lists)(Backend *backend, int64_t step); /* Just before the first term. */
    void (*prepare_term)(Backend *backend, int index, Pass pass); /* The first of a many-body term's two passes. */
    void (*add_forces)(Backend *backend, Source source, Pass pass);
    void (*sum_energy)(Backend *backend, int64_t step, int index); /* Of the sources so far, for the survey. */
    void (*constrain)(Backend *backend, ConstraintPass pass);
    void (*sum_step)(Backend *backend, int64_t step, Tally tally); /* In place of THEN_CLOSE_AND_SUM's sums. */
    void (*push)(Backend *backend, Turn turn);
    void (*exchange_heat)(Backend *backend, const Electrons *electrons, int64_t step);
    void (*langevin)(Backend *backend, const Coupling *coupling, int64_t step);
    void (*couple)(Backend *backend, const Coupling *coupling, Turn turn, const double *sums); /* NULL for its own. */
    void (*scale_and_open)(Backend *backend, Turn turn);
    void (*descend)(Backend *backend, int64_t step, Descent descent);

    /* Shortcuts for constrained steps, which a back end may lack, or decline by returning false. */
    bool (*close_rigid)(Backend *backend, int64_t step); /* Constrains the velocities, then `sum_step`. */
    bool (*open_rigid)(Backend *backend, Turn turn);     /* `scale_and_open`, constrains the positions, and drifts. */

    /* For a team. The first two wait for their results. */
    void (*read_sums)(Backend *backend, double sums[STEP_SUMS]);
    void (*choose)(Backend *backend, int64_t step, const Choice *choice, int *counts); /* By addressee, from 0. */
    /* Makes room for the chosen particles and for those that will come. */
    Mailboxes (*open_mail)(Backend *backend, int incoming, bool in_gpu_memory);
    void (*pack)(Backend *backend, int64_t step, Cargo cargo);
    void (*unpack)(Backend *backend, int64_t step, Cargo cargo, int count);
} BackendOps;

/* Each back end's own struct begins with this. */
struct Backend {
    const BackendOps *ops;
};

/* The force field must outlive the back end. It begins with room for `count` particles, and emitters stay
 * within that. */
Backend *cpu_backend_create(int count, const ForceField *field, int threads, MdError *err);
double cpu_backend_bytes(int count, const ForceField *field, const Grid *grid);

/* Without CUDA, md/driver/no_gpu.c stands in for these. */
int gpu_count(void);
bool gpu_probe(int index, MdDevice *device);
Backend *gpu_backend_create(int count, const ForceField *field, int index, MdError *err);
double gpu_backend_bytes(int count, const ForceField *field, const Grid *grid);

#ifdef __cplusplus
}
#endif
#endif
