/* The long-range part of `pme` and `ewald`. It runs on a second stream, beside the short-range forces. */
#include <vector>

#include "cuda/forces/coulomb/mesh.cuh"
#include "cuda/forces/particle_loop.cuh"
#include "cuda/runtime/reduce.cuh"
#include "md/forces/coulomb/ewald.h"
#include "md/forces/coulomb/pme.h"

static int64_t wave_count(const Mesh &mesh)
{
    return int64_t(wave_rows(&mesh)) * waves_in_row(&mesh);
}

static void set_mesh(Device &device, const Mesh &mesh, GpuMesh &w)
{
    const char *what = "the Coulomb mesh";
    const int factors = mesh.size[0] + mesh.size[1] + mesh.size[2];
    std::vector<float> inverse_moduli(factors);
    fill_inverse_moduli(&mesh, inverse_moduli.data());
    device.wait();
    w.mesh = mesh;
    device.reserve(w.inverse_moduli, factors, what);
    device.copy(w.inverse_moduli, inverse_moduli.data(), factors * sizeof(float));
    device.reserve(w.spectrum, wave_count(mesh), what);
    device.zero(w.spectrum, wave_count(mesh) * sizeof(Amplitude));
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

/* A warp for each wave vector. */
static __global__ void sum_structure_factors(const __grid_constant__ Mesh mesh, Particles p, const Control *control,
                                             int64_t step, float unit, Amplitude *spectrum)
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
        re += fixed_charge(p.position[slot].type_charge) * phase.re;
        im -= fixed_charge(p.position[slot].type_charge) * phase.im;
    }
    const Amplitude sum = {float(unit * sum_across(re)), float(unit * sum_across(im))};
    if (threadIdx.x % WARP == 0)
        spectrum[wave] = sum;
}

static __global__ void __launch_bounds__(REDUCE_THREADS)
    solve_waves(const __grid_constant__ Mesh mesh, const Control *control, float alpha, const float *inverse_moduli,
                Amplitude *spectrum, Tally tally, double *parts)
{
    await_previous_kernel();
    const Metric to_fractions = control->to_fractions;
    const unsigned length = waves_in_row(&mesh), count = length * wave_rows(&mesh);
    ForceSum sums = zero_force_sum();
    for (unsigned wave = thread_index(); wave < count; wave += gridDim.x * REDUCE_THREADS) {
        const unsigned row = wave / length, z = row / mesh.size[1];
        solve_wave(&mesh, &to_fractions, alpha, inverse_moduli, wave - row * length, row - z * mesh.size[1], z,
                   &spectrum[wave], tally, &sums);
    }
    const float *w = sums.virial;
    if (tally != TALLY_NOTHING)
        leave_parts<6>({w[0], w[1], w[2], w[3], w[4], w[5]}, parts);
}

static void begin_potential(Gpu &gpu, const KSpace &kspace, GpuMesh &w, Pass pass)
{
    Device &device = gpu.device;
    const Coulomb &coulomb = gpu.setup->coulomb;
    if (!std::equal(w.mesh.size, w.mesh.size + 3, kspace.mesh.size))
        set_mesh(device, kspace.mesh, w);
    device.step_aside();
    if (pass.tally != TALLY_NOTHING)
        device.zero(w.virial, 6 * sizeof(double));
    if (w.mesh.order > 0)
        spread_charges(gpu, w, kspace.overflow, pass.step);
    else
        device.launch(sum_structure_factors, thread_for_each(wave_count(w.mesh) * WARP), w.mesh,
                      particles_at(&gpu.arrays, pass.step), gpu.control, pass.step, coulomb.unit, w.spectrum);
    device.switch_streams();
}

/* This runs beside the pairs, but is queued after them, so that they do not wait while the host launches it. */
static void finish_potential(Gpu &gpu, GpuMesh &w, Pass pass)
{
    Device &device = gpu.device;
    const Coulomb &coulomb = gpu.setup->coulomb;
    device.switch_streams();
    if (w.mesh.order > 0)
        w.fft.forward(device, w.nodes, w.spectrum);
    const Shape shape = reduce_shape(wave_count(w.mesh));
    device.launch(solve_waves, shape, w.mesh, gpu.control, coulomb.screening.alpha, w.inverse_moduli, w.spectrum,
                  pass.tally, w.virial_parts);
    if (pass.tally != TALLY_NOTHING)
        add_parts(device, w.virial_parts, shape.blocks, tallied_virials(pass.tally), w.virial);
    if (w.mesh.order > 0)
        w.fft.backward(device, w.spectrum, w.nodes);
    device.step_back();
}

/* An ORDER of 0 sums over the wave vectors directly. */
template <int ORDER>
struct KSpaceJob {
    Mesh mesh;
    Coulomb coulomb;
    const float *nodes;
    const Amplitude *spectrum;
    const double *virial;

    __device__ ForceSum operator()(const StepContext &c, int slot) const
    {
        double fraction[3];
        present_fraction(&c.particles, c.control, slot, fraction);
        const Potential potential =
            ORDER ? mesh_potential(&mesh, ORDER, nodes, fraction) : ewald_potential(&mesh, spectrum, fraction);
        const uint32_t type_charge = c.particles.position[slot].type_charge;
        ForceSum force_sum = kspace_force_sum(c.control, charge_of(&coulomb, type_charge), potential, c.pass.tally,
                                              virial, c.particles.count);
        add_applied_field(&coulomb, type_charge, &force_sum);
        return force_sum;
    }
};

template <int ORDER>
static void gather(Gpu &gpu, const GpuMesh &w, Pass pass)
{
    launch_particle_loop(gpu, KSpaceJob<ORDER>{w.mesh, gpu.setup->coulomb, w.nodes, w.spectrum, w.virial}, pass);
}

void gpu_kspace_pass(Gpu &gpu, const Force &force, Pass pass)
{
    GpuMesh &w = gpu.scratch<GpuMesh>(force);
    if (pass.index == EARLY_PASS)
        return begin_potential(gpu, gpu.data_of<KSpace>(force), w, pass);
    const int order = w.mesh.order;
    finish_potential(gpu, w, pass);
    gpu.device.await_side_stream();
    (order == 0   ? gather<0>
     : order == 4 ? gather<4>
     : order == 5 ? gather<5>
     : order == 6 ? gather<6>
     : order == 7 ? gather<7>
                  : gather<8>)(gpu, w, pass);
}
