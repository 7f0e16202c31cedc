/* Bonded terms and special pairs. */
#include "tests/support/molecular_reference.h"
#include "tests/support/molecules.h"

static const char *const STYLES[] = {
    TERM("bonds", "harmonic", "k = 30; r0 = 1.1;"),
    TERM("bonds", "fene", "k = 3; r0 = 2.5; epsilon = 0.7; sigma = 1.2;"),
    TERM("bonds", "morse", "d0 = 8; alpha = 1.7; r0 = 1.2;"),
    TERM("angles", "harmonic", "k = 5; theta0 = 180;"),
    TERM("angles", "harmonic", "k = 5; theta0 = 109;"),
    TERM("angles", "cosine", "k = 4;"),
    TERM("dihedrals", "opls", "k1 = 1.3; k2 = -0.5; k3 = 0.8; k4 = 0.3;"),
    TERM("dihedrals", "harmonic", "k = 2; d = -1; n = 3;"),
    TERM("dihedrals", "harmonic", "k = 2; d = 1; n = 0;"),
    TERM("dihedrals", "fourier", "k = [1, 0.5, 0.2, 0.3]; n = [1, 2, 12, 0]; phase = [35, 180, -70, 60];"),
    TERM("impropers", "harmonic", "k = 3; chi0 = 0;"),
    TERM("impropers", "harmonic", "k = 3; chi0 = 35;"),
    TERM("impropers", "cvff", "k = 2; d = -1; n = 2;"),
};

TEST(every_style_matches_finite_differences_across_tilted_faces)
{
    const double coil[][3] = {{8.1, 8.4, 0.3},  {9.2, 8.8, 0.1},   {9.4, 9.9, -0.7}, {8.6, 9.7, -1.9},
                              {8.9, 8.4, -2.5}, {10.2, 8.0, -2.1}, {10.6, 6.9, -3.0}};
    write_chain(LENGTH(coil), coil, false);
    for (int k = 0; k < LENGTH(STYLES); k++) {
        Trial *trial = trial_load(REAL_SYSTEM "}; %s" NO_STEPS, STYLES[k]);
        trial_tilt(trial, 0.2, -0.1, 0.15);
        trial_start(trial);
        check_against_reference(trial, 2e-5);
        trial_free(trial);
    }
}

/* A straight angle on a cusp of its energy has no direction to bend in, and no force. A planar harmonic improper on a
 * cusp has two directions, and either slope will do. */
TEST(straight_angles_and_planar_torsions_match_finite_differences)
{
    const double straight[][3] = {{1.125, 4.5, 4.5}, {2.25, 4.5, 4.5}, {3.375, 4.5, 4.5}};
    const double nearly_straight[][3] = {{1, 4, 4}, {2, 5, 4.03}, {3, 6, 4}};
    const double cis_then_trans[][3] = {{1, 2, 4.5}, {1.5, 1, 4.5}, {3, 1, 4.5}, {3.5, 2, 4.5}, {5, 2.2, 4.5}};
    const struct {
        const double (*position)[3];
        int count;
    } shapes[] = {{straight, 3}, {nearly_straight, 3}, {cis_then_trans, 5}};
    for (int shape = 0; shape < LENGTH(shapes); shape++) {
        write_chain(shapes[shape].count, shapes[shape].position, false);
        for (int k = 0; k < LENGTH(STYLES); k++) {
            if (STYLES[k][0] == 'b' || (STYLES[k][0] != 'a' && shapes[shape].count < 4))
                continue;
            Trial *trial = trial_load_and_start(REAL_SYSTEM "}; %s" NO_STEPS, STYLES[k]);
            if (trial->input.model.molecules.terms[MD_IMPROPERS].style == MD_IMPROPER_HARMONIC) {
                const double rest = trial->input.model.molecules.terms[MD_IMPROPERS].coeffs[0].parameters[1] * DEGREE;
                CHECK_NEAR(trial->thermo.potential, 3 * (rest * rest + pow(M_PI - rest, 2)), 1e-4);
                assert_true(isfinite(trial->thermo.largest_force));
            } else {
                check_against_reference(trial, 1e-4);
            }
            trial_free(trial);
        }
    }
}

TEST(a_torsion_with_three_atoms_in_a_line_exerts_no_force)
{
    write_chain(4, (const double[][3]){{1.125, 4.5, 4.5}, {2.25, 4.5, 4.5}, {3.375, 4.5, 4.5}, {4, 5, 6}}, false);
    for (int k = 0; k < LENGTH(STYLES); k++) {
        if (STYLES[k][0] != 'd' && STYLES[k][0] != 'i')
            continue;
        Trial *trial = trial_load_and_start(REAL_SYSTEM "}; %s" NO_STEPS, STYLES[k]);
        assert_true(isfinite(trial->thermo.potential) && trial->thermo.largest_force == 0);
        trial_free(trial);
    }
}

TEST(a_dihedral_has_the_sign_of_iupac)
{
    write_chain(4, (const double[][3]){{1, 0, 0}, {0, 0, 0}, {0, 0, 1}, {0, 1, 1}}, false);
    Trial *trial =
        trial_load_and_start(REAL_SYSTEM "};" TERM("dihedrals", "fourier", "k = [1]; n = [1]; phase = [90];") NO_STEPS);
    CHECK_NEAR(trial->thermo.potential, 2, 1e-6);
    trial_free(trial);
}

TEST(special_pairs_in_rings_follow_the_shortest_path)
{
    const char *const settings[] = {"}; coulomb = { method = \"pme\"; cutoff = 6; accuracy = 1e-7; };",
                                    "}; coulomb = { method = \"ewald\"; cutoff = 4; accuracy = 1e-8; };", ("};" DSF),
                                    "};", "boundary = \"open\"; }; coulomb = { method = \"direct\"; };"};
    const char *const weights[] = {"pair = [0, 0, 0.5]; coulomb = [0, 0, 0.5];",
                                   "pair = [0, 1, 0.3]; coulomb = [0.2, 1, 0.8];"};
    for (int size = 4; size <= 7; size++) {
        double ring[7][3];
        for (int k = 0; k < size; k++)
            for (int axis = 0; axis < 3; axis++)
                ring[k][axis] = axis == 2 ? 0.3 * cos(3 * k) : 0.5 + 2.1 * cos(2 * M_PI * k / size + axis * M_PI / 2);
        write_chain(size, ring, true);
        for (int k = 0; k < LENGTH(settings); k++) {
            Trial *trial = trial_load_and_start(REAL_SYSTEM "%s special_bonds = { %s };" REFERENCE_PAIR NO_STEPS,
                                                settings[k], weights[(k + size) % 2]);
            check_against_reference(trial, 1e-4);
            trial_free(trial);
        }
    }
}

TEST(excluded_pairs_leave_the_waves_once_even_beyond_the_cutoff)
{
    const char *const settings[] = {
        "coulomb = { method = \"pme\"; cutoff = 7; accuracy = 1e-7; };",
        ("coulomb = { method = \"pme\"; cutoff = 5; accuracy = 1e-7; };" REFERENCE_PAIR),
        "coulomb = { method = \"pme\"; cutoff = 1.5; accuracy = 1e-6; }; neighbors = { skin = 0; };"};
    write_water(2);
    for (int k = 0; k < LENGTH(settings); k++) {
        Trial *trial = trial_load_and_start(REAL_SYSTEM "}; %s" WATER_SPRINGS NO_STEPS, settings[k]);
        check_against_reference(trial, 1e-4);
        trial_free(trial);
    }
}

TEST(the_images_of_a_molecules_atoms_do_not_matter)
{
    write_water(3);
    MdThermo results[2];
    for (int scrambled = 0; scrambled < 2; scrambled++) {
        Trial *trial = trial_load(REAL_SYSTEM "};" WATER_SPRINGS RIGID PME REFERENCE_PAIR NO_STEPS);
        for (int k = 0; k < trial->count; k++)
            trial->system->position[k][k / 2 % 3] += scrambled * (k % 5 - 2) * 3 * WATER_SPACING;
        trial_start(trial);
        results[scrambled] = trial->thermo;
        trial_free(trial);
    }
    CHECK_NEAR(results[1].potential, results[0].potential, 2e-3);
    CHECK_NEAR(results[1].pressure / results[0].pressure, 1, 1e-4);
}

TEST(a_fene_bond_has_its_energy_and_is_named_when_it_breaks)
{
    write_chain(2, (const double[][3]){{1, 1, 1}, {2, 1, 1}}, false);
    Trial *trial = trial_load_and_start(LJ_SYSTEM "};" FENE NO_STEPS);
    CHECK_NEAR(trial->thermo.potential, 20.83780, 2e-5);
    trial_free(trial);

    trial = trial_load(LJ_SYSTEM "};" FENE "run = { steps = 10; dt = 0.005; };");
    trial->system->velocity[1][0] = 120;
    expect_message(trial, MD_FAILURE, "at step 1 ", "bond between particles 1 and 2");

    write_chain(3, (const double[][3]){{1, 1, 1}, {2, 1, 1}, {3.6, 1, 1}}, false);
    expect_message(trial_load(LJ_SYSTEM "};" FENE NO_STEPS), MD_FAILURE, "at step 0 ",
                   "bond between particles 2 and 3");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_style_matches_finite_differences_across_tilted_faces),
        cmocka_unit_test(straight_angles_and_planar_torsions_match_finite_differences),
        cmocka_unit_test(a_torsion_with_three_atoms_in_a_line_exerts_no_force),
        cmocka_unit_test(a_dihedral_has_the_sign_of_iupac),
        cmocka_unit_test(special_pairs_in_rings_follow_the_shortest_path),
        cmocka_unit_test(excluded_pairs_leave_the_waves_once_even_beyond_the_cutoff),
        cmocka_unit_test(the_images_of_a_molecules_atoms_do_not_matter),
        cmocka_unit_test(a_fene_bond_has_its_energy_and_is_named_when_it_breaks),
    };
    const int status = trial_choose_device(argc, argv);
    return status ? status : cmocka_run_group_tests(tests, NULL, NULL);
}
