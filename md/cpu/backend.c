/* The CPU back end: its BackendOps. */
#include <omp.h>
#include <stdlib.h>

#include "md/cpu/cpu.h"
#include "md/model/memory.h"
#include "md/observe/frame.h"
#include "md/particles/export.h"

enum { LEAST_BLOCKS_A_THREAD = 4 }; /* With fewer, threads mostly wait at barriers. */

static bool is_idle(const Cpu *cpu, int64_t step)
{
    return cpu->failure.count > 0 || is_halted(&cpu->control, step);
}

static bool wait_for(Backend *backend, Control *control, MdError *err)
{
    const Cpu *cpu = (const Cpu *)backend;
    *control = cpu->control;
    return md_pass_on(&cpu->failure, MD_FAILURE, err);
}

static MdUsage usage(const Backend *backend)
{
    return (MdUsage){.list_seconds = ((const Cpu *)backend)->list_seconds};
}

static void load(Backend *backend, const Arrays *on_host)
{
    Cpu *cpu = (Cpu *)backend;
    if (!cpu_make_room(cpu, on_host->count, 0))
        return;
    cpu_set_count(cpu, on_host->count);
    for (ArrayId id = 0; id < MAX_ARRAYS; id++)
        if (on_host->at[id])
            memcpy(cpu->arrays.at[id], on_host->at[id], used_bytes(&cpu->setup->arrays.spec[id], on_host->count));
}

static void set_control(Backend *backend, const Control *control)
{
    ((Cpu *)backend)->control = *control;
}

static void read_into(Backend *backend, int64_t step, int extras, MdState *state)
{
    const Cpu *cpu = (const Cpu *)backend;
    const Particles p = particles_at(&cpu->arrays, step);
    memcpy(state->anchor, p.anchor, p.count * sizeof *p.anchor);
    const StateRows rows = {state->particle, state->offset, state->velocity, state->force, state->per_particle};
    for (int slot = 0; slot < p.count; slot++)
        export_slot(&p, &cpu->setup->integrator, slot, extras, &rows, slot);
}

static bool read_frame(Backend *backend, int64_t step, const FrameJob *job)
{
    const Cpu *cpu = (const Cpu *)backend;
    const Particles p = particles_at(&cpu->arrays, step);
    int finite = 1;
#pragma omp parallel for schedule(static) num_threads(cpu->threads) reduction(& : finite)
    for (int slot = 0; slot < p.count; slot++)
        finite &= put_frame_row(&p, &cpu->setup->integrator, job, slot);
    return finite;
}

static void read_array(Backend *backend, ArrayId id, size_t bytes, void *on_host)
{
    memcpy(on_host, ((const Cpu *)backend)->arrays.at[id], bytes);
}

static void write_array(Backend *backend, ArrayId id, size_t bytes, const void *on_host)
{
    memcpy(((Cpu *)backend)->arrays.at[id], on_host, bytes);
}

static void measure(Backend *backend, int64_t step, ThermoRules rules, int sample)
{
    Cpu *cpu = (Cpu *)backend;
    if (is_idle(cpu, step))
        return;
    ThermoSums *sums = &backend->sums[sample];
    const Setup *setup = cpu->setup;
    const Particles p = particles_at(&cpu->arrays, step);
    FOR_EACH_BLOCK (cpu, index) {
        const Block block = block_of(cpu, index);
        memset(block.sums->thermo, 0, sizeof block.sums->thermo);
        for (int slot = block.first; slot < block.end; slot++)
            add_thermo_sums(&p, &cpu->control, rules, slot, block.sums->thermo);
    }
    *sums = (ThermoSums){.baths = cpu->control.baths};
    memcpy(sums->energy, cpu->energy, sizeof sums->energy);
    for (int index = 0; index < cpu->blocks; index++)
        for (int k = 0; k < THERMO_SUMS; k++)
            sums->sum[k] = combine_sums(k, sums->sum[k], cpu->sums[index].thermo[k]);
    for (int k = 0; k < setup->sum_count; k++) {
        const Summands summands = summands_of(&setup->arrays, &cpu->arrays, setup->summed[k], step);
        for (int64_t item = 0; item < summands.count; item++)
            sums->declared[k] += summand(&summands, &p, item);
    }
}

static void sum_flux(Backend *backend, int64_t step, int sample)
{
    const Cpu *cpu = (const Cpu *)backend;
    const Flux *flux = &cpu->setup->flux;
    const Particles p = particles_at(&cpu->arrays, step);
    double(*sums)[3] = backend->flux + (int64_t)sample * flux_rows(flux);
    memset(sums, 0, flux_rows(flux) * sizeof *sums);
    for (int slot = 0; slot < p.count && !is_idle(cpu, step); slot++) {
        double fraction[3];
        present_fraction(&p, &cpu->control, slot, fraction);
        add_own_flux(flux, species_of(p.position[slot].type_charge), p.built[slot].particle, fraction, sums);
    }
}

static void build_lists(Backend *backend, int64_t step, const Grid *grid, const Sorting *sorting, Shortfall shortfall)
{
    Cpu *cpu = (Cpu *)backend;
    const double started = omp_get_wtime();
    cpu->grid = *grid;
    cpu->has_half_lists = gains_from_half_lists(cpu->setup, grid);
    if (!cpu_make_room(cpu, 0, shortfall.neighbors) || !cpu_sort(cpu, step, sorting) ||
        cpu->setup->needs.list_passes == 0)
        return;
    const Particles p = particles_at(&cpu->arrays, step);
    const int listed = listed_count(&cpu->arrays, grid), blocks = blocks_for(listed);
    int failed = 0;
#pragma omp parallel for schedule(dynamic, 4) num_threads(cpu->threads) reduction(+ : failed)
    for (int index = 0; index < blocks; index++)
        failed += !cpu->kernels->list(cpu, &p, block_among(cpu, listed, index));
    if (failed) {
        double bytes = 0;
        for (int index = 0; index < blocks; index++)
            bytes += (double)cpu->lists[index].capacity * sizeof(uint32_t);
        md_fail(&cpu->failure, MD_FAILURE,
                "the neighbour lists need about %.3g GB, and memory ran out at %.3g GB. Shorten the cutoff or the skin",
                bytes / 1e9 * blocks / fmax(1, blocks - failed), bytes / 1e9);
    }
    cpu->list_seconds += omp_get_wtime() - started;
}

void cpu_inspect_step(Cpu *cpu, const StepOp *op __attribute__((unused)), int64_t step)
{
    if (step < cpu->control.stray_step)
        return;
    const Particles p = particles_at(&cpu->arrays, step);
    FOR_EACH_BLOCK (cpu, index)
        cpu->kernels->inspect(cpu, &p, step, block_of(cpu, index));
}

static void begin_forces(Backend *backend, Pass pass)
{
    Cpu *cpu = (Cpu *)backend;
    if (is_idle(cpu, pass.step))
        return;
    cpu->threads = md_tune_threads(&cpu->tuner, cpu->list_seconds);
    for (ArrayId id = FIRST_TALLIED_ARRAY; pass.tally == TALLY_ALL && id <= LAST_TALLIED_ARRAY; id++)
        if (cpu->arrays.at[id])
            memset(cpu->arrays.at[id], 0, used_bytes(&cpu->setup->arrays.spec[id], cpu->arrays.count));
}

static void add_force(Backend *backend, int index, Pass pass)
{
    Cpu *cpu = (Cpu *)backend;
    const Force *force = &cpu->setup->forces[index];
    if (is_idle(cpu, pass.step))
        return;
    cpu->kernels->pass[force->kind](cpu, force, pass);
    if (!sums_energy(force, pass))
        return;
    cpu->energy[index] = 0;
    for (int block = 0; block < cpu->blocks; block++)
        cpu->energy[index] += cpu->sums[block].energy;
}

static void run(Backend *backend, const StepOp *op, int64_t step)
{
#define AS_ENTRY(id, prefix) [STEP_##id] = cpu_##prefix##_step,
    static void (*const STEPS[])(Cpu *, const StepOp *, int64_t) = {STEP_KINDS(AS_ENTRY)};
#undef AS_ENTRY
    if (!is_idle((Cpu *)backend, step))
        STEPS[op->kind]((Cpu *)backend, op, step);
}

static const BackendOps OPS = {
    .destroy = cpu_destroy,
    .wait = wait_for,
    .usage = usage,
    .load = load,
    .write_array = write_array,
    .set_control = set_control,
    .read = read_into,
    .read_array = read_array,
    .find_bounds = cpu_find_bounds,
    .measure = measure,
    .sum_flux = sum_flux,
    .sum_profile = cpu_sum_profile,
    .build_lists = build_lists,
    .begin_forces = begin_forces,
    .add_force = add_force,
    .run = run,
    .read_frame = read_frame,
    .read_sums = cpu_read_sums,
    .select_halo = cpu_select_halo,
    .open_halo = cpu_open_halo,
    .pack = cpu_pack,
    .unpack = cpu_unpack,
};

static const CpuKernels *best_kernels(void)
{
#ifdef MD_WITH_AVX512
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return &cpu_kernels_avx512;
#endif
#ifdef MD_WITH_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi"))
        return &cpu_kernels_avx2;
#endif
    return &cpu_kernels_baseline;
}

Backend *cpu_backend_create(int count, const Setup *setup, int threads, MdError *err)
{
    Cpu *cpu = md_allocate(1, sizeof *cpu, "the CPU back end", err);
    if (!cpu)
        return NULL;
    cpu->backend.ops = &OPS;
    cpu->kernels = best_kernels();
    cpu->setup = setup;
    cpu_set_count(cpu, count);
    cpu->threads = (int)fmax(1, fmin(threads, (double)cpu->blocks / LEAST_BLOCKS_A_THREAD));
    cpu->tuner = md_thread_tuner(cpu->threads);
    if ((cpu->backend.sums = md_allocate(MOST_SAMPLES, sizeof(ThermoSums), "sums", &cpu->failure)) &&
        (cpu->backend.flux =
             md_allocate((int64_t)MOST_SAMPLES * flux_rows(&setup->flux), sizeof(double[3]), "sums", &cpu->failure)) &&
        (cpu->backend.profile = md_allocate((int64_t)MOST_SAMPLES * setup->profile.bins, sizeof *cpu->backend.profile,
                                            "sums", &cpu->failure)) &&
        cpu_make_room(cpu, count, setup->needs.neighbors))
        return &cpu->backend;
    Control unused;
    wait_for(&cpu->backend, &unused, err);
    cpu_destroy(&cpu->backend);
    return NULL;
}
