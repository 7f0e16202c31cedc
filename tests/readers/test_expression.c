#include <math.h>
#include <stdio.h>
#include <string.h>

#include "md/math/program_build.h"
#include "tests/support/check.h"

/* A handful of roundings, on numbers of the order of the result. */
static void check_at(const char *text, const double *parameters, double r, double value, double slope)
{
    MdError err = {0};
    MdExpression *expression = md_expression_parse(text, &err);
    CHECK_OK(expression != NULL, &err);
    double found_value, found_slope;
    md_expression_evaluate(expression, parameters, r, &found_value, &found_slope);
    md_expression_free(expression);
    CHECK_NEAR(found_value, value, 1e-13 * (1 + fabs(value)));
    CHECK_NEAR(found_slope, slope, 1e-13 * (1 + fabs(slope)));
}

static void check_mistake(const char *text, const char *place, const char *words)
{
    MdError err = {0};
    assert_null(md_expression_parse(text, &err));
    assert_int_equal(err.kind, MD_BAD_INPUT);
    assert_int_equal(err.count, 1);
    CHECK_MENTIONS(err.text, place);
    CHECK_MENTIONS(err.text, words);
}

TEST(the_lj_well_is_epsilon_deep_and_flat)
{
    const double epsilon = 0.238, sigma = 3.405;
    check_at("4*eps*((s/r)^12 - (s/r)^6)", (double[]){epsilon, sigma}, pow(2, 1 / 6.0) * sigma, -epsilon, 0);
}

TEST(operators_bind_as_in_mathematics)
{
    check_at("-r^2", NULL, 3, -9, -6);
    check_at("2^3^2", NULL, 1, 512, 0);
    check_at("r^-2*4", NULL, 2, 1, -1);
    check_at("8/r/2 - 1 - +1", NULL, 2, 0, -1);
    check_at("1.5e1 + .5*\n-r", NULL, 2, 14, -0.5);
}

TEST(each_function_has_its_derivative)
{
    const double r = 0.7, x = 2 * r;
    check_at("exp(2*r)", NULL, r, exp(x), 2 * exp(x));
    check_at("log(2*r)", NULL, r, log(x), 1 / r);
    check_at("sqrt(2*r)", NULL, r, sqrt(x), 1 / sqrt(x));
    check_at("sin(2*r)", NULL, r, sin(x), 2 * cos(x));
    check_at("cos(2*r)", NULL, r, cos(x), -2 * sin(x));
    check_at("tanh(2*r)", NULL, r, tanh(x), 2 - 2 * tanh(x) * tanh(x));
    check_at("erfc(2*r)", NULL, r, erfc(x), -4 / sqrt(M_PI) * exp(-x * x));
    check_at("r^r", NULL, r, pow(r, r), pow(r, r) * (log(r) + 1));
}

TEST(slopes_stay_finite_at_zero_and_negative_bases)
{
    check_at("(r-3)^2", NULL, 1, 4, -4);
    check_at("(r-3)^2", NULL, 3, 0, 0);
    check_at("(r-3)^0", NULL, 3, 1, 0);
    check_at("sqrt(a)*r + a^r", (double[]){0}, 2, 0, 0);
}

TEST(parameters_are_listed_in_order_of_first_use)
{
    MdError err = {0};
    MdExpression *expression = md_expression_parse("r0*exp(-r/A_1) + r0", &err);
    assert_int_equal(md_expression_parameter_count(expression), 2);
    assert_string_equal(md_expression_parameter_name(expression, 0), "r0");
    assert_string_equal(md_expression_parameter_name(expression, 1), "A_1");
    md_expression_free(expression);
}

TEST(a_mistake_is_pointed_at_by_column)
{
    check_mistake("", "column 1,", "expected a number");
    check_mistake("r + ", "column 5,", "expected a number");
    check_mistake("2*(r+1", "column 3 ", "never closed");
    check_mistake("r+1)", "column 4 ", "closes nothing");
    check_mistake("4 eps", "column 3 ", "operator is missing");
    check_mistake("r**2", "column 2 ", "'^'");
    check_mistake("1+ln(r)", "column 3 ", "ln is not a function");
    check_mistake("exp*r", "column 1 ", "exp(...)");
    check_mistake("exp(r,2)", "column 6 ", "')'");
    check_mistake("1e999", "column 1 ", "too large");
    check_mistake("0x10", "column 1 ", "decimal");
}

TEST(limits_give_a_refusal)
{
    static char text[100001];
    memset(text, '(', sizeof text - 1);
    check_mistake(text, "column 66 ", "nested more than 64");
    for (size_t k = 0; k + 1 < sizeof text; k++)
        text[k] = "r+"[k % 2];
    check_mistake(text, "column", "more than 1024");
    check_mistake("a+b+c+d+e+f+g+h+i+j+k+l+m+n+o+p+q", "column 33 ", "more than 16 parameters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lj_well_is_epsilon_deep_and_flat),
        cmocka_unit_test(operators_bind_as_in_mathematics),
        cmocka_unit_test(each_function_has_its_derivative),
        cmocka_unit_test(slopes_stay_finite_at_zero_and_negative_bases),
        cmocka_unit_test(parameters_are_listed_in_order_of_first_use),
        cmocka_unit_test(a_mistake_is_pointed_at_by_column),
        cmocka_unit_test(limits_give_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
