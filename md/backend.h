/* The operations that the driver needs from a back end.
 *
 * The driver owns the order of a step; a back end owns memory and kernels. Operations may only be queued: `wait`
 * completes them, and reports the first failure since the back end was made. */
#ifndef MD_BACKEND_H
#define MD_BACKEND_H

#include "md/parallel/halo.h"
#include "md/setup.h"

#ifdef __cplusplus
extern "C" {
#endif

/* On one GPU, kernel launches limit the speed below the first count, and memory bandwidth above the second. */
enum { FEW_PARTICLES = 100000, MANY_PARTICLES = 1000000 };

enum { MOST_SAMPLES = 32 };

typedef struct Backend Backend;
typedef struct FrameJob FrameJob;

typedef struct {
    void (*destroy)(Backend *backend);
    bool (*wait)(Backend *backend, Control *control, MdError *err);
    MdUsage (*usage)(const Backend *backend); /* All but step_seconds. */

    /* These copy their arguments before they return. */
    void (*load)(Backend *backend, const Arrays *on_host); /* Skips those that are NULL. */
    void (*write_array)(Backend *backend, ArrayId id, size_t bytes, const void *on_host);
    void (*set_control)(Backend *backend, const Control *control);

    /* These three wait for their results. */
    void (*read)(Backend *backend, int64_t step, int extras, MdState *state); /* Its arrays by slot. */
    void (*read_array)(Backend *backend, ArrayId id, size_t bytes, void *on_host);
    void (*find_bounds)(Backend *backend, int64_t step, const Sorting *sorting, Bounds *bounds);

    /* These leave one of the back end's samples. The first follows forces with TALLY_ALL. */
    void (*measure)(Backend *backend, int64_t step, ThermoRules rules, int sample);
    void (*sum_flux)(Backend *backend, int64_t step, int sample);
    void (*sum_profile)(Backend *backend, int64_t step, int sample);

    /* Sorts the particles into cells and builds their lists, with more room if there was a shortfall. */
    void (*build_lists)(Backend *backend, int64_t step, const Grid *grid, const Sorting *sorting, Shortfall shortfall);

    /* These do nothing at a step that the control has halted. */
    void (*begin_forces)(Backend *backend, Pass pass);
    void (*add_force)(Backend *backend, int index, Pass pass); /* One pass of one of the setup's forces. */
    void (*run)(Backend *backend, const StepOp *op, int64_t step);

    /* May be NULL. Says that all of this step has been queued. The work tends to repeat from one round step to the
     * next. */
    void (*end_step)(Backend *backend, int64_t step, bool is_round);

    /* Fills the job's columns on the host, waits, and returns whether all numbers in them are finite. */
    bool (*read_frame)(Backend *backend, int64_t step, const FrameJob *job);
    /* Zeroed host memory that copies reach sooner, and that lasts as long as the back end. The CPU has none. */
    void *(*pinned_memory)(Backend *backend, size_t bytes);

    /* For several ranks. The first two wait for their results. */
    void (*read_sums)(Backend *backend, double sums[STEP_SUMS]);
    void (*select_halo)(Backend *backend, int64_t step, const HaloSelection *selection,
                        int *counts); /* By destination. */
    /* Sizes the buffers for the selected particles and for the incoming ones. */
    HaloBuffers (*open_halo)(Backend *backend, int incoming, size_t row_bytes, bool in_gpu_memory);
    void (*pack)(Backend *backend, int64_t step, ArrayId what);
    void (*unpack)(Backend *backend, int64_t step, ArrayId what, int count);
} BackendOps;

/* Each back end's own struct begins with this. */
struct Backend {
    const BackendOps *ops;
    bool fuses_constraints;
    ThermoSums *sums;            /* [sample], for the host to read after a wait. */
    double (*flux)[3];           /* [sample][row], likewise. */
    double (*profile)[BIN_SUMS]; /* [sample][bin], likewise. */
};

/* The slots that have neighbour lists. */
static inline int listed_count(const Arrays *arrays, const Grid *grid)
{
    return arrays->count + grid->subdomain.listed_ghosts;
}

/* The setup must outlive the back end. It begins with room for `count` particles, and emitters stay within that.
 * The estimates are for cells and lists alone. */
Backend *cpu_backend_create(int count, const Setup *setup, int threads, MdError *err);
double cpu_list_bytes(int count, const ForceNeeds *needs, const Grid *grid);

/* Without CUDA, md/driver/no_gpu.c stands in for these. */
int gpu_count(void);
bool gpu_probe(int index, MdDevice *device);
Backend *gpu_backend_create(int count, const Setup *setup, int index, MdError *err);
double gpu_list_bytes(int count, const ForceNeeds *needs, const Grid *grid);

#ifdef __cplusplus
}
#endif
#endif
