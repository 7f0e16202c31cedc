#include <stdio.h>

#include "tests/readers/structures.h"

#define BOX "0 10 xlo xhi\n0 10 ylo yhi\n0 10 zlo zhi\n"
#define HEAD "title\n2 atoms\n2 atom types\n" BOX /* Lines 1 to 6. */
#define ATOMS "Atoms\n1 1 0 0 0\n2 2 1 1 1\n"

TEST(velocities_attach_by_id_when_ids_are_shuffled_and_have_gaps)
{
    const MdSystem *system = read_text("title\n3 atoms\n2 atom types\n" BOX "Atoms\n7 2 7 0 0\n2 1 2 0 0\n"
                                       "5000000000 1 9 0 0\nVelocities\n5000000000 0 9 0\n7 0 7 0\n2 0 2 0\n"
                                       "Masses\n2 20\n1 10\n");
    const int64_t ids[] = {2, 7, 5000000000};
    const double marks[] = {2, 7, 9}, masses[] = {10, 20, 10};
    for (int k = 0; k < 3; k++) {
        assert_int_equal(system->id[k], ids[k]);
        CHECK_VECTOR(system->position[k], marks[k], 0, 0);
        CHECK_VECTOR(system->velocity[k], 0, marks[k], 0);
        CHECK_NEAR(system->mass[k], masses[k], 0);
    }
    assert_true(structure.format == STRUCTURE_DATA && structure.has_velocities && structure.has_box);
    assert_string_equal(system->species[1].name, "2");
}

TEST(many_shuffled_atoms_come_out_in_order)
{
    enum { COUNT = 20011 }; /* A prime, so that any stride visits every atom. */
    const char *path = scratch_path("many");
    FILE *file = fopen(path, "w");
    fprintf(file, "title\n%d atoms\n1 atom types\n" BOX "Atoms\n", COUNT);
    for (int64_t row = 0, k = 0; row < COUNT; row++, k = (k + 7919) % COUNT)
        fprintf(file, "%d 1 %d 0 0\n", (int)(k * k + 1), (int)k);
    fputs("Velocities\n", file);
    for (int k = COUNT - 1; k >= 0; k--)
        fprintf(file, "%d %d 0 0\n", k * k + 1, k);
    fclose(file);
    const MdSystem *system = read_path(path, (StructureOptions){0});
    assert_int_equal(system->count, COUNT);
    for (int k = 0; k < COUNT; k++)
        assert_true(system->id[k] == k * k + 1 && system->position[k][0] == k && system->velocity[k][0] == k);
}

TEST(line_one_is_a_title_whatever_it_looks_like_and_the_rest_may_be_untidy)
{
    const char *const titles[] = {"", "99 atoms", "2", "Atoms", "# remark"};
    for (size_t k = 0; k < sizeof titles / sizeof *titles; k++) {
        const char *path =
            scratch_printf("untidy",
                           "%s\r\n\t2\tatoms # two\r\n0 bonds\r\n2 extra bond per atom\r\n1 atom types\r\n" BOX
                           "atoms # id type x y z\r\n1 1.0 0. 0.25E+02 1.5D+00\r\n\r\n# gap\r\n"
                           "2 1 1 1 1 # last",
                           titles[k]);
        const MdSystem *system = read_path(path, (StructureOptions){0});
        assert_int_equal(system->count, 2);
        CHECK_VECTOR(system->position[0], 0, 25, 1.5);
        assert_int_equal(warnings.count, 0);
    }
}

TEST(each_atom_style_is_read_by_its_hint_or_by_its_columns)
{
    const struct {
        const char *hint, *middle;
        double charge;
    } styles[] = {{"atomic", "2", 0},  {"charge", "2 -0.5", -0.5}, {"bond", "7 2", 0},
                  {"angle", "7 2", 0}, {"molecular", "0 2", 0},    {"full", "7 2 -0.5", -0.5}};
    for (size_t k = 0; k < sizeof styles / sizeof *styles; k++) {
        for (int form = 0; form < 4; form++) {
            const char *flags = form & 1 ? "0 0 0" : "";
            const char *path =
                scratch_printf("style", HEAD "Atoms # %s\n1 %s 3 4 5 %s\n2 %s 0 0 0 %s\n",
                               form & 2 ? styles[k].hint : "", styles[k].middle, flags, styles[k].middle, flags);
            const MdSystem *system = read_path(path, (StructureOptions){0});
            assert_int_equal(system->species_of[0], 1);
            CHECK_NEAR(system->charge[0], styles[k].charge, 0);
            CHECK_VECTOR(system->position[0], 3, 4, 5);
        }
    }
}

TEST(six_columns_are_never_guessed_at)
{
    const char *const either = HEAD "Atoms\n1 1 2 0 0 0\n2 2 1 1 1 1\n";
    check_refused(either, "8: these 6 columns may be");
    check_refused(either, "atom_style");
    const char *path = scratch_write("either", either);
    CHECK_NEAR(read_path(path, (StructureOptions){.atom_style = "charge"})->charge[0], 2, 0);
    assert_int_equal(read_path(path, (StructureOptions){.atom_style = "molecular"})->species_of[0], 1);
    CHECK_NEAR(read_text(HEAD "Atoms\n1 1 1 0 0 0\n2 2 -1 1 1 1\n")->charge[0], 1, 0);

    path = scratch_write("hinted", HEAD "Atoms # bond\n1 1 2 0 0 0\n2 2 1 1 1 1\n");
    read_path(path, (StructureOptions){.atom_style = "charge"});
    CHECK_MENTIONS(warnings.text, "hinted:7: the file says 'bond'");
}

TEST(image_flags_unwrap_along_tilted_edges)
{
    const MdSystem *system = read_text("title\n1 atoms\n1 atom types\n-5 5 xlo xhi\n2 22 ylo yhi\n1 31 zlo zhi\n"
                                       "1 2 3 xy xz yz\nAtoms\n1 1 40 3 4 1 -2 3\n");
    CHECK_VECTOR(system->box.origin, -5, 2, 1);
    CHECK_VECTOR(system->box.edge[2], 2, 3, 30);
    CHECK_VECTOR(system->position[0], 40 + 10 - 2 * 1 + 3 * 2, 3 - 2 * 20 + 3 * 3, 4 + 3 * 30);

    system = read_text("title\n1 atoms\n1 atom types\n0 2 2 avec\n2 0 2 bvec\n2 2 0 cvec\n1 1 1 abc origin\n"
                       "Atoms\n1 1 1 1 1 1 0 0\n");
    CHECK_VECTOR(system->box.origin, 1, 1, 1);
    CHECK_VECTOR(system->position[0], 1, 3, 3);
}

TEST(labels_name_the_species_and_stand_for_their_types)
{
    const MdSystem *system = read_text(HEAD "Atom Type Labels\n1 host\n2 guest\nMasses\nguest 1 # Ar\n1 63.55 # Cu\n"
                                            "Atoms\n1 guest 0 0 0\n2 1 1 1 1\n");
    assert_string_equal(system->species[system->species_of[0]].name, "guest");
    assert_string_equal(system->species[0].element, "Cu");
    assert_string_equal(system->species[1].element, "");
}

TEST(pair_coefficients_keep_every_column_and_their_hint)
{
    read_text(HEAD "Pair Coeffs # lj/charmm/coul/long\n2 0.1 3 0.2 4\n1 1 1 1 1\n" ATOMS);
    assert_string_equal(structure.types.coeffs[PAIR_COEFFS_TABLE].style_hint, "lj/charmm/coul/long");
    const CoeffsRow *row = &structure.types.coeffs[PAIR_COEFFS_TABLE].rows[0];
    assert_true(row->a == 1 && row->b == 1 && row->count == 4 && row->values[3] == 4 && row->line == 8);

    read_text(HEAD "PairIJ Coeffs\n1 1 1 1\n1 2 1.5 0.8 2\n2 2 1 1\n" ATOMS);
    assert_int_equal(structure.types.coeffs[PAIR_COEFFS_TABLE].count, 3);
    row = &structure.types.coeffs[PAIR_COEFFS_TABLE].rows[1];
    assert_true(row->a == 0 && row->b == 1 && row->count == 3 && row->values[2] == 2);
}

#define BONDED HEAD "1 bonds\n2 bond types\n"

TEST(bonded_and_molecules_attach_by_id)
{
    const MdSystem *system = read_text(BONDED "Bond Type Labels\n1 A-A\n2 A-B\nBond Coeffs # fene\nA-B 30 1.5\n1 1 1\n"
                                              "Atoms # bond\n90 5 1 0 0 0\n7 6 2 1 1 1\nBonds\n1 A-B 90 7\n");
    const MdBonded *bond = system->bonded[MD_BONDS].items;
    assert_true(system->bonded[MD_BONDS].count == 1 && system->bonded[MD_BONDS].type_count == 2);
    assert_true(bond->type == 1 && bond->particle[0] == 1 && bond->particle[1] == 0);
    assert_true(system->molecule[0] == 6 && system->molecule[1] == 5);
    const CoeffsTable *coeffs = &structure.types.coeffs[MD_BONDS];
    assert_true(coeffs->count == 2 && coeffs->rows[0].a == 1 && coeffs->rows[0].values[1] == 1.5);
    assert_string_equal(coeffs->style_hint, "fene");
    assert_int_equal(warnings.count, 0);
}

TEST(a_faulty_bonded_is_named_with_its_atoms)
{
    check_refused(BONDED ATOMS "Bonds\n1 1 1 3\n", "13: the bond of atoms 1, 3: there is no atom with id 3");
    check_refused(BONDED ATOMS "Bonds\n1 1 2 2\n", "13: the bond of atoms 2, 2: atom 2 stands twice");
    check_refused(BONDED ATOMS "Bonds\n1 3 1 2\n", "13: type '3' is not declared: the header has 2 bond type(s)");
    check_refused(BONDED ATOMS "Bonds\n1 1 2\n", "13: a row of Bonds has 4 columns");
    check_refused(BONDED "Bond Type Labels\n1 A\n2 A\n", "11: type 1 has the label 'A' already");
    check_refused(BONDED "Bond Coeffs # hybrid\n1 fene 30 1.5\n2 1 1 1\n", "11: this row names no style");
}

TEST(a_fault_in_the_header_is_named_with_its_line)
{
    check_refused("", "1: the file is empty");
    check_refused("2 atoms\n2 atom types\n" BOX ATOMS, "6: no 'N atoms' line");
    check_refused("title\n2 atoms\n2 atom types\n0 1 xlo xhi\n" ATOMS, "5: the header ends here with no 'ylo yhi'");
    check_refused("title\n2 atoms\n2 atom types\n1 1 xlo xhi\n", "4: the box ends at 1");
    check_refused(HEAD "3 atoms\n", "7: the header has a second 'atoms'");
    check_refused(HEAD "2 ellipsoids\n", "7: this line, which ends in 'ellipsoids', is not a supported");
    check_refused(HEAD "1 0 0 avec\n" ATOMS, "mixes two ways");
    check_refused("title\n8000000000 atoms\n", "2: the count of atoms is 8000000000; it must be at most 2000000000");
    check_refused("title\n1 atoms\n99999 atom types\n", "3: the count of atom types is 99999");
}

TEST(a_fault_in_a_section_is_named_with_its_line)
{
    check_refused("title\n2000000000 atoms\n2 atom types\n" BOX ATOMS, "9: Atoms ends after 2 row(s)");
    check_refused(HEAD "Atoms\n1 1 0 0 0\nMasses\n", "9: Atoms ends after 1 row(s)");
    check_refused(HEAD ATOMS "3 1 0 0 0\n", "10: Atoms has more rows than the header's 2 atoms");
    check_refused(HEAD "Masses\n1 1\n2 1\n", "9: the file ends with no Atoms");
    check_refused(HEAD "Atoms\n4 1 0 0 0\n4 1 1 1 1\n", "9: id 4 is already used on line 8");
    check_refused(HEAD "Atoms\n1 3 0 0 0\n", "8: type '3' is not declared");
    check_refused(HEAD "Atoms\n1 1 nan 0 0\n", "8: a coordinate must be a finite number");
    check_refused(HEAD "Atoms\n1 1 0,5 0 0\n", "write decimals with a point");
    check_refused(HEAD "Atoms\n1 1 0 0 0\n2 1 0 0\n", "9: this row has 4 column(s)");
    check_refused(HEAD "Atoms # full\n1 1 0 0 0\n", "8: atom style 'full' has the columns");
    check_refused(HEAD "Atoms # sphere\n", "7: atom style 'sphere' is not supported");
    check_refused(HEAD ATOMS ATOMS, "10: Atoms stands on line 7 already");
    check_refused(HEAD ATOMS "Velocities\n1 0 0 0\n1 0 0 0\n", "12: Velocities has a row for this atom already");
    check_refused(HEAD "Velocities\n1 0 0 0\n", "8: Velocities comes before Atoms");
    check_refused(HEAD "1 bonds\n" ATOMS, "no Bonds section");
    check_refused(HEAD "Masses\n1 0\n", "8: the mass is 0");
    check_refused(HEAD "Atom Type Labels\n1 A\n2 A\n", "9: type 1 has the label 'A' already");
    check_refused(HEAD "Pair Coeffs\n1 1 1\n2 lj/cut 1 1\n", "9: this row names lj/cut and the first names no style");
    check_refused(HEAD "BondBond Coeffs\n", "class2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(velocities_attach_by_id_when_ids_are_shuffled_and_have_gaps),
        cmocka_unit_test(many_shuffled_atoms_come_out_in_order),
        cmocka_unit_test(line_one_is_a_title_whatever_it_looks_like_and_the_rest_may_be_untidy),
        cmocka_unit_test(each_atom_style_is_read_by_its_hint_or_by_its_columns),
        cmocka_unit_test(six_columns_are_never_guessed_at),
        cmocka_unit_test(image_flags_unwrap_along_tilted_edges),
        cmocka_unit_test(labels_name_the_species_and_stand_for_their_types),
        cmocka_unit_test(pair_coefficients_keep_every_column_and_their_hint),
        cmocka_unit_test(bonded_and_molecules_attach_by_id),
        cmocka_unit_test(a_faulty_bonded_is_named_with_its_atoms),
        cmocka_unit_test(a_fault_in_the_header_is_named_with_its_line),
        cmocka_unit_test(a_fault_in_a_section_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
