/* The long-range part of `pme` and `ewald`. It runs on a second stream, beside the short-range forces. */
#include "cuda/particle_loop.cuh"
#include "cuda/reduce.cuh"

static int64_t wave_count(const Mesh &mesh)
{
    return int64_t(wave_rows(&mesh)) * waves_in_row(&mesh);
}

void set_mesh(Gpu &gpu, const Mesh &mesh, const float *sharpening)
{
    Device &device = gpu.device;
    Waves &w = gpu.waves;
    const char *what = "the Coulomb mesh";
    const int factors = mesh.size[0] + mesh.size[1] + mesh.size[2];
    device.wait();
    w.mesh = mesh;
    device.reserve(w.sharpening, factors, what);
    device.copy(w.sharpening, sharpening, factors * sizeof(float));
    device.reserve(w.spectrum, wave_count(mesh), what);
    device.zero(w.spectrum, wave_count(mesh) * sizeof(Wave));
    device.reserve(w.virial, 6, what);
    device.reserve(w.virial_parts, 6 * MOST_REDUCE_BLOCKS, what);
    if (mesh.order > 0) {
        const size_t nodes = node_count(&mesh) + 3;
        device.reserve(w.nodes, nodes, what);
        device.reserve(w.sums, nodes, what);
        device.zero(w.sums, nodes * sizeof(int));
        w.fft.plan(device, mesh);
    }
    device.wait();
}

/* A warp for each wave. */
static __global__ void sum_structure_factors(const __grid_constant__ Mesh mesh, Particles p, const Control *control,
                                             int64_t step, float unit, Wave *spectrum)
{
    await_previous_kernel();
    const int64_t wave = thread_index() / WARP;
    const int row = wave / waves_in_row(&mesh);
    if (row >= wave_rows(&mesh) || is_halted(control, step))
        return;
    double re = 0, im = 0;
    for (int slot = threadIdx.x % WARP; slot < p.count; slot += WARP) {
        double fraction[3];
        present_fraction(&p, control, slot, fraction);
        const Phase phase = row_phase(&mesh, row, wave % waves_in_row(&mesh), fraction);
        re += tag_charge(p.site[slot].tag) * phase.re;
        im -= tag_charge(p.site[slot].tag) * phase.im;
    }
    const Wave sum = {float(unit * sum_across(re)), float(unit * sum_across(im))};
    if (threadIdx.x % WARP == 0)
        spectrum[wave] = sum;
}

static __global__ void __launch_bounds__(REDUCE_THREADS)
    solve_waves(const __grid_constant__ Mesh mesh, const Control *control, float alpha, const float *sharpening,
                Wave *spectrum, Tally tally, double *parts)
{
    await_previous_kernel();
    const Metric to_fractions = control->to_fractions;
    const unsigned length = waves_in_row(&mesh), count = length * wave_rows(&mesh);
    Outcome sums = no_outcome();
    for (unsigned wave = thread_index(); wave < count; wave += gridDim.x * REDUCE_THREADS) {
        const unsigned row = wave / length, z = row / mesh.size[1];
        solve_wave(&mesh, &to_fractions, alpha, sharpening, wave - row * length, row - z * mesh.size[1], z,
                   &spectrum[wave], tally, &sums);
    }
#pragma unroll
    for (int k = 0; k < 6 && k < tallied_virials(tally); k++)
        leave_part(k, sums.virial[k], parts);
}

void begin_waves(Gpu &gpu, Pass pass)
{
    Device &device = gpu.device;
    Waves &w = gpu.waves;
    const Electrics &electrics = gpu.field->electrics;
    device.step_aside();
    if (pass.tally != TALLY_NOTHING)
        device.zero(w.virial, 6 * sizeof(double));
    if (w.mesh.order > 0)
        spread_charges(gpu, pass.step);
    else
        device.launch(sum_structure_factors, thread_for_each(wave_count(w.mesh) * WARP), w.mesh,
                      particles_at(&gpu.arrays, pass.step), gpu.control, pass.step, electrics.unit, w.spectrum);
    device.switch_streams();
}

/* This runs beside the pairs, but is queued after them, so that they do not wait while the host launches it. */
static void finish_waves(Gpu &gpu, Pass pass)
{
    Device &device = gpu.device;
    Waves &w = gpu.waves;
    const Electrics &electrics = gpu.field->electrics;
    device.switch_streams();
    if (w.mesh.order > 0)
        w.fft.forward(device, w.nodes, w.spectrum);
    const Shape shape = reduce_shape(wave_count(w.mesh));
    device.launch(solve_waves, shape, w.mesh, gpu.control, electrics.screening.alpha, w.sharpening, w.spectrum,
                  pass.tally, w.virial_parts);
    if (pass.tally != TALLY_NOTHING)
        add_parts(device, w.virial_parts, shape.blocks, tallied_virials(pass.tally), w.virial);
    if (w.mesh.order > 0)
        w.fft.backward(device, w.spectrum, w.nodes);
    device.step_back();
}

/* An ORDER of 0 sums the waves directly. */
template <int ORDER>
struct WaveJob {
    Mesh mesh;
    Electrics electrics;
    const float *nodes;
    const Wave *spectrum;
    const double *virial;

    __device__ Outcome operator()(const StepContext &c, int slot) const
    {
        double fraction[3];
        present_fraction(&c.particles, c.control, slot, fraction);
        const Potential potential =
            ORDER ? mesh_potential(&mesh, ORDER, nodes, fraction) : ewald_potential(&mesh, spectrum, fraction);
        const uint32_t tag = c.particles.site[slot].tag;
        Outcome outcome =
            outcome_of_waves(c.control, charge_of(&electrics, tag), potential, c.pass.tally, virial, c.particles.count);
        add_applied_field(&electrics, tag, &outcome);
        return outcome;
    }
};

template <int ORDER>
static void gather(Gpu &gpu, Pass pass)
{
    const Waves &w = gpu.waves;
    launch_particle_loop(gpu, WaveJob<ORDER>{w.mesh, gpu.field->electrics, w.nodes, w.spectrum, w.virial}, pass);
}

void add_wave_forces(Gpu &gpu, Pass pass)
{
    const int order = gpu.waves.mesh.order;
    finish_waves(gpu, pass);
    gpu.device.await_side_stream();
    (order == 0   ? gather<0>
     : order == 4 ? gather<4>
     : order == 5 ? gather<5>
     : order == 6 ? gather<6>
     : order == 7 ? gather<7>
                  : gather<8>)(gpu, pass);
}
