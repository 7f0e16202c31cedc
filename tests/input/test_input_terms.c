/* Pair terms: coefficients, mixing and potential files. */
#include <stdlib.h>

#include "tests/input/loading.h"

static const char MIXTURE[] =
    "units = \"metal\"; run = { steps = 0; };\n"
    "system = { lattice = { kind = \"rocksalt\"; cells = [1, 1, 1]; constant = 5; }; };\n"
    "species = ( { name = \"Ar\"; }, { name = \"Kr\"; } );\n"
    "pair = { style = \"lj\"; cutoff = 4; coeffs = ( { between = [\"Ar\", \"Ar\"]; epsilon = 1; sigma = 2; },\n"
    "    { between = [\"Kr\", \"Kr\"]; epsilon = 9; sigma = 8; cutoff = 16; } ); };\n";

static const char FROM_FILE[] = "units = \"lj\"; system = { file = \"start\"; }; run = { steps = 0; };\n"
                                "pair = { style = \"lj\"; cutoff = 2.5; mix = \"geometric\"; };";

static void check_pair(int a, int b, double first, double second, double cutoff)
{
    const MdPair *pair = &input.model.terms[0].pairs[md_pair_index(a, b)];
    CHECK_NEAR(pair->parameters[0], first, 0);
    CHECK_NEAR(pair->parameters[1], second, 0);
    CHECK_NEAR(pair->cutoff, cutoff, 0);
}

/* The first row of `coeffs` is on line 20. */
static void write_data(const char *coeffs)
{
    scratch_printf("start",
                   "title\n\n1 atoms\n2 atom types\n0 4 xlo xhi\n0 4 ylo yhi\n0 4 zlo zhi\n\n"
                   "Masses\n\n1 1\n2 1\n\nAtoms # atomic\n\n1 1 0 0 0\n\n%s",
                   coeffs);
}

TEST(unlike_pairs_are_mixed_only_as_told)
{
    REFUSE("add mix =", MIXTURE);
    LOAD(MIXTURE, "pair.mix=arithmetic", "pair.shift=Force", "pair.tail=true");
    check_pair(0, 1, 3, 5, 10);
    assert_true(input.model.terms[0].shift == MD_SHIFT_FORCE && input.model.terms[0].tail);
    assert_int_equal(warnings.count, 0);
    LOAD(MIXTURE, "pair.mix=geometric");
    check_pair(0, 1, 3, 4, 8);
    LOAD(MIXTURE, "pair.mix=geometric", "pair.coeffs.[2]={between=[Kr,Ar]; epsilon=7; sigma=6}");
    check_pair(0, 1, 7, 6, 4);
}

TEST(mistakes_in_coefficients_are_refused)
{
    REFUSE("earlier entry", CRYSTAL, "pair.coeffs.[1]={between=[Ar,Ar]; epsilon=1; sigma=1}");
    REFUSE("no species \"Xe\"; use one of: Ar", CRYSTAL, "pair.coeffs.between=[Ar,Xe]");
    REFUSE("`coeffs` is missing", CRYSTAL, "pair={style=lj; cutoff=2}");
    REFUSE("must be above `m`", CRYSTAL, "pair.style=mie", "pair.coeffs.n=6", "pair.coeffs.m=12");
    REFUSE("`file` is missing", CRYSTAL, "pair={style=tersoff}");
}

TEST(a_pair_that_no_term_covers_draws_a_warning)
{
    LOAD(MIXTURE, "pair.[0]={style=yukawa; cutoff=3; coeffs={between=[Kr,Ar]; kappa=2; a=-1}}",
         "pair.[1]={style=morse; cutoff=3; coeffs={between=[Ar,Ar]; d0=1; alpha=1; r0=1}}");
    check_pair(0, 1, -1, 2, 3);
    check_pair(0, 0, 0, 0, 0);
    CHECK_MENTIONS(warnings.text, "\"Kr\" and \"Kr\" have no interaction");
    assert_int_equal(warnings.count, 1);
}

TEST(a_data_file_gives_coefficients)
{
    write_data("Pair Coeffs # lj/cut/coul/long\n\n1 1 2\n2 4 8\n");
    LOAD(FROM_FILE);
    check_pair(0, 1, 2, 4, 2.5);
    assert_int_equal(warnings.count, 0);
    write_data("PairIJ Coeffs\n\n1 1 1 1\n1 2 3 5 7\n2 2 1 1\n");
    LOAD(FROM_FILE);
    check_pair(0, 1, 3, 5, 7);
    REFUSE("start:20: has 2 coefficient(s), but \"morse\" takes 3", FROM_FILE, "pair={style=morse; cutoff=2}");
    LOAD(FROM_FILE, "pair.coeffs={between=[1,2]; epsilon=1; sigma=1}");
    CHECK_MENTIONS(warnings.text, "Pair Coeffs are not used");
}

TEST(columns_of_another_style_are_never_dropped_silently)
{
    write_data("Pair Coeffs\n\n1 1 2 0.5 1.9\n2 4 8 2 7\n");
    REFUSE("start:20: has 4 coefficient(s), but \"lj\" takes 2", FROM_FILE);
    write_data("Pair Coeffs\n\n1 1 2 1 2\n2 4 8 4 8\n");
    LOAD(FROM_FILE);
    check_pair(0, 0, 1, 2, 2.5);
    write_data("Pair Coeffs # lj/cut/coul/cut\n\n1 1 2 1.5 1.9\n2 4 8 1.5 1.9\n");
    LOAD(FROM_FILE, "coulomb={method=dsf; cutoff=1.9; alpha=0}");
    check_pair(0, 0, 1, 2, 1.5);
    REFUSE("has 4 coefficient(s)", FROM_FILE, "coulomb={method=dsf; cutoff=1.8; alpha=0}");
    write_data("Pair Coeffs # lj/expand\n\n1 1 2 0.5\n2 4 8 0.5\n");
    REFUSE("marked `lj/expand`", FROM_FILE);
}

TEST(an_expression_decides_the_keys_of_its_coefficients)
{
    LOAD(CRYSTAL, "pair.style=expression", "pair.energy=(sigma/r)^12*epsilon", "pair.coeffs.sigma=3");
    check_pair(0, 0, 3, 1, 2.5);
    REFUSE("did you mean `eps`?", CRYSTAL, "pair.style=expression", "pair.energy=eps*(sigma/r)^12");
    REFUSE("pair.energy: ", CRYSTAL, "pair.style=expression", "pair.energy=epsilon*(sigma/r");
    assert_int_equal(errors.count, 1);
    REFUSE("rename that parameter", CRYSTAL, "pair.style=expression", "pair.energy=cutoff/r");
}

TEST(a_table_must_reach_the_cutoff)
{
    scratch_write("t.table", "# soft\n\nSOFT\nN 3\n\n1 1.0 2 1\n2 2.0 1 1\n3 3.0 0 1\n");
    const char *term = "pair={style=table; cutoff=3; coeffs={between=[Ar,Ar]; file=t.table; section=SOFT}}";
    LOAD(CRYSTAL, term);
    assert_int_equal(input.model.terms[0].pairs[0].table.count, 3);
    REFUSE("runs from 1 to 3", CRYSTAL, term, "pair.cutoff=3.1");
    REFUSE("HARD", CRYSTAL, term, "pair.coeffs.section=HARD");
}

TEST(a_potential_is_found_on_the_search_path_and_gives_masses)
{
    scratch_write("library/made-up.eam",
                  "comment\n0 41.5 5 fcc\n8 1 8 1 7\n0 -1 -2 -3 -4 -5 -6 -7\n7 6 5 4 3 2 1 0\n7 6 5 4 3 2 1 0\n");
    const char *term = "pair={style=eam; files=[made-up.eam, made-up.eam]}";
    REFUSE("$MD_POTENTIALS", MIXTURE, term);
    setenv("MD_POTENTIALS", scratch_path("library"), 1);
    LOAD(MIXTURE, term, "species.[1].mass=2");
    assert_true(input.model.system.mass[0] == 41.5 && input.model.system.mass[7] == 2);
    assert_int_equal(input.file_count, 2);
    CHECK_MENTIONS(input.filled_text, scratch_path("library/made-up.eam"));
    REFUSE("1 file(s) for 2 species", MIXTURE, term, "pair.files=made-up.eam");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unlike_pairs_are_mixed_only_as_told),
        cmocka_unit_test(mistakes_in_coefficients_are_refused),
        cmocka_unit_test(a_pair_that_no_term_covers_draws_a_warning),
        cmocka_unit_test(a_data_file_gives_coefficients),
        cmocka_unit_test(columns_of_another_style_are_never_dropped_silently),
        cmocka_unit_test(an_expression_decides_the_keys_of_its_coefficients),
        cmocka_unit_test(a_table_must_reach_the_cutoff),
        cmocka_unit_test(a_potential_is_found_on_the_search_path_and_gives_masses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
