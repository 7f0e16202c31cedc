/* The long-range part of `pme` and `ewald` on the CPU, and the slab correction. */
#include "md/cpu/simd/lanes.h"
#include "md/forces/coulomb/ewald.h"
#include "md/forces/coulomb/pme_simd.h"
#include "md/forces/coulomb/slab.h"

/* With the order as a constant, the loops over a stencil unroll. */
#define FOR_EACH_ORDER(X) X(4) X(5) X(6) X(7) X(8)

MD_INLINE void spread_block(const Cpu *cpu, const CpuMesh *w, int order, const Particles *p, Block block, int first_z,
                            int end_z)
{
    Stencils s;
    find_fractions(cpu, p, block, &s);
    find_splines(&w->mesh, order, 2, &s);
    int touches = 0;
    for (int k = 0, size = w->mesh.size[2]; k < BLOCK; k++)
        touches |= wrapped_node(size, end_z - 1 - s.first[2][k] + size) < end_z - first_z + order - 1;
    if (!touches)
        return;
    for (int axis = 0; axis < 2; axis++)
        find_splines(&w->mesh, order, axis, &s);
    for (int slot = block.first; slot < block.end; slot++)
        spread_charge(w, order, &s, slot - block.first, charge_of(&cpu->setup->coulomb, p->position[slot].type_charge),
                      first_z, end_z);
}

/* A thread owns whole planes and goes through the particles in order, so no sum depends on the thread count. */
static void spread_planes(const Cpu *cpu, const CpuMesh *shared, const Particles *p, int first_z, int end_z)
{
    const CpuMesh w = *shared;
    const int64_t plane = w.mesh.size[1] * w.row_nodes;
    memset(&w.nodes[first_z * plane], 0, (size_t)((end_z - first_z) * plane) * sizeof(float));
    for (int index = 0; index < cpu->blocks; index++)
        switch (w.mesh.order) {
#define AS_CASE(order)                                                                                                 \
    case order:                                                                                                        \
        spread_block(cpu, &w, order, p, block_of(cpu, index), first_z, end_z);                                         \
        break;
            FOR_EACH_ORDER(AS_CASE)
#undef AS_CASE
        }
}

/* The waves of one y, whose rows are `stride` apart. Their padding is 0, and stays so. */
static void solve_plane(const Cpu *cpu, CpuMesh *w, int y, Amplitude *waves, int64_t stride, Tally tally)
{
    const Mesh mesh = w->mesh;
    const Metric to_fractions = cpu->control.to_fractions;
    const float alpha = cpu->setup->coulomb.screening.alpha, *inverse_moduli = w->inverse_moduli;
    const int length = (int)w->row_waves;
    double *virial = memset(w->plane_virial[y], 0, sizeof w->plane_virial[y]);
    for (int z = 0; z < mesh.size[2]; z++) {
        Amplitude *row = &waves[z * stride];
        ForceSum sums = zero_force_sum();
        if (tally == TALLY_NOTHING) {
            INDEPENDENT
            for (int x = 0; x < length; x++)
                solve_wave(&mesh, &to_fractions, alpha, inverse_moduli, x, y, z, &row[x], TALLY_NOTHING, NULL);
            continue;
        }
        for (int x = 0; x < length; x++)
            solve_wave(&mesh, &to_fractions, alpha, inverse_moduli, x, y, z, &row[x], TALLY_ALL, &sums);
        for (int k = 0; k < 6; k++)
            virial[k] += sums.virial[k];
    }
}

static void sum_structure_factors(const Cpu *cpu, CpuMesh *w, const Particles *p)
{
    enum { AT_ONCE = 32 };
    const Mesh *mesh = &w->mesh;
    const int length = waves_in_row(mesh);
#pragma omp parallel for num_threads(cpu->threads)
    for (int row = 0; row < wave_rows(mesh); row++)
        for (int first = 0; first < length; first += AT_ONCE) {
            const int count = length - first < AT_ONCE ? length - first : AT_ONCE;
            Phase sum[AT_ONCE] = {{0, 0}};
            for (int slot = 0; slot < p->count; slot++) {
                double fraction[3];
                present_fraction(p, &cpu->control, slot, fraction);
                const Phase step = phase_of(fraction[0]),
                            charge = {charge_of(&cpu->setup->coulomb, p->position[slot].type_charge), 0};
                Phase phase = turned(charge, row_phase(mesh, row, first, fraction));
                for (int x = 0; x < count; x++, phase = turned(phase, step))
                    sum[x] = (Phase){sum[x].re + phase.re, sum[x].im - phase.im};
            }
            for (int x = 0; x < count; x++)
                w->spectrum[(int64_t)row * length + first + x] = (Amplitude){(float)sum[x].re, (float)sum[x].im};
        }
}

static void solve_on_mesh(const Cpu *cpu, CpuMesh *w, const Particles *p, Tally tally)
{
    const int *size = w->mesh.size, parts = cpu->threads;
#pragma omp parallel num_threads(cpu->threads)
    {
#pragma omp for
        for (int part = 0; part < parts; part++) {
            const int first_z = size[2] * part / parts, end_z = size[2] * (part + 1) / parts;
            spread_planes(cpu, w, p, first_z, end_z);
            for (int z = first_z; z < end_z; z++)
                transform_plane(w, z);
        }
#pragma omp for
        for (int y = 0; y < size[1]; y++) {
            solve_plane(cpu, w, y, transform_columns(w, y), w->row_waves, tally);
            transform_columns_back(w, y);
        }
#pragma omp for
        for (int z = 0; z < size[2]; z++)
            transform_plane_back(w, z);
    }
}

static void find_potential(const Cpu *cpu, CpuMesh *w, Pass pass)
{
    const Particles p = particles_at(&cpu->arrays, pass.step);
    if (w->mesh.order) {
        solve_on_mesh(cpu, w, &p, pass.tally);
    } else {
        sum_structure_factors(cpu, w, &p);
#pragma omp parallel for num_threads(cpu->threads)
        for (int y = 0; y < w->mesh.size[1]; y++)
            solve_plane(cpu, w, y, &w->spectrum[y * w->row_waves], w->plane_waves, pass.tally);
    }
    memset(w->virial, 0, sizeof w->virial);
    for (int y = 0; y < w->mesh.size[1]; y++)
        for (int k = 0; k < 6; k++)
            w->virial[k] += w->plane_virial[y][k];
}

MD_INLINE void gather_block(const CpuMesh *w, int order, Stencils *s, int count, Potential potentials[BLOCK])
{
    for (int axis = 0; axis < 3; axis++)
        find_splines(&w->mesh, order, axis, s);
    for (int k = 0; k < count; k++)
        potentials[k] = gather_potential(w, order, s, k);
}

static void kspace_block(Cpu *cpu, const Particles *p, const Force *force, const Pass *pass, Block block)
{
    const CpuMesh *w = cpu->scratch[force - cpu->setup->forces].data;
    const int count = block.end - block.first;
    Stencils s;
    Potential potentials[BLOCK];
    find_fractions(cpu, p, block, &s);
    switch (w->mesh.order) {
#define AS_CASE(order)                                                                                                 \
    case order:                                                                                                        \
        gather_block(w, order, &s, count, potentials);                                                                 \
        break;
        FOR_EACH_ORDER(AS_CASE)
#undef AS_CASE
    default:
        for (int k = 0; k < count; k++)
            potentials[k] = ewald_potential(&w->mesh, w->spectrum,
                                            (double[]){s.fraction[0][k], s.fraction[1][k], s.fraction[2][k]});
    }
    const Coulomb *coulomb = &cpu->setup->coulomb;
    ForceSum force_sums[BLOCK];
    for (int k = 0; k < count; k++) {
        const uint32_t type_charge = p->position[block.first + k].type_charge;
        force_sums[k] = kspace_force_sum(&cpu->control, charge_of(coulomb, type_charge), potentials[k], pass->tally,
                                         w->virial, p->count);
        add_applied_field(coulomb, type_charge, &force_sums[k]);
    }
    finish_block(cpu, p, pass, block, force_sums);
}

void SIMD(cpu_kspace_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    CpuMesh *w = cpu_mesh_of(cpu, force);
    if (w && pass.index == EARLY_PASS)
        find_potential(cpu, w, pass);
    else if (w)
        cpu_run_blocks(cpu, kspace_block, cpu->arrays.count, force, pass);
}

static ForceSum slab_forces_on(const Cpu *cpu, const Particles *p, const Force *force,
                               Tally tally __attribute__((unused)), int slot)
{
    const Slab *slab = force->data;
    return slab_forces(slab, &cpu->setup->coulomb, cpu->arrays.at[slab->moments], p, &cpu->control, slot);
}

void SIMD(cpu_slab_pass)(Cpu *cpu, const Force *force, Pass pass)
{
    const Slab *slab = force->data;
    const Particles p = particles_at(&cpu->arrays, pass.step);
    double *moments = memset(cpu->arrays.at[slab->moments], 0, SLAB_MOMENTS * sizeof(double));
    for (int slot = 0; slot < p.count; slot++)
        add_slab_moments(slab, &cpu->setup->coulomb, &p, &cpu->control, slot, moments);
    cpu_run_particles(cpu, slab_forces_on, force, pass);
}
