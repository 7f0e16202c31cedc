/* Energies and the other sums of a measurement. */
#include "cuda/runtime/reduce.cuh"

/* A block for each total. */
static __global__ void __launch_bounds__(REDUCE_THREADS) reduce_blocks(const double *parts, int blocks, double *totals)
{
    await_previous_kernel();
    const int k = blockIdx.x;
    double sum = 0;
    for (int block = threadIdx.x; block < blocks; block += REDUCE_THREADS)
        sum = combine_sums(k, sum, parts[k * blocks + block]);
    sum = combine_block<1>({sum}, k == THERMO_LARGEST_FORCE2 ? 0 : -1);
    if (threadIdx.x == 0)
        totals[k] = combine_sums(k, totals[k], sum);
}

void add_parts(Device &device, const double *parts, int blocks, int count, double *totals)
{
    device.launch(reduce_blocks, {count, REDUCE_THREADS, 0}, parts, blocks, totals);
}

static __global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_particles(Particles p, const Control *control, ThermoRules rules, double *parts)
{
    await_previous_kernel();
    double sum[THERMO_SUMS] = {};
    for (int64_t slot = thread_index(); slot < p.count; slot += gridDim.x * REDUCE_THREADS)
        add_thermo_sums(&p, control, rules, slot, sum);
    leave_parts(sum, parts, THERMO_LARGEST_FORCE2);
}

static __global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_array(const void *array, MdNumberType type, int64_t count, int stride, double *parts)
{
    await_previous_kernel();
    double sum = 0;
    for (int64_t k = thread_index(); k < count; k += gridDim.x * REDUCE_THREADS)
        sum += summand(array, type, k * stride);
    leave_parts<1>({sum}, parts);
}

static void sum_array(Gpu &gpu, const void *array, MdNumberType type, int64_t count, int stride, double *total)
{
    const Shape shape = reduce_shape(count);
    gpu.device.zero(total, sizeof *total);
    gpu.device.launch(reduce_array, shape, array, type, count, stride, gpu.reduce_parts);
    add_parts(gpu.device, gpu.reduce_parts, shape.blocks, 1, total);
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
    sum_array(gpu, &particles_at(&gpu.arrays, step).force->w, MD_FLOAT, gpu.arrays.count, 4,
              &gpu.thermo_sums->energy[index]);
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
    add_parts(gpu.device, gpu.reduce_parts, shape.blocks, THERMO_SUMS, gpu.thermo_sums->sum);
    const ArrayTable &table = gpu.setup->arrays;
    for (int k = 0; k < gpu.setup->sum_count; k++) {
        const ArraySpec &spec = table.spec[gpu.setup->summed[k]];
        sum_array(gpu, gpu.arrays.at[twin_at(&table, gpu.setup->summed[k], step)], spec.type,
                  used_rows(&spec, gpu.arrays.count) * spec.width, 1, &gpu.thermo_sums->declared[k]);
    }
    gpu.device.launch(send_sums, {1, SUM_WORDS, 0}, gpu.thermo_sums, gpu.control, gpu.sums + sample);
}
