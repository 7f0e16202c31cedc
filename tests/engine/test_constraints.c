/* Rigid bonds and angles. */
#include <stdlib.h>
#include <string.h>

#include "md/model/units.h"
#include "tests/support/molecular_reference.h"
#include "tests/support/molecules.h"
#include "tests/support/statistics.h"

#define SMOOTH_PAIR "pair = { style = \"lj\"; cutoff = 6; shift = \"force\"; mix = \"geometric\"; };"
#define QUENCH "{ steps = 300; dt = 1; thermostat = { kind = \"langevin\"; temperature = 300; tau = 10; }; }"

static double kt_at_300(void)
{
    return 300 * md_units(MD_UNITS_REAL)->boltzmann;
}

/* In `real` units. Holds every bond of a constrained type, and the ends of every such angle, to length and at rest. */
static void check_constraints(Trial *trial)
{
    trial_read(trial);
    const MdBondedTerm *terms = trial->input.model.molecules.terms;
    /* A hydrogen's speed is 0.03. A barostat drags on it after RATTLE, by up to 3e-4, and turns it if the axes differ.
     */
    const MdStage *stage = &trial->input.model.stages[md_progress(trial->simulation)->stage];
    const double largest_stretching = stage->thermostat.kind == MD_LANGEVIN ? 5e-3 /* It has turned for half a step. */
                                      : stage->barostat.target.coupling == MD_ANISOTROPIC ? 1e-5
                                                                                          : 1e-6;
    for (MdBondedKind kind = MD_BONDS; kind <= MD_ANGLES; kind++)
        for (int k = 0; k < trial->system->bonded[kind].count; k++) {
            const MdBonded *item = &trial->system->bonded[kind].items[k];
            if (!terms[kind].coeffs[item->type].constrained)
                continue;
            const int a = item->particle[0], b = item->particle[md_bonded_size(kind) - 1];
            const double rest = terms[kind].coeffs[item->type].parameters[1];
            const double length =
                kind == MD_BONDS ? rest : 2 * terms[MD_BONDS].coeffs[0].parameters[1] * sin(rest * DEGREE / 2);
            double d[3], stretching = 0;
            /* The tolerance, and as much again for rounding the positions. */
            CHECK_NEAR(nearest_vector(&trial->box, trial->position[a], trial->position[b], d) / length, 1, 2e-6);
            for (int axis = 0; axis < 3; axis++)
                stretching += d[axis] / length * (trial->velocity[b][axis] - trial->velocity[a][axis]);
            CHECK_NEAR(stretching, 0, largest_stretching);
        }
}

static void check_freedom(const Trial *trial, int expected)
{
    CHECK_NEAR(2 * trial->thermo.kinetic / (trial->thermo.temperature * kt_at_300() / 300), expected, 1e-3);
}

/* Runs into the last stage, and requires `conserved` to stay within `allowed` kT for each atom. */
static void check_conservation(Trial *trial, const char *name, int steps, double allowed)
{
    while (md_progress(trial->simulation)->stage + 1 < trial->input.model.stage_count)
        trial_advance(trial, md_stage_finished(trial->simulation) ? 1 : INT64_MAX);
    const double wander = trial_wander(trial, 20, steps / 20) / kt_at_300();
    print_message("    %s: `conserved` wanders by %.1e kT\n", name, wander);
    CHECK_NEAR(wander, 0, allowed);
    check_constraints(trial);
}

TEST(rigid_water_starts_on_its_constraints_and_conserves_energy)
{
    write_water(4);
    Trial *trial = trial_load_and_start(REAL_SYSTEM "temperature = 300; };" WATER_SPRINGS RIGID PME SMOOTH_PAIR
                                                    "run = (" QUENCH ", { steps = 1001; dt = 2; });");
    check_constraints(trial);
    CHECK_NEAR(trial->thermo.temperature, 300, 1e-3);
    check_freedom(trial, 6 * 64);
    check_conservation(trial, "water", 1000, 3e-3);
    check_freedom(trial, 6 * 64 - 3);
    trial_free(trial);
}

TEST(ions_move_and_share_the_heat_among_rigid_water)
{
    write_brine(4, 3);
    Trial *trial =
        trial_load_and_start(REAL_SYSTEM "};" WATER_SPRINGS RIGID PME SMOOTH_PAIR "run = (" QUENCH
                                         ", { steps = 601; temperature = 300;" THERMOSTAT("nose-hoover") "});");
    check_conservation(trial, "brine", 600, 3e-3);
    check_freedom(trial, 6 * 58 + 3 * 6 - 3);
    trial_free(trial);
}

static void write_benzene(void)
{
    Blueprint *blueprint = blueprint_create(3 * 7);
    uint64_t seed = 2;
    for (int molecule = 0; molecule < 9; molecule++) {
        const Pose pose = pose_at(3 * molecule + molecule % 2, 3, 7, &seed);
        int carbon[9];
        for (int k = 0; k < 9; k++)
            carbon[k] = 12 * molecule + 2 * (k % 6) + 1;
        for (int k = 0; k < 6; k++) {
            add_in_plane(blueprint, &pose, CARBON, -0.115, 1.4, 60 * k);
            const int hydrogen = add_in_plane(blueprint, &pose, HYDROGEN, 0.115, 2.48, 60 * k), *c = &carbon[k];
            const int before = carbon[(k + 5) % 6];
            BLUEPRINT_BONDED(blueprint, MD_BONDS, 1, c[0], c[1]);
            BLUEPRINT_BONDED(blueprint, MD_BONDS, 2, c[0], hydrogen);
            BLUEPRINT_BONDED(blueprint, MD_ANGLES, 1, c[0], c[1], c[2]);
            BLUEPRINT_BONDED(blueprint, MD_ANGLES, 1, hydrogen, c[0], c[1]);
            BLUEPRINT_BONDED(blueprint, MD_ANGLES, 1, hydrogen, c[0], before);
            BLUEPRINT_BONDED(blueprint, MD_DIHEDRALS, 1, c[0], c[1], c[2], c[3]);
            BLUEPRINT_BONDED(blueprint, MD_DIHEDRALS, 1, hydrogen, c[0], c[1], c[2]);
            BLUEPRINT_BONDED(blueprint, MD_IMPROPERS, 1, before, c[1], c[0], hydrogen);
        }
    }
    blueprint_write(blueprint);
}

#define BENZENE                                                                                                        \
    "bonds = { style = \"harmonic\"; coeffs = ({ type = 1; k = 469; r0 = 1.4; }, { type = 2; k = 367; r0 = 1.08; }); " \
    "};"                                                                                                               \
    "constraints = { bonds = [1, 2]; }; special_bonds = { pair = [0, 0, 0.5]; coulomb = [0, 0, 0.5]; };" TERM(         \
        "angles", "harmonic", "k = 40; theta0 = 120;") TERM("impropers", "cvff", "k = 1.1; d = -1; n = 2;")            \
        TERM("dihedrals", "opls", "k1 = 0; k2 = 7.25; k3 = 0; k4 = 0;")

TEST(water_and_benzene_conserve_energy_under_every_thermostat_and_barostat)
{
    const struct {
        const char *name, *keys;
        int lost_freedom;
    } baths[] = {
        {"no bath", "", 3},
        {"rescale", "thermostat = { kind = \"rescale\"; temperature = 300; every = 10; };", 3},
        {"berendsen", THERMOSTAT("berendsen"), 3},
        {"nose-hoover", THERMOSTAT("nose-hoover"), 3},
        {"bussi", THERMOSTAT("bussi"), 3},
        {"langevin", THERMOSTAT("langevin"), 0},
        {"mtk", THERMOSTAT("nose-hoover") "barostat = { kind = \"mtk\"; pressure = 500; tau = 500; };", 3},
        {"c-rescale",
         THERMOSTAT(
             "bussi") "barostat = { kind = \"c-rescale\"; pressure = 500; tau = 500; compressibility = 4.5e-5; };",
         3},
    };
    for (int is_water = 0; is_water < 2; is_water++) {
        is_water ? write_water(3) : write_benzene();
        for (int k = 0; k < LENGTH(baths); k++) {
            Trial *trial = trial_load_and_start(REAL_SYSTEM "}; %s" DSF SMOOTH_PAIR "run = (" QUENCH
                                                            ", { steps = 401; temperature = 300; %s });",
                                                is_water ? WATER_SPRINGS RIGID : BENZENE, baths[k].keys);
            check_conservation(trial, baths[k].name, 400, 3e-3);
            check_freedom(trial, 2 * trial->count - baths[k].lost_freedom);
            trial_free(trial);
        }
    }
}

TEST(lengths_hold_while_the_axes_stretch_differently)
{
    for (int is_water = 0; is_water < 2; is_water++) {
        is_water ? write_water(3) : write_benzene();
        Trial *trial = trial_load_and_start(REAL_SYSTEM "}; %s" DSF SMOOTH_PAIR "run = (" QUENCH
                                                        ", { steps = 401; temperature = 300;" THERMOSTAT(
                                                            "langevin") "barostat = { kind = \"mtk\"; pressure = 500; "
                                                                        "tau = 500; coupling = \"anisotropic\"; }; });",
                                            is_water ? WATER_SPRINGS RIGID : BENZENE);
        check_conservation(trial, "anisotropic mtk", 400, 1e-2);
        trial_free(trial);
    }
}

TEST(free_rigid_molecules_have_the_temperature_and_pressure_of_an_ideal_gas)
{
    enum { SAMPLES = 500 };
    write_water(4);
    Trial *trial = trial_load_and_start(
        REAL_SYSTEM
        "temperature = 300; };" WATER_SPRINGS RIGID
        "run = { steps = 1e6; dt = 2; thermostat = { kind = \"langevin\"; temperature = 300; tau = 10; }; };");
    double temperature[SAMPLES], pressure[SAMPLES];
    for (int k = 0; k < SAMPLES; k++) {
        trial_advance(trial, 8);
        temperature[k] = trial->thermo.temperature;
        pressure[k] = trial->thermo.pressure * trial->thermo.volume / md_units(MD_UNITS_REAL)->pressure_per_work /
                      (64 * kt_at_300());
    }
    CHECK_AGREES("temperature", mean_of(temperature, SAMPLES), exactly(300), 7);
    CHECK_AGREES("PV/NkT", mean_of(pressure, SAMPLES), exactly(1), 0.03);
    trial_free(trial);
}

/* A rigid molecule's atoms, with the forces between them, press as its centre of mass alone would. */
static double pressure_of_centres(const Trial *trial)
{
    double twice_kinetic = 0;
    for (int first = 0; first < trial->count; first += 3)
        for (int axis = 0; axis < 3; axis++) {
            double mass = 0, momentum = 0;
            for (int k = first; k < first + 3; k++) {
                mass += trial->system->mass[k];
                momentum += trial->system->mass[k] * trial->velocity[k][axis];
            }
            twice_kinetic += momentum * momentum / mass;
        }
    const MdUnits *units = md_units(MD_UNITS_REAL);
    return twice_kinetic * units->energy_per_mv2 / (3 * trial->thermo.volume) * units->pressure_per_work;
}

TEST(the_pressure_has_the_constraint_forces_at_the_start_and_after_resuming)
{
    write_water(3);
    Trial *trial =
        trial_load_and_start(REAL_SYSTEM "temperature = 300; };" WATER_SPRINGS RIGID "run = { steps = 9; dt = 2; };");
    for (int step = 0; step < 3; step++) {
        trial_read(trial);
        if (step == 2)
            trial_resume(trial);
        CHECK_NEAR(trial->thermo.pressure / pressure_of_centres(trial), 1, 1e-5);
        trial_advance(trial, 1);
    }
    trial_free(trial);
}

/* Carbons with 1 to 4 hydrogens in turn: 9 molecules of 30 atoms, with 21 bonds. */
static void write_hydrides(void)
{
    const double corner[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}, arm = 1.09 / sqrt(3);
    Blueprint *blueprint = blueprint_create(12.6);
    uint64_t seed = 3;
    for (int molecule = 0; molecule < 9; molecule++) {
        const Pose pose = pose_at(2 * molecule, 3, 4.2, &seed);
        const double *x = pose.centre;
        const int carbon = blueprint_atom(blueprint, CARBON, 0, x[0], x[1], x[2]);
        for (int h = 0; h <= molecule % 4; h++) {
            const int id = blueprint_atom(blueprint, HYDROGEN, 0, x[0] + arm * corner[h][0], x[1] + arm * corner[h][1],
                                          x[2] + arm * corner[h][2]);
            BLUEPRINT_BONDED(blueprint, MD_BONDS, 1, carbon, id);
            for (int other = carbon + 1; other < id; other++)
                BLUEPRINT_BONDED(blueprint, MD_ANGLES, 1, other, carbon, id);
        }
    }
    blueprint_write(blueprint);
}

#define HYDRIDE_SPRINGS                                                                                                \
    TERM("bonds", "harmonic", "k = 340; r0 = 1.09;") TERM("angles", "harmonic", "k = 33; theta0 = 109.4712206;")

TEST(small_clusters_keep_their_lengths)
{
    write_hydrides();
    Trial *trial = trial_load_and_start(
        REAL_SYSTEM "temperature = 300; }; constraints = { bonds = [1]; };" HYDRIDE_SPRINGS SMOOTH_PAIR
                    "run = { steps = 2000; dt = 0.5; };");
    /* Verlet's own error, which grows as dt², is 3e-4 to 1e-3 by the velocities drawn. */
    check_conservation(trial, "CH to CH4", 2000, 1.5e-3);
    check_freedom(trial, 3 * 30 - 21 - 3);
    trial_free(trial);
}

TEST(a_frozen_partner_stays_and_holds_the_others)
{
    /* All of the first molecule, and the oxygen of the second. */
    write_water(3);
    Trial *trial =
        trial_load("groups = { name = \"held\"; ids = [1, 4]; frozen = true; };" REAL_SYSTEM
                   "temperature = 300; };" WATER_SPRINGS RIGID DSF SMOOTH_PAIR "run = (" QUENCH ", { steps = 401; });");
    double(*start)[3] = trial->system->position;
    for (int k = 1; k < 3; k++)
        for (int axis = 0; axis < 3; axis++) /* Nothing would mend the rounding of frozen atoms. */
            start[k][axis] = start[0][axis] + (axis == 2 ? 0 : cos(109.47 * DEGREE * k + axis * M_PI / 2));
    trial_start(trial);
    check_conservation(trial, "with frozen atoms", 400, 3e-3);
    check_freedom(trial, 6 * 25 + 3);
    for (int k = 0; k < 4; k++)
        for (int axis = 0; axis < 3; axis++)
            CHECK_NEAR(trial->position[k][axis], start[k][axis], 1e-7);
    trial_free(trial);
}

TEST(constrained_dynamics_follow_a_minimisation)
{
    write_water(3);
    Trial *trial = trial_load(REAL_SYSTEM "};" WATER_SPRINGS RIGID DSF SMOOTH_PAIR
                                          "run = ({ minimize = { force_tolerance = 1; max_steps = 2000; }; }, { steps "
                                          "= 401; dt = 1; temperature = 300; });");
    trial_jiggle(trial, 0.2, 5);
    trial_start(trial);
    trial_finish_stage(trial);
    assert_true(md_progress(trial->simulation)->converged);
    check_conservation(trial, "after minimising", 400, 3e-3);
    check_freedom(trial, 6 * 27 - 3);
    trial_free(trial);
}

TEST(constraints_that_cannot_hold_name_their_atoms)
{
    const char *held_chain = REAL_SYSTEM "}; constraints = { bonds = [1]; };" TERM(
        "bonds", "harmonic", "k = 1; r0 = 1;") "run = { steps = 5; dt = 1; };";
    double zigzag[18][3];
    for (int k = 0; k < LENGTH(zigzag); k++)
        memcpy(zigzag[k], (double[3]){0.8 * k, 0.6 * (k % 2), 1}, sizeof zigzag[k]);
    write_chain(18, zigzag, false);
    expect_message(trial_load("%s", held_chain), MD_BAD_INPUT, "particles 1, 2, 3,", "Constrain fewer");

    for (int count = 3; count <= 17; count += 14) {
        write_chain(count, zigzag, false);
        Trial *trial = trial_load("%s", held_chain);
        trial->system->velocity[1][2] = 50;
        expect_message(trial, MD_FAILURE, "particles 1, 2, 3", "at step ");
    }

    write_water(2);
    Trial *trial = trial_load(REAL_SYSTEM "};" WATER_SPRINGS RIGID "run = { steps = 5; dt = 2; };");
    trial->system->velocity[4][0] = trial->system->velocity[4][1] = trial->system->velocity[4][2] = 50;
    expect_message(trial, MD_FAILURE, "particles 4, 5, 6 ", "at step ");
}

/* Their forces break the constraints too, in the same kernel on a GPU. */
TEST(overlapping_rigid_molecules_are_named_as_the_cause)
{
    const double distances[] = {1.2, 1, 0.5, 0.125};
    for (int k = 0; k < LENGTH(distances); k++) {
        write_water(3);
        Trial *trial = trial_load(REAL_SYSTEM "};" WATER_SPRINGS RIGID SMOOTH_PAIR "run = { steps = 5; dt = 2; };");
        double(*position)[3] = trial->system->position;
        for (int atom = 5; atom >= 3; atom--)
            for (int axis = 0; axis < 3; axis++)
                position[atom][axis] += position[0][axis] - position[3][axis] + (axis == 0 ? distances[k] : 0);
        MdError err;
        trial_expect_failure(trial, &err);
        const char *pair = strstr(err.text, "at step 0, particles ");
        assert_non_null(pair);
        char *rest = NULL;
        assert_in_range(strtol(pair + strlen("at step 0, particles "), &rest, 10), 1, 3);
        assert_in_range(strtol(rest + strlen(" and "), NULL, 10), 4, 6);
        trial_free(trial);
    }
}

/* Methane has nine inner degrees of freedom, so its tenth constraint follows from the others. */
TEST(a_redundant_constraint_is_refused_before_the_first_step)
{
    write_hydrides();
    expect_message(trial_load(REAL_SYSTEM "temperature = 300; };" HYDRIDE_SPRINGS RIGID NO_STEPS), MD_BAD_INPUT,
                   "constraints", "10, 11, 12, 13, 14");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rigid_water_starts_on_its_constraints_and_conserves_energy),
        cmocka_unit_test(ions_move_and_share_the_heat_among_rigid_water),
        cmocka_unit_test(water_and_benzene_conserve_energy_under_every_thermostat_and_barostat),
        cmocka_unit_test(lengths_hold_while_the_axes_stretch_differently),
        cmocka_unit_test(free_rigid_molecules_have_the_temperature_and_pressure_of_an_ideal_gas),
        cmocka_unit_test(the_pressure_has_the_constraint_forces_at_the_start_and_after_resuming),
        cmocka_unit_test(small_clusters_keep_their_lengths),
        cmocka_unit_test(a_frozen_partner_stays_and_holds_the_others),
        cmocka_unit_test(constrained_dynamics_follow_a_minimisation),
        cmocka_unit_test(constraints_that_cannot_hold_name_their_atoms),
        cmocka_unit_test(overlapping_rigid_molecules_are_named_as_the_cause),
        cmocka_unit_test(a_redundant_constraint_is_refused_before_the_first_step),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
