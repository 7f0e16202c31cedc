/* The thermostats that scale velocities, a kernel each. It is one block, which adds up the step's sums, moves the
 * barostat if there is one, and leaves a factor for the next kernel to apply. */
#include "cuda/runtime/sums.cuh"

constexpr int COUPLING_THREADS = 16 * WARP;

static __device__ void add_partials(const PartialSums &partials, double sums[STEP_SUMS])
{
    for (int k = threadIdx.x / WARP; k < STEP_SUMS; k += COUPLING_THREADS / WARP) { /* A warp for each sum. */
        const double total = partials.blocks[k] > 0 ? total_of(partials.of(k), partials.blocks[k]) : 0;
        if (threadIdx.x % WARP == 0)
            sums[k] = total;
    }
}

static __global__ void __launch_bounds__(COUPLING_THREADS)
    total_kernel(const __grid_constant__ PartialSums partials, double *sums)
{
    await_previous_kernel();
    add_partials(partials, sums);
}

void read_sums(Gpu &gpu, double sums[STEP_SUMS])
{
    gpu.device.reserve(gpu.halo_work.sums, STEP_SUMS, "sums", Memory::ON_HOST);
    gpu.device.launch(total_kernel, {1, COUPLING_THREADS, 0}, gpu.partials, gpu.halo_work.sums);
    gpu.device.wait();
    for (int k = 0; k < STEP_SUMS; k++)
        sums[k] = gpu.device.ok() ? gpu.halo_work.sums[k] : 0;
}

template <int KIND>
static __global__ void __launch_bounds__(COUPLING_THREADS)
    coupling_kernel(const __grid_constant__ Coupling coupling, const __grid_constant__ PartialSums partials,
                    Control *control, StepHalves halves)
{
    await_previous_kernel();
    /* The one thread that does the arithmetic works on a copy, which spares it a trip to memory for each number. */
    __shared__ Control copy;
    __shared__ double sums[STEP_SUMS];
    constexpr int WORDS = sizeof(Control) / sizeof(uint64_t);
    if (threadIdx.x < WORDS)
        reinterpret_cast<uint64_t *>(&copy)[threadIdx.x] = reinterpret_cast<const uint64_t *>(control)[threadIdx.x];
    add_partials(partials, sums);
    __syncthreads();
    if (threadIdx.x == 0 && !is_halted(&copy, halves.step))
        couple(KIND, &coupling, &copy, halves, sums);
    __syncthreads();
    if (threadIdx.x < WORDS)
        reinterpret_cast<uint64_t *>(control)[threadIdx.x] = reinterpret_cast<const uint64_t *>(&copy)[threadIdx.x];
}

void gpu_couple_step(Gpu &gpu, const StepOp &op, int64_t step)
{
    const Coupling &coupling = gpu.setup->coupling;
    const int kind = coupled_kind(&coupling);
    const auto kernel = kind == MD_RESCALE              ? coupling_kernel<MD_RESCALE>
                        : kind == MD_BERENDSEN          ? coupling_kernel<MD_BERENDSEN>
                        : kind == MD_NOSE_HOOVER        ? coupling_kernel<MD_NOSE_HOOVER>
                        : kind == MD_BUSSI              ? coupling_kernel<MD_BUSSI>
                        : kind == THERMOSTATS_OF_GROUPS ? coupling_kernel<THERMOSTATS_OF_GROUPS>
                                                        : coupling_kernel<MD_NO_THERMOSTAT>;
    gpu.device.launch(kernel, {1, COUPLING_THREADS, 0}, coupling, take_partial_sums(gpu, op), gpu.control,
                      halves_of(&op, step));
}
