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
    Gpu &gpu = gpu_of(backend);
    for (cudaEvent_t event : {gpu.build_began, gpu.build_ended})
        if (event)
            cudaEventDestroy(event);
    delete &gpu;
}

static bool report(const Gpu &gpu, MdError *err)
{
    return md_pass_on(&gpu.device.failure, MD_FAILURE, err);
}

/* Kernels move the control sooner than a copy would. */
constexpr Shape CONTROL_SHAPE = {1, sizeof(Control) / sizeof(uint64_t), 0};

static __device__ void copy_control(const Control *from, Control *to)
{
    await_previous_kernel();
    reinterpret_cast<uint64_t *>(to)[threadIdx.x] = reinterpret_cast<const uint64_t *>(from)[threadIdx.x];
}

static __global__ void store_control(const __grid_constant__ Control value, Control *control)
{
    copy_control(&value, control);
}

static __global__ void fetch_control(const Control *control, Control *on_host)
{
    copy_control(control, on_host);
}

static bool wait_for(Backend *backend, Control *control, MdError *err)
{
    Gpu &gpu = gpu_of(backend);
    gpu.latest_only_reads = false;
    gpu.device.launch(fetch_control, CONTROL_SHAPE, gpu.control, gpu.pinned_control);
    gpu.device.wait();
    if (!report(gpu, err))
        return false;
    *control = *gpu.pinned_control;
    float milliseconds = 0;
    if (gpu.has_untimed_build)
        gpu.device.check(cudaEventElapsedTime(&milliseconds, gpu.build_began, gpu.build_ended));
    gpu.list_seconds += milliseconds / 1000;
    gpu.has_untimed_build = false;
    return true;
}

static MdUsage usage(const Backend *backend)
{
    const Gpu &gpu = *static_cast<const Gpu *>(backend);
    return {gpu.list_seconds, 0, double(gpu.device.peak_bytes)};
}

static void set_control(Backend *backend, const Control *control)
{
    Gpu &gpu = gpu_of(backend);
    gpu.device.launch(store_control, CONTROL_SHAPE, *control, gpu.control);
}

static void sort_and_list(Backend *backend, int64_t step, const Grid *grid, const Sorting *sorting, Shortfall shortfall)
{
    Gpu &gpu = gpu_of(backend);
    const Grid before = gpu.grid;
    gpu.grid = *grid;
    gpu.builds++;
    gpu.device.check(cudaEventRecord(gpu.build_began, gpu.device.stream));
    make_room(gpu, 0, shortfall.neighbors);
    sort_into_cells(gpu, step, *sorting);
    reserve_partial_sums(gpu);
    if (gpu.setup->needs.list_passes > 0)
        build_lists(gpu, step, before, shortfall);
    gpu.has_untimed_build = gpu.device.check(cudaEventRecord(gpu.build_ended, gpu.device.stream));
}

static void read_array(Backend *backend, ArrayId id, size_t bytes, void *on_host)
{
    Gpu &gpu = gpu_of(backend);
    gpu.device.copy(on_host, gpu.arrays.at[id], bytes);
    gpu.device.wait();
}

static void begin_forces(Backend *backend, Pass pass)
{
    Gpu &gpu = gpu_of(backend);
    if (gpu.arrays.at[ARRAY_COULOMB] && pass.tally == TALLY_ALL)
        gpu.device.zero(gpu.arrays.at[ARRAY_COULOMB], gpu.arrays.count * sizeof(float));
}

static void add_force(Backend *backend, int index, Pass pass)
{
#define AS_ENTRY(id, name, prefix, help) gpu_##prefix##_pass,
    static void (*const PASSES[])(Gpu &, const Force &, Pass) = {FORCE_KINDS(AS_ENTRY)};
#undef AS_ENTRY
    Gpu &gpu = gpu_of(backend);
    const Force &force = gpu.setup->forces[index];
    PASSES[force.kind](gpu, force, pass);
    if (pass.index == force.last_pass)
        pay_owed_inspection(gpu, pass.step);
    if (sums_energy(&force, pass))
        sum_energy(gpu, pass.step, index);
}

static void run(Backend *backend, const StepOp *op, int64_t step)
{
#define AS_ENTRY(id, prefix) gpu_##prefix##_step,
    static void (*const STEPS[])(Gpu &, const StepOp &, int64_t) = {STEP_KINDS(AS_ENTRY) gpu_close_water_step,
                                                                    gpu_open_water_step};
#undef AS_ENTRY
    STEPS[op->kind](gpu_of(backend), *op, step);
}

static BackendOps gpu_ops()
{
    BackendOps ops = {};
    ops.destroy = destroy;
    ops.wait = wait_for;
    ops.usage = usage;
    ops.load = [](Backend *b, const Arrays *on_host) { load_arrays(gpu_of(b), *on_host); };
    ops.set_control = set_control;
    ops.read = [](Backend *b, int64_t step, int extras, MdState *state) { read_slots(gpu_of(b), step, extras, state); };
    ops.read_array = read_array;
    ops.find_bounds = [](Backend *b, int64_t step, const Sorting *sorting, Bounds *bounds) {
        find_bounds(gpu_of(b), step, *sorting, *bounds);
    };
    ops.measure = [](Backend *b, int64_t step, ThermoSums *sums) { measure(gpu_of(b), step, *sums); };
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
    Device &device = gpu.device;
    gpu.arrays.count = count;
    make_room(gpu, count, gpu.setup->needs.neighbors);
    device.reserve(gpu.control, 1, "the step's control");
    device.zero(gpu.control, sizeof(Control));
    device.reserve(gpu.pinned_control, 1, "the step's control", Memory::ON_HOST);
    reserve_thermo(gpu);
    upload_tables(gpu);
    gpu.fuses_water = assign_water_threads(gpu, count);
    device.check(cudaEventCreate(&gpu.build_began));
    device.check(cudaEventCreate(&gpu.build_ended));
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
