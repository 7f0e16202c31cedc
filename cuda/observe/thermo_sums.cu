/* Energies and the other sums of a measurement. */
#include "cuda/runtime/reduce.cuh"

static __global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_particles(Particles p, const Control *control, ThermoRules rules, double *parts)
{
    await_previous_kernel();
    double sum[THERMO_SUMS] = {};
    for (int64_t slot = thread_index(); slot < p.count; slot += gridDim.x * REDUCE_THREADS)
        add_thermo_sums(&p, control, rules, slot, sum);
    leave_parts(sum, parts, THERMO_LARGEST_FORCE2);
}

constexpr int ARRAYS_AT_ONCE = 16;
static_assert(ARRAYS_AT_ONCE <= THERMO_SUMS, "They fit the parts.");

struct SomeSummands {
    Summands of[ARRAYS_AT_ONCE];
};

/* Each sum has `blocks` blocks. */
static __global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_arrays(const __grid_constant__ SomeSummands some, Particles p, int blocks, double *parts)
{
    await_previous_kernel();
    const Summands summands = some.of[blockIdx.x / blocks];
    double sum = 0;
    for (int64_t k = blockIdx.x % blocks * REDUCE_THREADS + threadIdx.x; k < summands.count;
         k += blocks * REDUCE_THREADS)
        sum += summand(&summands, &p, k);
    leave_parts<1>({sum}, parts);
}

static void sum_arrays(Gpu &gpu, int64_t step, const Summed *summed, int count, double *totals)
{
    SomeSummands some = {};
    int blocks = 1;
    for (int k = 0; k < count; k++) {
        some.of[k] = summands_of(&gpu.setup->arrays, &gpu.arrays, summed[k], step);
        blocks = std::max(blocks, reduce_shape(some.of[k].count).blocks / count);
    }
    gpu.device.zero(totals, count * sizeof *totals);
    gpu.device.launch(reduce_arrays, {count * blocks, REDUCE_THREADS, 0}, some, particles_at(&gpu.arrays, step), blocks,
                      gpu.reduce_parts);
    add_parts(gpu.device, gpu.reduce_parts, blocks, count, totals);
}

void reserve_thermo(Gpu &gpu)
{
    const size_t rows = flux_rows(&gpu.setup->flux);
    gpu.device.reserve(gpu.reduce_parts, THERMO_SUMS * MOST_REDUCE_BLOCKS, "sums");
    gpu.device.reserve(gpu.thermo_sums, 1, "sums");
    gpu.device.zero(gpu.thermo_sums, sizeof(ThermoSums));
    gpu.device.reserve(gpu.sums, MOST_SAMPLES, "sums", Memory::ON_HOST);
    gpu.device.reserve(gpu.flux, MOST_SAMPLES * rows, "sums", Memory::ON_HOST);
}

void sum_energy(Gpu &gpu, int64_t step, int index)
{
    const Summed energies = {ARRAY_FORCE, 3};
    sum_arrays(gpu, step, &energies, 1, &gpu.thermo_sums->energy[index]);
}

constexpr int SUM_WORDS = sizeof(ThermoSums) / sizeof(double), BATH_WORD = offsetof(ThermoSums, baths) / sizeof(double);

static __global__ void send_sums(const ThermoSums *sums, const Control *control, ThermoSums *on_host)
{
    await_previous_kernel();
    const int k = threadIdx.x;
    reinterpret_cast<double *>(on_host)[k] = k < BATH_WORD
                                                 ? reinterpret_cast<const double *>(sums)[k]
                                                 : reinterpret_cast<const double *>(&control->baths)[k - BATH_WORD];
}

void measure(Gpu &gpu, int64_t step, ThermoRules rules, int sample)
{
    const Shape shape = reduce_shape(gpu.arrays.count);
    gpu.device.zero(gpu.thermo_sums, sizeof gpu.thermo_sums->sum);
    gpu.device.launch(reduce_particles, shape, particles_at(&gpu.arrays, step), gpu.control, rules, gpu.reduce_parts);
    add_parts(gpu.device, gpu.reduce_parts, shape.blocks, THERMO_SUMS, gpu.thermo_sums->sum, THERMO_LARGEST_FORCE2);
    for (int k = 0; k < gpu.setup->sum_count; k += ARRAYS_AT_ONCE)
        sum_arrays(gpu, step, &gpu.setup->summed[k], std::min(gpu.setup->sum_count - k, ARRAYS_AT_ONCE),
                   &gpu.thermo_sums->declared[k]);
    gpu.device.launch(send_sums, {1, SUM_WORDS, 0}, gpu.thermo_sums, gpu.control, gpu.sums + sample);
}
