#include "tests/support/probe.h"

#include <math.h>
#include <string.h>

#include "md/neighbors/layout.h"
#include "tests/support/neighbors.h"
#include "tests/support/statistics.h"

static const double ALPHA = 0.3, R0 = 4, DEPTH[2][2] = {{0.05, 0.07}, {0.07, 0.04}};

/* As an alloy it also embeds each particle, with the energy EMBEDDING rho^2, in densities WEIGHT (PROBE_CUTOFF - r)^2.
 * The first index is the receiver's species. */
static const double EMBEDDING[2] = {0.02, 0.03}, WEIGHT[2][2] = {{0.05, 0.03}, {0.08, 0.06}};

/* Single precision leaves about 1e-6 of each term; one pair among even 5000 is 1e-4 of their sum. */
static const double ROUNDING = 1e-5;

/* A pair this near the cutoff may fall on either side of it. */
static const double DOUBT = 5e-6;

static double probe_energy(int a, int b, double r, double *slope)
{
    const double x = exp(-ALPHA * (r - R0));
    *slope = -2 * ALPHA * DEPTH[a][b] * (x * x - x);
    return DEPTH[a][b] * (x * x - 2 * x);
}

enum { TABLE_POINTS = 1000 };

static void write_table(void)
{
    FILE *file = fopen(scratch_path("probe.table"), "w");
    assert_non_null(file);
    for (int pair = 0; pair < 3; pair++) {
        fprintf(file, "PAIR%d\nN %d\n\n", pair, TABLE_POINTS);
        for (int k = 1; k <= TABLE_POINTS; k++) {
            double slope;
            const double r = 0.2 + 2.4 * k / TABLE_POINTS, energy = probe_energy(pair / 2, pair > 0, r, &slope);
            fprintf(file, "%d %.15g %.15g %.15g\n", k, r, energy, -slope);
        }
        fputc('\n', file);
    }
    fclose(file);
}

static void write_alloy(void)
{
    const double dr = 2.6 / TABLE_POINTS, drho = 20.0 / TABLE_POINTS;
    FILE *file = fopen(scratch_path("probe.eam.fs"), "w");
    assert_non_null(file);
    fprintf(file, "probe\n\n\n2 A B\n%d %.15g %d %.15g %.15g\n", TABLE_POINTS, drho, TABLE_POINTS, dr, PROBE_CUTOFF);
    for (int giver = 0; giver < 2; giver++) {
        fprintf(file, "1 1.0 1.0 fcc\n");
        for (int k = 0; k < TABLE_POINTS; k++)
            fprintf(file, "%.15g\n", EMBEDDING[giver] * pow(k * drho, 2));
        for (int k = 0; k < 2 * TABLE_POINTS; k++)
            fprintf(file, "%.15g\n", WEIGHT[k / TABLE_POINTS][giver] * pow(PROBE_CUTOFF - k % TABLE_POINTS * dr, 2));
    }
    for (int pair = 0; pair < 3; pair++)
        for (int k = 0; k < TABLE_POINTS; k++) {
            double slope;
            fprintf(file, "%.15g\n", k * dr * probe_energy(pair / 2, pair > 0, k * dr, &slope));
        }
    fclose(file);
}

static const char *const PROBE_TEXT[] = {
    [FORMULA] = "style = \"morse\"; cutoff = 2.5; coeffs = ("
                "{ between = [\"A\", \"A\"]; d0 = 0.05; alpha = 0.3; r0 = 4; },"
                "{ between = [\"A\", \"B\"]; d0 = 0.07; alpha = 0.3; r0 = 4; },"
                "{ between = [\"B\", \"B\"]; d0 = 0.04; alpha = 0.3; r0 = 4; });",
    [TABLE] = "style = \"table\"; cutoff = 2.5; coeffs = ("
              "{ between = [\"A\", \"A\"]; file = \"probe.table\"; section = \"PAIR0\"; },"
              "{ between = [\"A\", \"B\"]; file = \"probe.table\"; section = \"PAIR1\"; },"
              "{ between = [\"B\", \"B\"]; file = \"probe.table\"; section = \"PAIR2\"; });",
    [ALLOY] = "style = \"eam\"; file = \"probe.eam.fs\";",
};

static const char *boundary_name(char letter)
{
    return letter == 'p' ? "periodic" : letter == 'o' ? "open" : "reflect";
}

Trial *load_probe(ProbeSetup s)
{
    if (s.probe == TABLE)
        write_table();
    if (s.probe == ALLOY)
        write_alloy();
    Trial *trial = trial_load(
        "units = \"lj\"; species = ({ name = \"A\"; mass = 1; }, { name = \"B\"; mass = 2; });"
        "system = { lattice = { kind = \"sc\"; cells = [%d, %d, %d]; constant = %.17g; fractions = [0.6, 0.4]; };"
        "           boundary = [\"%s\", \"%s\", \"%s\"]; };"
        "pair = { %s }; neighbors = { skin = %.17g; }; run = { steps = 100; dt = 0.02; strain_rate = [%g, %g, %g, %g, "
        "%g, %g]; %s "
        "};",
        s.cells[0], s.cells[1], s.cells[2], s.spacing, boundary_name(s.boundary[0]), boundary_name(s.boundary[1]),
        boundary_name(s.boundary[2]), PROBE_TEXT[s.probe], s.skin, s.strain_rate[0], s.strain_rate[1], s.strain_rate[2],
        s.strain_rate[3], s.strain_rate[4], s.strain_rate[5], s.baths ? s.baths : "");
    uint64_t seed = 1;
    for (int k = 0; k < 3 * trial->count; k++)
        trial->system->velocity[k / 3][k % 3] = draw_between(&seed, -1.5, 1.5);
    return trial;
}

static double density_at(const Trial *trial, Finder *finder, int particle)
{
    const int32_t *species = trial->system->species_of;
    const Neighbor *near;
    double density = 0;
    for (int n = finder_around(finder, particle, &near); n-- > 0;)
        density += WEIGHT[species[particle]][species[near[n].particle]] * pow(PROBE_CUTOFF - near[n].r, 2);
    return density;
}

/* `density` is by particle, and all zero unless the probe is an alloy. */
static void check_particle(const Trial *trial, Finder *finder, const double *density, int i)
{
    const int a = trial->system->species_of[i];
    double energy = EMBEDDING[a] * density[i] * density[i], force[3] = {0, 0, 0};
    double energy_slack = ROUNDING * energy, force_slack = 0, nearest = INFINITY;
    const Neighbor *near;
    for (int n = finder_around(finder, i, &near); n-- > 0;) {
        const int j = near[n].particle, b = trial->system->species_of[j];
        const double r = near[n].r;
        double slope;
        const double half = probe_energy(a, b, r, &slope) / 2;
        slope -= 4 * (PROBE_CUTOFF - r) *
                 (EMBEDDING[a] * density[i] * WEIGHT[a][b] + EMBEDDING[b] * density[j] * WEIGHT[b][a]);
        energy += half;
        nearest = fmin(nearest, r);
        for (int axis = 0; axis < 3; axis++)
            force[axis] += slope * near[n].d[axis] / r;
        const bool doubtful = r > PROBE_CUTOFF - DOUBT;
        energy_slack += doubtful ? 1.01 * fabs(half) : ROUNDING * DEPTH[a][b];
        /* The direction to a very close neighbour is only as good as the positions. */
        force_slack += (doubtful ? 1.01 : ROUNDING / fmin(r, 1)) * fabs(slope);
    }
    bool agrees = fabs(trial->energy[i] - energy) <= energy_slack;
    for (int axis = 0; axis < 3; axis++)
        agrees &= fabs(trial->force[i][axis] - force[axis]) <= force_slack;
    if (!agrees)
        fail_msg("step %d, particle %d of %d at (%g, %g, %g): energy %.8g for %.8g, force (%.8g, %.8g, %.8g) for "
                 "(%.8g, %.8g, %.8g); nearest neighbour at %g",
                 (int)trial->thermo.step, i, trial->count, trial->position[i][0], trial->position[i][1],
                 trial->position[i][2], trial->energy[i], energy, trial->force[i][0], trial->force[i][1],
                 trial->force[i][2], force[0], force[1], force[2], nearest);
}

void check_pairs(Trial *trial)
{
    trial_read(trial);
    Finder *finder = finder_create(&trial->box, trial->count, trial->position, PROBE_CUTOFF + DOUBT);
    double *density = test_calloc(trial->count, sizeof *density);
    for (int k = 0; trial->input.model.terms[0].style == MD_STYLE_EAM && k < trial->count; k++)
        density[k] = density_at(trial, finder, k);
    /* To the CPU a large system is nothing special, so a sample will do. */
    const int stride = trial->count > 4000 && trial_device()->kind == MD_DEVICE_CPU ? 11 : 1;
    for (int k = 0; k < trial->count; k += stride)
        check_particle(trial, finder, density, k);
    test_free(density);
    finder_free(finder);
}

void check_run(Trial *trial, int checks, int steps_between)
{
    trial_start(trial);
    check_pairs(trial);
    for (int k = 0; k < checks; k++) {
        trial_advance(trial, steps_between);
        check_pairs(trial);
    }
}

void check_stops_change_no_bit(Trial *trial, int stops, int steps_between)
{
    trial_start(trial);
    trial_advance(trial, stops * steps_between);
    trial_read(trial);
    const size_t bytes = trial->count * sizeof *trial->position;
    void *position = memcpy(test_malloc(bytes), trial->position, bytes);
    void *velocity = memcpy(test_malloc(bytes), trial->velocity, bytes);
    const MdThermo straight = trial->thermo;

    trial_start(trial);
    for (int k = 0; k < stops; k++) {
        trial_read(trial);
        trial_resume(trial);
        trial_advance(trial, steps_between);
    }
    trial_read(trial);
    assert_true(memcmp(position, trial->position, bytes) == 0);
    assert_true(memcmp(velocity, trial->velocity, bytes) == 0);
    CHECK_NEAR(trial->thermo.conserved, straight.conserved, 0);
    CHECK_NEAR(trial->thermo.pressure, straight.pressure, 0);
    test_free(position);
    test_free(velocity);
}

static LayoutRequest probe_request(const Trial *trial, bool on_gpu)
{
    static const ForceNeeds needs = {PROBE_CUTOFF, .list_passes = 1};
    const MdBox *box = &trial->system->box;
    return (LayoutRequest){.count = trial->count,
                           .on_gpu = on_gpu,
                           .processors = (int)fmax(1, trial_device()->processors),
                           .needs = &needs,
                           .skin = trial->input.model.skin,
                           .boundary = box->boundary,
                           .edge = box->edge,
                           .bounds = {{0, 0, 0}, {1, 1, 1}}};
}

Grid probe_layout(const Trial *trial, bool on_gpu)
{
    const LayoutRequest request = probe_request(trial, on_gpu);
    Grid grid;
    MdError err = {0};
    CHECK_OK(choose_grid(&request, &grid, &err), &err);
    return grid;
}

bool probe_is_inspected(const Trial *trial, bool on_gpu)
{
    const LayoutRequest request = probe_request(trial, on_gpu);
    const Grid grid = probe_layout(trial, on_gpu);
    return gains_from_inspection(&request, &grid);
}
