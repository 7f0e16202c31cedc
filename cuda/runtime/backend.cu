/* The GPU back end: it makes what it holds, and hands each operation to its kernels. */
#include <new>

#include "cuda/runtime/gpu.cuh"

/* Another simulation in this process may have selected another card. */
static Gpu &gpu_of(Backend *backend)
{
    Gpu &gpu = *static_cast<Gpu *>(backend);
    gpu.device.select();
    return gpu;
}

static void destroy(Backend *backend)
{
    delete &gpu_of(backend);
}

static bool report(const Gpu &gpu, MdError *err)
{
    return md_pass_on(&gpu.device.failure, MD_FAILURE, err);
}

static bool wait_for(Backend *backend, Control *control, MdError *err)
{
    Gpu &gpu = gpu_of(backend);
    fetch_control(gpu, *control);
    return report(gpu, err);
}

/* As of the latest wait. */
static MdUsage usage(const Backend *backend)
{
    const Gpu &gpu = *static_cast<const Gpu *>(backend);
    return {gpu.pinned_status->list_nanoseconds / 1e9, 0, double(gpu.device.peak_bytes)};
}

static void sort_and_list(Backend *backend, int64_t step, const Grid *grid, const Sorting *sorting, Shortfall shortfall)
{
    Gpu &gpu = gpu_of(backend);
    const Grid before = gpu.grid;
    gpu.grid = *grid;
    gpu.builds++;
    step -= gpu.epoch;
    read_list_clock(gpu, -1);
    make_room(gpu, 0, shortfall.neighbors);
    sort_into_cells(gpu, step, *sorting);
    reserve_partial_sums(gpu);
    if (gpu.setup->needs.list_passes > 0)
        build_lists(gpu, step, before, shortfall);
    read_list_clock(gpu, 1);
    gpu.device.flush();
}

static void read_array(Backend *backend, ArrayId id, size_t bytes, void *on_host)
{
    Gpu &gpu = gpu_of(backend);
    gpu.device.copy(on_host, gpu.arrays.at[id], bytes);
    gpu.device.wait();
}

static void write_array(Backend *backend, ArrayId id, size_t bytes, const void *on_host)
{
    Gpu &gpu = gpu_of(backend);
    gpu.device.copy(gpu.arrays.at[id], on_host, bytes);
    gpu.device.wait();
}

static void begin_forces(Backend *backend, Pass pass)
{
    Gpu &gpu = gpu_of(backend);
    for (ArrayId id = FIRST_TALLIED_ARRAY; pass.tally == TALLY_ALL && id <= LAST_TALLIED_ARRAY; id++)
        if (gpu.arrays.at[id])
            gpu.device.zero(gpu.arrays.at[id], used_bytes(&gpu.setup->arrays.spec[id], gpu.arrays.count));
}

static void add_force(Backend *backend, int index, Pass pass)
{
#define AS_ENTRY(id, name, prefix, help) gpu_##prefix##_pass,
    static void (*const PASSES[])(Gpu &, const Force &, Pass) = {FORCE_KINDS(AS_ENTRY)};
#undef AS_ENTRY
    Gpu &gpu = gpu_of(backend);
    const Force &force = gpu.setup->forces[index];
    pass.step -= gpu.epoch;
    PASSES[force.kind](gpu, force, pass);
    if (pass.index == force.last_pass)
        pay_owed_inspection(gpu, pass.step);
    if (sums_energy(&force, pass))
        sum_energy(gpu, pass.step, index);
}

static void run(Backend *backend, const StepOp *op, int64_t step)
{
#define AS_ENTRY(id, prefix) gpu_##prefix##_step,
    static void (*const STEPS[])(Gpu &, const StepOp &, int64_t) = {STEP_KINDS(AS_ENTRY) gpu_close_rigid_step,
                                                                    gpu_open_rigid_step, gpu_langevin_rigid_step};
#undef AS_ENTRY
    Gpu &gpu = gpu_of(backend);
    STEPS[op->kind](gpu, *op, step - gpu.epoch);
}

static BackendOps gpu_ops()
{
    BackendOps ops = {};
    ops.destroy = destroy;
    ops.wait = wait_for;
    ops.usage = usage;
    ops.load = [](Backend *b, const Arrays *on_host) { load_arrays(gpu_of(b), *on_host); };
    ops.set_control = [](Backend *b, const Control *control) { store_control(gpu_of(b), *control); };
    ops.read = [](Backend *b, int64_t step, int extras, MdState *state) { read_slots(gpu_of(b), step, extras, state); };
    ops.read_array = read_array;
    ops.write_array = write_array;
    ops.find_bounds = [](Backend *b, int64_t step, const Sorting *sorting, Bounds *bounds) {
        find_bounds(gpu_of(b), step, *sorting, *bounds);
    };
    ops.measure = [](Backend *b, int64_t step, ThermoRules rules, int k) { measure(gpu_of(b), step, rules, k); };
    ops.sum_flux = [](Backend *b, int64_t step, int sample) { sum_flux(gpu_of(b), step, sample); };
    ops.sum_profile = [](Backend *b, int64_t step, int sample) { sum_profile(gpu_of(b), step, sample); };
    ops.end_step = [](Backend *b, int64_t step, bool is_round) { end_step(gpu_of(b), step, is_round); };
    ops.build_lists = sort_and_list;
    ops.begin_forces = begin_forces;
    ops.add_force = add_force;
    ops.run = run;
    ops.read_frame = [](Backend *b, int64_t step, const FrameJob *job) { return read_frame(gpu_of(b), step, *job); };
    ops.pinned_memory = [](Backend *b, size_t bytes) { return pinned_memory(gpu_of(b), bytes); };
    ops.read_sums = [](Backend *b, double *sums) { read_sums(gpu_of(b), sums); };
    ops.select_halo = [](Backend *b, int64_t step, const HaloSelection *selection, int *counts) {
        select_halo(gpu_of(b), step, *selection, counts);
    };
    ops.open_halo = [](Backend *b, int incoming, size_t bytes, bool on_gpu) {
        return open_halo(gpu_of(b), incoming, bytes, on_gpu);
    };
    ops.pack = [](Backend *b, int64_t step, ArrayId what) { pack_halo(gpu_of(b), step, what); };
    ops.unpack = [](Backend *b, int64_t step, ArrayId what, int count) { unpack_halo(gpu_of(b), step, what, count); };
    return ops;
}

static const BackendOps OPS = gpu_ops();

static void allocate(Gpu &gpu, int count)
{
    gpu.arrays.count = count;
    make_room(gpu, count, gpu.setup->needs.neighbors);
    reserve_status(gpu);
    reserve_thermo(gpu);
    upload_tables(gpu);
    find_busy_particles(gpu);
    gpu.fuses_constraints = find_free_particles(gpu, count);
    gpu.device.replays = count < FEW_PARTICLES && !gpu.setup->model->system.comm;
}

Backend *gpu_backend_create(int count, const Setup *setup, int index, MdError *err)
{
    Gpu *gpu = new (std::nothrow) Gpu();
    if (!gpu) {
        md_fail(err, MD_FAILURE, "the host is out of memory");
        return nullptr;
    }
    gpu->ops = &OPS;
    gpu->setup = setup;
    gpu->device.open(index);
    allocate(*gpu, count);
    if (report(*gpu, err))
        return gpu;
    destroy(gpu);
    return nullptr;
}
