#include "md/analysis/rdf.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "md/analysis/geometry.h"
#include "md/analysis/ideal_gas.h"
#include "md/analysis/subspace.h"
#include "md/model/memory.h"

/* Cells of half the range hold 42% fewer candidates than cells of the whole range. */
enum { CELLS_PER_RANGE = 2, BATCH = 512 };

/* The particles, wrapped and sorted into cells. Those beyond an open face belong to the outermost cells. */
typedef struct {
    const MdBox *box;
    int count[3], reach[3];
    int64_t total, *start; /* start[cell], and the end after the last. */
    double (*position)[3];
    int32_t *species, *particle;
    double nearest; /* A pair that is closer is at its nearest image. */
} Cells;

/* Candidates around one cell, relative to a point in it so that single precision is enough. */
typedef struct {
    const MdRdf *rdf;
    const Cells *cells;
    int64_t *pairs; /* This thread's histogram. */
    int64_t home, home_end;
    int count;
    float x[BATCH], y[BATCH], z[BATCH];
    int32_t offset[BATCH]; /* Of the candidate's species in the histogram. */
    int32_t particle[BATCH];
} Batch;

static int64_t histogram_size(const MdRdf *rdf)
{
    return (int64_t)rdf->species_count * rdf->species_count * rdf->bins;
}

bool md_rdf_start(MdRdf *rdf, const MdSystem *system, unsigned edges, double range, int bins, MdError *err)
{
    *rdf = (MdRdf){.bins = bins, .species_count = system->species_count, .range = range, .edges = edges};
    rdf->population = md_allocate(rdf->species_count, sizeof *rdf->population, "g(r)", err);
    int64_t *pairs = md_allocate(MD_TIME_BLOCKS * histogram_size(rdf), sizeof *pairs, "g(r)", err);
    for (int block = 0; pairs && block < MD_TIME_BLOCKS; block++)
        rdf->blocks[block].pairs = pairs + block * histogram_size(rdf);
    rdf->shells = md_allocate(bins, sizeof *rdf->shells, "g(r)", err);
    for (int bin = 0; rdf->shells && bin < bins; bin++)
        rdf->shells[bin] = md_ideal_shell(&system->box, edges, range * bin / bins, range * (bin + 1) / bins);
    rdf->excluded = md_allocate((int64_t)rdf->species_count * rdf->species_count, sizeof *rdf->excluded, "g(r)", err);
    for (int64_t k = 0; rdf->population && k < system->count; k++)
        if (system->species_of[k] != MD_LEFT_OUT)
            rdf->population[system->species_of[k]]++;
    return rdf->population && pairs && rdf->shells && rdf->excluded;
}

void md_rdf_exclude(MdRdf *rdf, const MdSystem *system, const MdExclusions *exclusions)
{
    rdf->exclusions = exclusions;
    for (int64_t k = 0; k < system->count; k++)
        for (int64_t entry = exclusions->first[k]; entry < exclusions->first[k + 1]; entry++) {
            const int a = system->species_of[k], b = system->species_of[exclusions->partners[entry]];
            if (a != MD_LEFT_OUT && b != MD_LEFT_OUT)
                rdf->excluded[a * rdf->species_count + b]++;
        }
}

void md_rdf_free(MdRdf *rdf)
{
    free(rdf->population);
    free(rdf->blocks[0].pairs);
    free(rdf->shells);
    free(rdf->excluded);
    *rdf = (MdRdf){0};
}

static bool size_cells(Cells *cells, const MdRdf *rdf, int64_t particles, MdError *err)
{
    static const double MOST_BOXES = 16;
    const double range = rdf->range, most = 4 * pow((double)particles, 1.0 / md_set_size(rdf->edges));
    const double width = fmax(range / CELLS_PER_RANGE, md_spacing_within(cells->box, rdf->edges, particles));
    cells->total = 1;
    cells->nearest = INFINITY;
    for (int edge = 0; edge < 3; edge++) {
        const double height = md_face_distance(cells->box, edge);
        const bool periodic = cells->box->boundary[edge] == MD_PERIODIC;
        if (periodic && !(range <= MOST_BOXES * height))
            return md_fail(err, MD_BAD_INPUT, "a range of %g spans more than %g boxes; choose a shorter one", range,
                           MOST_BOXES);
        cells->count[edge] = md_set_has(rdf->edges, edge) ? (int)fmax(1, fmin(height / width, most)) : 1;
        const double reach = ceil(range * cells->count[edge] / height);
        cells->reach[edge] = (int)(periodic ? reach : fmin(reach, cells->count[edge]));
        cells->nearest = periodic ? fmin(cells->nearest, height / 2) : cells->nearest;
        cells->total *= cells->count[edge];
    }
    return true;
}

static int64_t find_cell(const Cells *cells, const double position[3], double fraction[3])
{
    md_wrapped_fraction(cells->box, position, fraction);
    int64_t cell = 0;
    for (int edge = 2; edge >= 0; edge--) {
        const int count = cells->count[edge];
        cell = cell * count + (int)fmin(fmax(fraction[edge] * count, 0), count - 1);
    }
    return cell;
}

static void fill_cells(Cells *cells, const MdSystem *system)
{
    double fraction[3];
    for (int64_t k = 0; k < system->count; k++)
        cells->start[find_cell(cells, system->position[k], fraction)] += system->species_of[k] != MD_LEFT_OUT;
    for (int64_t cell = 0; cell < cells->total; cell++)
        cells->start[cell + 1] += cells->start[cell];
    for (int64_t k = 0; k < system->count; k++) {
        if (system->species_of[k] == MD_LEFT_OUT)
            continue;
        const int64_t slot = --cells->start[find_cell(cells, system->position[k], fraction)];
        md_box_position(cells->box, fraction, cells->position[slot]);
        cells->species[slot] = system->species_of[k];
        cells->particle[slot] = (int32_t)k;
    }
}

static void drop_excluded(const Batch *batch, int64_t slot, int first, int32_t entry[BATCH])
{
    const MdRdf *rdf = batch->rdf;
    const double nearest = batch->cells->nearest * rdf->bins / rdf->range;
    for (int k = first; k < batch->count; k++)
        if (entry[k] >= 0 && md_is_excluded(rdf->exclusions, batch->cells->particle[slot], batch->particle[k]) &&
            entry[k] - batch->offset[k] < nearest)
            entry[k] = -1;
}

/* Counts the pairs between the particle in `slot` and the candidates from `first` on. */
static void count_pairs(const Batch *batch, int64_t slot, int first)
{
    const MdRdf *rdf = batch->rdf;
    const double *at = batch->cells->position[slot], *centre = batch->cells->position[batch->home];
    const double scale = rdf->bins / rdf->range;
    const float x = (at[0] - centre[0]) * scale, y = (at[1] - centre[1]) * scale, z = (at[2] - centre[2]) * scale;
    const float outside = (float)rdf->bins;
    const int count = batch->count;
    int32_t entry[BATCH];
#pragma omp simd
    for (int k = first; k < count; k++) {
        const float dx = batch->x[k] - x, dy = batch->y[k] - y, dz = batch->z[k] - z;
        const float r = sqrtf(dx * dx + dy * dy + dz * dz);
        const int32_t inside = batch->offset[k] + (int32_t)(r < outside ? r : outside);
        entry[k] = r < outside ? inside : -1;
    }
    if (rdf->exclusions)
        drop_excluded(batch, slot, first, entry);
    /* Most candidates are out of range, in no order that a branch could predict. */
    int kept = 0;
    for (int k = first; k < count; k++) {
        const int32_t candidate = entry[k];
        entry[kept] = candidate;
        kept += candidate >= 0;
    }
    int64_t *pairs = batch->pairs + (int64_t)batch->cells->species[slot] * rdf->species_count * rdf->bins;
    for (int k = 0; k < kept; k++)
        pairs[entry[k]]++;
}

static void add_candidate(Batch *batch, int64_t slot, const double shift[3])
{
    const double *at = batch->cells->position[slot], *centre = batch->cells->position[batch->home];
    const double scale = batch->rdf->bins / batch->rdf->range;
    const int k = batch->count++;
    batch->x[k] = (at[0] + shift[0] - centre[0]) * scale;
    batch->y[k] = (at[1] + shift[1] - centre[1]) * scale;
    batch->z[k] = (at[2] + shift[2] - centre[2]) * scale;
    batch->particle[k] = batch->cells->particle[slot];
    batch->offset[k] = batch->cells->species[slot] * batch->rdf->bins;
}

static void count_batch(Batch *batch)
{
    for (int64_t slot = batch->home; slot < batch->home_end; slot++)
        count_pairs(batch, slot, 0);
    batch->count = 0;
}

static void count_within_home(Batch *batch)
{
    static const double NO_SHIFT[3] = {0};
    for (int64_t first = batch->home; first < batch->home_end; first += BATCH) {
        while (batch->count < BATCH && first + batch->count < batch->home_end)
            add_candidate(batch, first + batch->count, NO_SHIFT);
        for (int64_t slot = batch->home; slot < first + batch->count; slot++)
            count_pairs(batch, slot, slot < first ? 0 : (int)(slot - first + 1));
        batch->count = 0;
    }
}

/* `place` may lie outside the box, and then means an image of a cell. */
static void add_cell(Batch *batch, const int place[3])
{
    const Cells *cells = batch->cells;
    double shift[3] = {0};
    int64_t cell = 0;
    for (int edge = 2; edge >= 0; edge--) {
        const int count = cells->count[edge], inside = (place[edge] % count + count) % count;
        const int image = (place[edge] - inside) / count;
        if (image != 0 && cells->box->boundary[edge] != MD_PERIODIC)
            return;
        for (int axis = 0; axis < 3; axis++)
            shift[axis] += image * cells->box->edge[edge][axis];
        cell = cell * count + inside;
    }
    for (int64_t slot = cells->start[cell]; slot < cells->start[cell + 1]; slot++) {
        add_candidate(batch, slot, shift);
        if (batch->count == BATCH)
            count_batch(batch);
    }
}

/* Half of the cells around, so that each pair is met once. */
static void count_around(Batch *batch, int a, int b, int c)
{
    const int *count = batch->cells->count, *reach = batch->cells->reach;
    const int64_t cell = ((int64_t)c * count[1] + b) * count[0] + a;
    batch->home = batch->cells->start[cell];
    batch->home_end = batch->cells->start[cell + 1];
    if (batch->home == batch->home_end)
        return;
    count_within_home(batch);
    for (int dc = 0; dc <= reach[2]; dc++)
        for (int db = dc == 0 ? 0 : -reach[1]; db <= reach[1]; db++)
            for (int da = dc == 0 && db == 0 ? 1 : -reach[0]; da <= reach[0]; da++)
                add_cell(batch, (const int[3]){a + da, b + db, c + dc});
    count_batch(batch);
}

bool md_rdf_add(MdRdf *rdf, const MdSystem *system, int block, MdError *err)
{
    const char *what = "the cells of g(r)";
    const int64_t size = histogram_size(rdf), all_threads = size * omp_get_max_threads();
    Cells cells = {.box = &system->box};
    int64_t *pairs = NULL;
    const bool ready = size_cells(&cells, rdf, system->count, err) &&
                       (cells.start = md_allocate(cells.total + 1, sizeof *cells.start, what, err)) &&
                       (cells.position = md_allocate(system->count, sizeof *cells.position, what, err)) &&
                       (cells.species = md_allocate(system->count, sizeof *cells.species, what, err)) &&
                       (cells.particle = md_allocate(system->count, sizeof *cells.particle, what, err)) &&
                       (pairs = md_allocate(all_threads, sizeof *pairs, what, err));
    if (ready) {
        fill_cells(&cells, system);
#pragma omp parallel
        {
            Batch batch = {.rdf = rdf, .cells = &cells, .pairs = pairs + size * omp_get_thread_num()};
#pragma omp for collapse(2) schedule(dynamic)
            for (int c = 0; c < cells.count[2]; c++)
                for (int b = 0; b < cells.count[1]; b++)
                    for (int a = 0; a < cells.count[0]; a++)
                        count_around(&batch, a, b, c);
        }
        for (int64_t first = 0; first < all_threads; first += size)
            for (int64_t k = 0; k < size; k++)
                rdf->blocks[block].pairs[k] += pairs[first + k];
        rdf->blocks[block].frames++;
        rdf->blocks[block].inverse_volumes += 1 / md_box_volume(&system->box);
    }
    free(cells.start);
    free(cells.position);
    free(cells.species);
    free(cells.particle);
    free(pairs);
    return ready;
}

static double population(const MdRdf *rdf, int species)
{
    int64_t count = 0;
    for (int k = 0; k < rdf->species_count; k++)
        count += species == MD_ANY_SPECIES || species == k ? rdf->population[k] : 0;
    return (double)count;
}

/* How often a b was seen in this bin around an a. */
static double sightings(const MdRdf *rdf, const MdRdfBlock *block, int a, int b, int bin)
{
    const int species = rdf->species_count;
    if (a != MD_ANY_SPECIES)
        return (double)(block->pairs[(a * species + b) * rdf->bins + bin] +
                        block->pairs[(b * species + a) * rdf->bins + bin]);
    int64_t pairs = 0;
    for (int k = 0; k < species * species; k++)
        pairs += block->pairs[k * rdf->bins + bin];
    return 2 * (double)pairs;
}

/* The ratio of the sums over all blocks, and its error from the blocks' own ratios. */
static double ratio_of(const MdRdf *rdf, const double *seen, const double *expected, double *error)
{
    double all_seen = 0, all_expected = 0, ratios[MD_TIME_BLOCKS];
    bool has_all = true;
    for (int k = 0; k < MD_TIME_BLOCKS; k++) {
        all_seen += seen[k];
        all_expected += expected[k];
        ratios[k] = expected[k] > 0 ? seen[k] / expected[k] : 0;
        has_all &= rdf->blocks[k].frames > 0;
    }
    *error = has_all ? md_series_estimate(ratios, MD_TIME_BLOCKS).error : NAN;
    return all_expected > 0 ? all_seen / all_expected : 0;
}

void md_rdf_g(const MdRdf *rdf, int a, int b, double *g, double *errors)
{
    double pairs = population(rdf, a) * (population(rdf, b) - (a == b));
    for (int k = 0; k < rdf->species_count * rdf->species_count; k++)
        pairs -= a == MD_ANY_SPECIES || k == a * rdf->species_count + b ? (double)rdf->excluded[k] : 0;
    for (int bin = 0; bin < rdf->bins; bin++) {
        double seen[MD_TIME_BLOCKS], ideal[MD_TIME_BLOCKS];
        for (int k = 0; k < MD_TIME_BLOCKS; k++) {
            seen[k] = sightings(rdf, &rdf->blocks[k], a, b, bin);
            ideal[k] = pairs * rdf->shells[bin] * rdf->blocks[k].inverse_volumes;
        }
        g[bin] = ratio_of(rdf, seen, ideal, &errors[bin]);
    }
}

void md_rdf_coordination(const MdRdf *rdf, int a, int b, double *coordination, double *errors)
{
    double seen[MD_TIME_BLOCKS] = {0}, centres[MD_TIME_BLOCKS];
    for (int k = 0; k < MD_TIME_BLOCKS; k++)
        centres[k] = population(rdf, a) * (double)rdf->blocks[k].frames;
    for (int bin = 0; bin < rdf->bins; bin++) {
        for (int k = 0; k < MD_TIME_BLOCKS; k++)
            seen[k] += sightings(rdf, &rdf->blocks[k], a, b, bin);
        coordination[bin] = ratio_of(rdf, seen, centres, &errors[bin]);
    }
}

/* The lowest point between the first peak and the next rise above 1. The margin keeps noise from ending either. */
int md_rdf_first_minimum(const double *g, int bins)
{
    static const double PEAK = 1.2, VALLEY = 0.9;
    int bin = 0;
    while (bin < bins && g[bin] < PEAK)
        bin++;
    while (bin < bins && g[bin] > VALLEY)
        bin++;
    int lowest = bin;
    for (; bin < bins && g[bin] < 1; bin++)
        lowest = g[bin] < g[lowest] ? bin : lowest;
    return lowest < bins - 1 ? lowest : -1;
}
