/* Baths that act only every few steps, and Langevin's at long steps, still sample their ensembles. */
#include "tests/support/molecules.h"
#include "tests/support/statistics.h"

#include "md/model/units.h"

#define LIQUID LJ_LATTICE("[3, 3, 3]", "0.8") "temperature = 2.2; };" LJ_PAIR("cutoff = 2; shift = \"force\";")
#define WATER                                                                                                          \
    REAL_SYSTEM "temperature = 300; };" WATER_SPRINGS RIGID                                                            \
                "coulomb = { method = \"dsf\"; cutoff = 4.5; alpha = 0.3; };"                                          \
                "pair = { style = \"lj\"; cutoff = 4.5; shift = \"force\"; mix = \"geometric\"; };"

enum { SAMPLES = 2000, BLOCKS = 50 };

typedef struct {
    double kinetic[SAMPLES], potential[SAMPLES], volume[SAMPLES];
    double freedom, drift; /* Of `conserved`, in mean kinetic energies. */
} Series;

/* The samples are 23 steps apart, and so fall on every step between two turns. It frees the trial. */
static void sample(Trial *trial, Series *series)
{
    trial_advance(trial, 3000);
    const double conserved = trial->thermo.conserved;
    for (int k = 0; k < SAMPLES; k++) {
        trial_advance(trial, 23);
        series->kinetic[k] = trial->thermo.kinetic;
        series->potential[k] = trial->thermo.potential;
        series->volume[k] = trial->thermo.volume;
    }
    series->freedom =
        2 * trial->thermo.kinetic / (trial->thermo.temperature * md_units(trial->input.model.units)->boltzmann);
    series->drift = (trial->thermo.conserved - conserved) / mean_of(series->kinetic, SAMPLES).value;
    print_message("    conserved has moved by %.2g of the kinetic energy\n", series->drift);
    trial_free(trial);
}

static void check_kinetic_energy(const Series *series, double kt)
{
    const double mean = series->freedom * kt / 2;
    CHECK_AGREES("mean kinetic energy", mean_of(series->kinetic, SAMPLES), exactly(mean), 0.04 * mean);
    CHECK_AGREES("its variance", variance_of(series->kinetic, SAMPLES), exactly(mean * kt), 0.35 * mean * kt);
}

/* The slope of ln(P_high / P_low) against x, by maximum likelihood (Shirts, J. Chem. Theory Comput. 9, 909, 2013). The
 * error comes from the scatter of the blocks' scores. */
static Estimate slope_of_ratio(const double *low, const double *high)
{
    const double centre = (mean_of(low, SAMPLES).value + mean_of(high, SAMPLES).value) / 2;
    double offset = 0, slope = 0, scores[SAMPLES], curvature = 1;
    for (int round = 0; round < 10; round++) {
        double offset_score = 0, slope_score = 0, weight = curvature = 0;
        for (int k = 0; k < SAMPLES; k++) {
            scores[k] = 0;
            for (int is_high = 0; is_high < 2; is_high++) {
                const double x = (is_high ? high : low)[k] - centre, p = 1 / (1 + exp(-offset - slope * x));
                offset_score += is_high - p;
                scores[k] += (is_high - p) * x;
                weight += p * (1 - p);
                curvature += p * (1 - p) * x * x;
            }
            slope_score += scores[k];
        }
        offset += offset_score / weight;
        slope += slope_score / curvature;
    }
    return (Estimate){slope, mean_of(scores, SAMPLES).error * SAMPLES / curvature};
}

static Series series[2];

static void check_two_temperatures(const double kt[2], double most_drift)
{
    for (int k = 0; k < 2; k++) {
        check_kinetic_energy(&series[k], kt[k]);
        CHECK_NEAR(series[k].drift, 0, most_drift);
    }
    const double expected = 1 / kt[0] - 1 / kt[1];
    CHECK_AGREES("slope of the distributions' ratio", slope_of_ratio(series[0].potential, series[1].potential),
                 exactly(expected), 0.5 * expected);
}

TEST(a_liquid_is_canonical_with_a_turn_every_ten_steps)
{
    const double kt[2] = {1.3, 1.55};
    for (int kind = 0; kind < 2; kind++) {
        for (int k = 0; k < 2; k++)
            sample(trial_load_and_start(LIQUID "run = { steps = 1e6; dt = 0.003; thermostat = { kind = \"%s\";"
                                               "temperature = %g; tau = %g; every = 10; }; };",
                                        kind ? "bussi" : "nose-hoover", kt[k], kind ? 0.06 : 0.1),
                   &series[k]);
        check_two_temperatures(kt, 0.01);
    }
}

TEST(so_is_rigid_water)
{
    const double boltzmann = md_units(MD_UNITS_REAL)->boltzmann, kt[2] = {400 * boltzmann, 460 * boltzmann};
    const char *const kinds[] = {"\"bussi\"; tau = 30; every = 10", "\"langevin\"; tau = 50"};
    write_water(3);
    for (int kind = 0; kind < LENGTH(kinds); kind++) {
        for (int k = 0; k < 2; k++)
            sample(trial_load_and_start(
                       WATER "run = { steps = 1e6; dt = 1; thermostat = { kind = %s; temperature = %g; }; };",
                       kinds[kind], kt[k] / boltzmann),
                   &series[k]);
        check_two_temperatures(kt, kind ? 0.2 : 0.005); /* Langevin exchanges 900 times the kinetic energy. */
    }
}

/* The ratio of the distributions at two pressures goes as exp(-(P1 - P0) V / kT). */
TEST(the_volume_is_distributed_right_with_a_turn_every_twenty_steps)
{
    const double kt = 1.5, pressure[2] = {5.6, 5};
    const char *const kinds[] = {"\"mtk\"; tau = 1.5", "\"c-rescale\"; tau = 0.8; compressibility = 0.025"};
    for (int kind = 0; kind < LENGTH(kinds); kind++) {
        for (int k = 0; k < 2; k++) {
            sample(trial_load_and_start(LIQUID
                                        "run = { steps = 1e6; dt = 0.003;"
                                        "thermostat = { kind = \"bussi\"; temperature = %g; tau = 0.06; every = 10; };"
                                        "barostat = { kind = %s; pressure = %g; every = 20; }; };",
                                        kt, kinds[kind], pressure[k]),
                   &series[k]);
            check_kinetic_energy(&series[k], kt);
            CHECK_NEAR(series[k].drift, 0, 0.03);
        }
        const double expected = (pressure[0] - pressure[1]) / kt;
        CHECK_AGREES("slope of the distributions' ratio", slope_of_ratio(series[0].volume, series[1].volume),
                     exactly(expected), 0.9 * expected);
        const Estimate low = mean_of(series[0].volume, SAMPLES), high = mean_of(series[1].volume, SAMPLES);
        const Estimate variance = {(high.value - low.value) / expected, hypot(low.error, high.error) / expected};
        CHECK_AGREES("volume variance", variance_of(series[0].volume, SAMPLES), variance, variance.value);
    }
}

/* At omega dt = 1, noise after the closing kick would leave the potential energy a third too high. */
TEST(langevin_gives_a_stiff_spring_its_exact_energy_and_temperature)
{
    const int dimers = 50;
    Blueprint *blueprint = blueprint_create(10);
    for (int k = 0; k < dimers; k++) {
        const int first = blueprint_atom(blueprint, BEAD, 0, 1, 0.1 * k, 1);
        BLUEPRINT_BONDED(blueprint, MD_BONDS, 1, first, blueprint_atom(blueprint, BEAD, 0, 2, 0.1 * k, 1));
    }
    blueprint_write(blueprint);
    Trial *trial = trial_load_and_start(LJ_SYSTEM "temperature = 1; };" TERM(
        "bonds", "harmonic", "k = 2500; r0 = 1;") "run = { steps = 1e6; dt = 0.01; thermostat = { kind = \"langevin\"; "
                                                  "temperature = 1; tau = 0.1; }; };");
    sample(trial, series);
    check_kinetic_energy(series, 1);
    CHECK_AGREES("potential energy", mean_of(series->potential, SAMPLES), exactly(dimers / 2.0), 0.03 * dimers / 2);
}

TEST(without_friction_a_langevin_stage_is_one_at_constant_energy)
{
    write_water(3);
    for (int is_water = 0; is_water < 2; is_water++) {
        MdThermo ends[2][2];
        for (int k = 0; k < 2; k++) {
            Trial *trial = trial_load_and_start(
                "%s run = ({ steps = 3; dt = %g; }, { steps = 20; %s }, { steps = 5; });", is_water ? WATER : LIQUID,
                is_water ? 1 : 0.005, k ? "thermostat = { kind = \"langevin\"; temperature = 0; tau = 1e30; };" : "");
            trial_finish_stage(trial);
            for (int stage = 0; stage < 2; stage++) {
                trial_advance(trial, 20);
                ends[k][stage] = trial->thermo;
            }
            trial_free(trial);
        }
        const double rounding = 2e-5 * ends[0][0].kinetic;
        CHECK_NEAR(ends[1][0].potential, ends[0][0].potential, rounding);
        CHECK_NEAR(ends[1][0].conserved, ends[0][0].conserved, rounding);
        CHECK_NEAR(ends[1][1].kinetic, ends[0][1].kinetic, rounding);
    }
}

/* A cold crystal's box rings so fast that a turn every ten steps would blow it up. */
TEST(the_barostat_acts_more_often_on_a_cold_crystal)
{
    Trial *trial = trial_load_and_start(LJ_LATTICE("[3, 3, 3]", "1.05") "temperature = 0.002; };" LJ_PAIR(
        "cutoff = 2; shift = \"force\";") "run = { steps = 4000; dt = 0.005; thermostat = { kind = \"bussi\"; "
                                          "temperature = 0.002; tau = 0.5; };"
                                          "barostat = { kind = \"mtk\"; pressure = 0.1; tau = 5; }; };");
    const MdThermo start = trial->thermo;
    trial_finish(trial);
    CHECK_NEAR(trial->thermo.volume / start.volume, 1, 0.05);
    CHECK_NEAR(trial->thermo.conserved, start.conserved, 1e-3 * trial->count);
    trial_free(trial);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_liquid_is_canonical_with_a_turn_every_ten_steps),
        cmocka_unit_test(so_is_rigid_water),
        cmocka_unit_test(the_volume_is_distributed_right_with_a_turn_every_twenty_steps),
        cmocka_unit_test(langevin_gives_a_stiff_spring_its_exact_energy_and_temperature),
        cmocka_unit_test(without_friction_a_langevin_stage_is_one_at_constant_energy),
        cmocka_unit_test(the_barostat_acts_more_often_on_a_cold_crystal),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
