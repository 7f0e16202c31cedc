#include "md/forces/coulomb/mesh_cpu.h"

#include <stdlib.h>

#include "md/model/memory.h"

static void free_mesh(void *scratch)
{
    CpuMesh *w = scratch;
#pragma omp critical(fftw_planner)
    for (int axis = 0; axis < 3; axis++) {
        fftwf_destroy_plan(w->forward[axis]);
        fftwf_destroy_plan(w->backward[axis]);
    }
    fftwf_free(w->nodes);
    fftwf_free(w->spectrum);
    fftwf_free(w->spare);
    free(w->inverse_moduli);
    free(w->plane_virial);
    *w = (CpuMesh){0};
}

/* One plan serves every plane and row, so all must be aligned alike. */
static int64_t aligned_count(int64_t waves)
{
    return (waves + 3) / 4 * 4;
}

/* Plans by estimate: timing them could pick another order of operations at each run. */
static void plan_axis(CpuMesh *w, int axis, fftwf_iodim64 along, fftwf_iodim64 across, Amplitude *from, Amplitude *to)
{
    const fftwf_iodim64 along_back = {along.n, along.os, along.is}, across_back = {across.n, across.os, across.is};
    fftwf_complex *in = (fftwf_complex *)from, *out = (fftwf_complex *)to;
#pragma omp critical(fftw_planner)
    {
        w->forward[axis] = fftwf_plan_guru64_dft(1, &along, 1, &across, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
        w->backward[axis] =
            fftwf_plan_guru64_dft(1, &along_back, 1, &across_back, out, in, FFTW_BACKWARD, FFTW_ESTIMATE);
    }
}

static void set_mesh(Cpu *cpu, const Mesh *mesh, CpuMesh *w)
{
    const int *size = mesh->size, factors = size[0] + size[1] + size[2], row_pairs = (size[1] + 1) / 2;
    free_mesh(w);
    w->mesh = *mesh;
    w->row_nodes = size[0] + LANES;
    w->row_waves = mesh->order ? aligned_count(waves_in_row(mesh)) : waves_in_row(mesh);
    w->plane_waves = w->row_waves * (mesh->order ? 2 * row_pairs : size[1]);
    w->inverse_moduli = md_allocate(factors, sizeof *w->inverse_moduli, "the mesh", &cpu->failure);
    w->plane_virial = md_allocate(size[1], sizeof *w->plane_virial, "the mesh", &cpu->failure);
    const size_t spectrum_bytes = (size_t)(size[2] * w->plane_waves) * sizeof(Amplitude);
    w->spectrum = fftwf_malloc(spectrum_bytes);
    w->spare = fftwf_malloc(mesh->order ? spectrum_bytes : 1);
    w->nodes = fftwf_alloc_real(mesh->order ? (size_t)(wave_rows(mesh) * w->row_nodes) : 1);
    if (!w->spectrum || !w->spare || !w->nodes)
        md_fail(&cpu->failure, MD_FAILURE, "there is no room for the %.3g GB of the Coulomb mesh",
                12e-9 * (double)node_count(mesh));
    if (!w->inverse_moduli || cpu->failure.count > 0)
        return;
    fill_inverse_moduli(mesh, w->inverse_moduli);
    if (mesh->order) {
        const int64_t row = w->row_waves;
        const fftwf_iodim64 each_x = {row, 1, 1}, each_pair = {row_pairs, 2 * row, 2 * row};
        plan_axis(w, 0, (fftwf_iodim64){size[0], 1, 1}, each_pair, w->spare, w->spectrum);
        plan_axis(w, 1, (fftwf_iodim64){size[1], row, row}, each_x, w->spare, w->spectrum);
        plan_axis(w, 2, (fftwf_iodim64){size[2], w->plane_waves, row}, each_x, w->spectrum, w->spare);
    }
}

CpuMesh *cpu_mesh_of(Cpu *cpu, const Force *force)
{
    const Mesh *mesh = &((const KSpace *)force->data)->mesh;
    CpuMesh *w = cpu_scratch(cpu, force, sizeof *w, free_mesh);
    if (w && memcmp(w->mesh.size, mesh->size, sizeof mesh->size) != 0)
        set_mesh(cpu, mesh, w);
    return cpu->failure.count == 0 ? w : NULL;
}

static void execute(fftwf_plan plan, Amplitude *from, Amplitude *to)
{
    fftwf_execute_dft(plan, (fftwf_complex *)from, (fftwf_complex *)to);
}

/* Two real rows go through one complex transform, as its real and imaginary parts. Their symmetry then parts them. */
void transform_plane(const CpuMesh *w, int z)
{
    const int nx = w->mesh.size[0], ny = w->mesh.size[1], waves = waves_in_row(&w->mesh);
    Amplitude *spare = &w->spare[z * w->plane_waves], *spectrum = &w->spectrum[z * w->plane_waves];
    float *nodes = &w->nodes[(int64_t)z * ny * w->row_nodes];
    for (int y = 0; y < ny; y++)
        for (int x = 0; x + 1 < w->mesh.order; x++)
            nodes[y * w->row_nodes + x] += nodes[y * w->row_nodes + nx + x];
    for (int y = 0; y < ny; y += 2) {
        const float *first = &nodes[y * w->row_nodes], *second = y + 1 < ny ? first + w->row_nodes : first;
        Amplitude *restrict both = &spare[y * w->row_waves];
        for (int x = 0; x < nx; x++)
            both[x] = (Amplitude){first[x], second[x]};
    }
    execute(w->forward[0], spare, spectrum);
    memset(spare, 0, (size_t)w->plane_waves * sizeof *spare);
    for (int y = 0; y < ny; y += 2) {
        const Amplitude *both = &spectrum[y * w->row_waves];
        Amplitude *restrict first = &spare[y * w->row_waves], *restrict second = first + w->row_waves;
        first[0].re = both[0].re;
        second[0].re = both[0].im;
        for (int x = 1; x < waves; x++) {
            const Amplitude a = both[x], b = both[nx - x];
            first[x] = (Amplitude){0.5F * (a.re + b.re), 0.5F * (a.im - b.im)};
            second[x] = (Amplitude){0.5F * (a.im + b.im), 0.5F * (b.re - a.re)};
        }
    }
    execute(w->forward[1], spare, spectrum);
}

void transform_plane_back(const CpuMesh *w, int z)
{
    const int nx = w->mesh.size[0], ny = w->mesh.size[1];
    Amplitude *spare = &w->spare[z * w->plane_waves], *spectrum = &w->spectrum[z * w->plane_waves];
    float *nodes = &w->nodes[(int64_t)z * ny * w->row_nodes];
    execute(w->backward[1], spectrum, spare);
    for (int y = 0; y < ny; y += 2) {
        const Amplitude *first = &spare[y * w->row_waves], *second = y + 1 < ny ? first + w->row_waves : first;
        Amplitude *restrict both = &spectrum[y * w->row_waves];
        both[0] = (Amplitude){first[0].re, second[0].re};
        for (int x = 1; 2 * x < nx; x++) {
            const Amplitude a = first[x], b = second[x];
            both[x] = (Amplitude){a.re - b.im, a.im + b.re};
            both[nx - x] = (Amplitude){a.re + b.im, b.re - a.im};
        }
        if (nx % 2 == 0)
            both[nx / 2] = (Amplitude){first[nx / 2].re, second[nx / 2].re};
    }
    execute(w->backward[0], spectrum, spare);
    for (int y = 0; y < ny; y++) {
        const float *part = (const float *)&spare[(y - y % 2) * w->row_waves] + y % 2;
        float *restrict row = &nodes[y * w->row_nodes];
        for (int64_t x = 0; x < nx; x++)
            row[x] = part[2 * x];
        for (int64_t x = 0; x + 1 < w->mesh.order; x++)
            row[nx + x] = part[2 * x];
    }
}

static Amplitude *columns_of(const CpuMesh *w, int y)
{
    return &w->spare[(int64_t)y * w->mesh.size[2] * w->row_waves];
}

Amplitude *transform_columns(const CpuMesh *w, int y)
{
    execute(w->forward[2], &w->spectrum[y * w->row_waves], columns_of(w, y));
    return columns_of(w, y);
}

void transform_columns_back(const CpuMesh *w, int y)
{
    execute(w->backward[2], columns_of(w, y), &w->spectrum[y * w->row_waves]);
}
