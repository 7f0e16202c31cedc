/* Particles are spread on a mesh with B-splines, whose transform is divided out after an FFT. With three points to the
 * shortest wave, an alias is at most 2^-ORDER of an amplitude. */
#include "md/analysis/structure_factor.h"

#include <fftw3.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "md/analysis/geometry.h"
#include "md/analysis/subspace.h"
#include "md/model/memory.h"
#include "md/model/tensor.h"
#include "md/model/terms.h"
#include "md/model/transform_size.h"

enum { ORDER = 8, POINTS_PER_WAVE = 3, MOST_WAVES = 4096 };

/* An FFT in place needs two more numbers in each row. */
static int row_length(const MdStructureFactor *factor)
{
    return 2 * (factor->size[2] / 2 + 1);
}

static bool size_mesh(MdStructureFactor *factor, const MdSystem *system, unsigned edges, MdError *err)
{
    double bytes = (double)system->species_count * sizeof(double);
    bool fits = true;
    for (int edge = 0; edge < 3; edge++) {
        factor->size[edge] = 1;
        if (!md_set_has(edges, edge))
            continue;
        if (system->box.boundary[edge] != MD_PERIODIC)
            return md_fail(err, MD_BAD_INPUT, "the structure factor needs a box that is periodic along all edges");
        const double *e = system->box.edge[edge];
        const double waves = ceil(factor->range * length3(e) / (2 * M_PI));
        fits &= waves <= MOST_WAVES;
        factor->highest[edge] = (int)fmin(waves, MOST_WAVES);
        factor->size[edge] = (int)md_smooth_size(POINTS_PER_WAVE * factor->highest[edge], 5);
        bytes *= factor->size[edge];
    }
    factor->stride = (int64_t)factor->size[0] * factor->size[1] * row_length(factor);
    return (fits && bytes < md_host_memory_available()) ||
           md_fail(err, MD_BAD_INPUT, "wave vectors up to %g need a mesh of %.3g GB or more; choose a shorter range",
                   factor->range, bytes / 1e9);
}

bool md_structure_factor_start(MdStructureFactor *factor, const MdSystem *system, unsigned edges, double range,
                               int bins, MdError *err)
{
    const char *what = "the structure factor";
    const int species = system->species_count;
    *factor = (MdStructureFactor){.bins = bins, .range = range};
    factor->width = MD_SHELL_PARTIALS + md_pair_count(species);
    if (!size_mesh(factor, system, edges, err) ||
        !(factor->sums = md_allocate((int64_t)bins * factor->width, sizeof(double), what, err)) ||
        !(factor->population = md_allocate(species, sizeof(double), what, err)) ||
        !(factor->mesh = md_allocate(factor->stride * species, sizeof(double), what, err)))
        return false;
    for (int64_t k = 0; k < system->count; k++)
        factor->population[system->species_of[k]]++;
    fftw_init_threads();
    fftw_plan_with_nthreads(omp_get_max_threads());
    factor->plan = fftw_plan_dft_r2c(3, factor->size, factor->mesh, (fftw_complex *)factor->mesh, FFTW_ESTIMATE);
    fftw_plan_with_nthreads(1);
    return true;
}

void md_structure_factor_free(MdStructureFactor *factor)
{
    if (factor->plan)
        fftw_destroy_plan(factor->plan);
    free(factor->sums);
    free(factor->population);
    free(factor->mesh);
    *factor = (MdStructureFactor){0};
}

/* The B-spline at t, t + 1, ..., which are the weights of the mesh points at and below a particle.
 * The engine's splines are in single precision, which is too little here. */
static void spline_weights(double t, double weight[ORDER])
{
    memset(weight, 0, ORDER * sizeof *weight);
    weight[0] = 1;
    for (int order = 2; order <= ORDER; order++)
        for (int k = order - 1; k >= 0; k--)
            weight[k] = ((t + k) * weight[k] + (k > 0 ? (order - t - k) * weight[k - 1] : 0)) / (order - 1);
}

static void spread(const MdStructureFactor *factor, const double fraction[3], double *mesh)
{
    double weight[3][ORDER];
    int point[3][ORDER];
    for (int edge = 0; edge < 3; edge++) {
        const int size = factor->size[edge], below = (int)(fraction[edge] * size);
        spline_weights(fraction[edge] * size - below, weight[edge]);
        for (int k = 0; k < ORDER; k++)
            point[edge][k] = (below - k + ORDER * size) % size;
    }
    for (int a = 0; a < ORDER; a++)
        for (int b = 0; b < ORDER; b++) {
            double *row = mesh + ((int64_t)point[0][a] * factor->size[1] + point[1][b]) * row_length(factor);
            for (int c = 0; c < ORDER; c++)
                row[point[2][c]] += weight[0][a] * weight[1][b] * weight[2][c];
        }
}

static double sinc(double x)
{
    return x == 0 ? 1 : sin(x) / x;
}

static void add_wave(MdStructureFactor *factor, const MdSystem *system, const int n[3], double q)
{
    const int *size = factor->size;
    const int64_t row = (int64_t)((n[0] + size[0]) % size[0]) * size[1] + (n[1] + size[1]) % size[1];
    const double *amplitude = factor->mesh + row * row_length(factor) + 2 * n[2];
    /* Off the plane n[2] = 0, a wave also stands for its opposite. */
    const double vectors = n[2] > 0 ? 2 : 1;
    const double spline = sinc(M_PI * n[0] / size[0]) * sinc(M_PI * n[1] / size[1]) * sinc(M_PI * n[2] / size[2]);
    const double scale = vectors / pow(spline, 2 * ORDER);
    double *sums = factor->sums + (int64_t)(q / factor->range * factor->bins) * factor->width;
    double *partial = sums + MD_SHELL_PARTIALS;
    sums[MD_SHELL_VECTORS] += vectors;
    sums[MD_SHELL_Q] += vectors * q;
    for (int a = 0; a < system->species_count; a++)
        for (int b = a; b < system->species_count; b++) {
            const double *first = amplitude + a * factor->stride, *second = amplitude + b * factor->stride;
            const double product = scale * (first[0] * second[0] + first[1] * second[1]);
            sums[MD_SHELL_TOTAL] += (a == b ? 1 : 2) * product / (double)system->count;
            *partial++ += product / sqrt(fmax(1, factor->population[a] * factor->population[b]));
        }
}

void md_structure_factor_add(MdStructureFactor *factor, const MdSystem *system)
{
    memset(factor->mesh, 0, factor->stride * system->species_count * sizeof *factor->mesh);
    for (int64_t k = 0; k < system->count; k++) {
        double fraction[3];
        md_wrapped_fraction(&system->box, system->position[k], fraction);
        spread(factor, fraction, factor->mesh + system->species_of[k] * factor->stride);
    }
    for (int species = 0; species < system->species_count; species++) {
        double *mesh = factor->mesh + species * factor->stride;
        fftw_execute_dft_r2c(factor->plan, mesh, (fftw_complex *)mesh);
    }

    double reciprocal[3][3];
    md_reciprocal_edges(&system->box, reciprocal);
    int n[3];
    for (n[0] = -factor->highest[0]; n[0] <= factor->highest[0]; n[0]++)
        for (n[1] = -factor->highest[1]; n[1] <= factor->highest[1]; n[1]++)
            for (n[2] = 0; n[2] <= factor->highest[2]; n[2]++) {
                double squared = 0;
                for (int axis = 0; axis < 3; axis++)
                    squared +=
                        pow(n[0] * reciprocal[0][axis] + n[1] * reciprocal[1][axis] + n[2] * reciprocal[2][axis], 2);
                const double q = 2 * M_PI * sqrt(squared);
                if (q > 0 && q / factor->range * factor->bins < factor->bins)
                    add_wave(factor, system, n, q);
            }
}
