/* What the files of the GPU back end share. */
#ifndef CUDA_RUNTIME_GPU_CUH
#define CUDA_RUNTIME_GPU_CUH

#include <memory>
#include <type_traits>

#include "cuda/neighbors/lists.cuh"
#include "cuda/particles/busy.cuh"
#include "md/backend.h"

/* Each block of a kernel leaves its part of the step's sums here, for the thermostat's kernel to add up. */
struct PartialSums {
    double *values; /* [sum][stride] */
    int stride;
    int blocks[STEP_SUMS]; /* How many blocks have left each sum. */

    __host__ __device__ const double *of(int sum) const
    {
        return &values[int64_t(sum) * stride];
    }
};

/* What picks the particles that go to other ranks. */
struct HaloWork {
    Region *destinations;
    int *counts;
    int64_t *matches;
    double *sums; /* In the host's memory. */
};

/* What each wait brings to the host. */
struct Status {
    Control control;
    int64_t list_nanoseconds;
    int64_t fetches; /* The last word to arrive. */
};

struct Gpu : Backend {
    Device device;
    const Setup *setup;
    const void *tables[MAX_TABLES]; /* The GPU's copies of the setup's tables. */
    std::shared_ptr<void> scratches[MAX_FORCES];

    Arrays arrays;
    Status *status, *pinned_status;
    Control *control; /* That of the status. */
    Control *staged;  /* In the host's memory, on its way to the GPU. */
    bool is_staged;
    int64_t fetches;
    int64_t epoch; /* Kernels count steps from here. It is even, so that twins keep their turns. */
    int64_t next_step;

    Grid grid;
    Grid *stored_grid; /* On the GPU, as the latest build of bricks has left it. */
    int *first_slot, *turn_order;
    uint64_t *keys; /* Narrower keys use its first part. */
    char *sort_space;
    Lists lists;
    int64_t builds; /* So that a force can tell when its own indices into the lists are out of date. */
    bool owes_inspection;
    Halo halo;
    HaloWork halo_work;

    const int *free_particles; /* Those that no constraint holds. */
    int free_count;
    BusyParticles busy;
    const Force *owed_bonded; /* Its pass is left to the kernel of the special pairs. */

    PartialSums partials;
    size_t partial_room;
    double *reduce_parts;
    ThermoSums *thermo_sums;
    int64_t *profile_words;
    bool *frame_is_finite; /* In the host's memory. */

    template <class T>
    T *array(ArrayId id) const
    {
        return static_cast<T *>(arrays.at[id]);
    }

    /* A copy of a force's data, or of a part of the setup, that points at the GPU's tables. */
    template <class T>
    T view(const T &on_host) const
    {
        T copy = on_host;
        for (int k = 0; sizeof copy >= sizeof *tables && k < setup->table_count; k++)
            if (const size_t offset = uintptr_t(setup->tables[k].pointer) - uintptr_t(&on_host); offset < sizeof copy)
                memcpy(reinterpret_cast<char *>(&copy) + offset, &tables[k], sizeof *tables);
        return copy;
    }

    template <class T>
    T data_of(const Force &force) const
    {
        return view(*static_cast<const T *>(force.data));
    }

    /* What a force keeps between its passes. It begins zeroed. */
    template <class T>
    T &scratch(const Force &force)
    {
        std::shared_ptr<void> &kept = scratches[&force - setup->forces];
        if (!kept)
            kept = std::make_shared<T>();
        return *static_cast<T *>(kept.get());
    }
};

/* What a force kernel needs to store its forces, kick and drift. */
struct StepContext {
    Particles particles;
    Control *control;
    Integrator integrator;
    Pass pass;
    unsigned wanted_sums; /* Bit k for sum k. */
    double *partials;
    int partial_stride;
};

constexpr int PLAIN_THREADS = 128;

/* These call `launch` with a value as a type, so that each value gets a kernel of its own. */
template <class Launch>
void with_flag(bool flag, Launch launch)
{
    if (flag)
        launch(std::true_type());
    else
        launch(std::false_type());
}

template <class Launch>
void with_tally(Tally tally, Launch launch)
{
    if (tally == TALLY_NOTHING)
        launch(std::integral_constant<Tally, TALLY_NOTHING>());
    else if (tally == TALLY_DIAGONAL)
        launch(std::integral_constant<Tally, TALLY_DIAGONAL>());
    else
        launch(std::integral_constant<Tally, TALLY_ALL>());
}

#define AS_DECLARATION(id, name, prefix, help) void gpu_##prefix##_pass(Gpu &gpu, const Force &force, Pass pass);
FORCE_KINDS(AS_DECLARATION)
#undef AS_DECLARATION
#define AS_DECLARATION(id, prefix) void gpu_##prefix##_step(Gpu &gpu, const StepOp &op, int64_t step);
STEP_KINDS(AS_DECLARATION)
AS_DECLARATION(, close_rigid)
AS_DECLARATION(, open_rigid)
AS_DECLARATION(, langevin_rigid)
#undef AS_DECLARATION

/* runtime/arrays.cu */
void make_room(Gpu &gpu, int count, int neighbors);
void upload_tables(Gpu &gpu);
void load_arrays(Gpu &gpu, const Arrays &on_host);
void read_slots(Gpu &gpu, int64_t step, int extras, MdState *state);

/* runtime/status.cu */
void reserve_status(Gpu &gpu);
void store_control(Gpu &gpu, Control control);
void fetch_control(Gpu &gpu, Control &control);
void end_step(Gpu &gpu, int64_t step, bool is_round);
void read_list_clock(Gpu &gpu, int sign); /* -1 as a build begins, and 1 as it ends. */

/* runtime/sums.cu. The last two also note that `blocks` blocks will leave their sums. */
void reserve_partial_sums(Gpu &gpu);
PartialSums take_partial_sums(Gpu &gpu, const StepOp &op);
StepContext step_context(Gpu &gpu, Pass pass, int blocks);
StepContext heating_context(Gpu &gpu, int64_t step, int blocks);

/* parallel/halo.cu */
void select_halo(Gpu &gpu, int64_t step, HaloSelection selection, int *counts);
HaloBuffers open_halo(Gpu &gpu, int incoming, size_t row_bytes, bool in_gpu_memory);
void pack_halo(Gpu &gpu, int64_t step, ArrayId what);
void unpack_halo(Gpu &gpu, int64_t step, ArrayId what, int count);

/* neighbors/cells.cu */
void find_bounds(Gpu &gpu, int64_t step, const Sorting &sorting, Bounds &bounds);
void sort_into_cells(Gpu &gpu, int64_t step, const Sorting &sorting);

/* neighbors/lists.cu, which calls plain_lists.cu or brick_lists.cu */
int most_tile_positions(const Device &device);
void build_lists(Gpu &gpu, int64_t step, const Grid &before, Shortfall shortfall);
void build_plain_lists(Gpu &gpu, int64_t step);
void build_brick_lists(Gpu &gpu, int64_t step);

/* neighbors/strays.cu */
void pay_owed_inspection(Gpu &gpu, int64_t step);

/* particles/busy.cu */
void find_busy_particles(Gpu &gpu);

/* integrate/constraints/fused.cu. False where its kernels would not serve. */
bool find_free_particles(Gpu &gpu, int count);

/* integrate/thermostat.cu */
void read_sums(Gpu &gpu, double sums[STEP_SUMS]);

/* observe/frame.cu */
bool read_frame(Gpu &gpu, int64_t step, const FrameJob &job);
void *pinned_memory(Gpu &gpu, size_t bytes);

/* observe/thermo_sums.cu */
void reserve_thermo(Gpu &gpu);
void sum_energy(Gpu &gpu, int64_t step, int index);
void measure(Gpu &gpu, int64_t step, ThermoRules rules, int sample);

/* observe/profile.cu */
void sum_profile(Gpu &gpu, int64_t step, int sample);

/* observe/flux.cu */
void sum_flux(Gpu &gpu, int64_t step, int sample);

#endif
