/* Pair expressions: parsed, and evaluated if they are accepted. */
#include <string.h>

#include "md/math/program_build.h"
#include "tests/fuzz/fuzz_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    MdError err = {0};
    MdExpression *expression = md_expression_parse(text, &err);
    if (succeeded(expression != NULL, &err)) {
        require(md_expression_parameter_count(expression) <= MD_MAX_PARAMETERS);
        const double parameters[MD_MAX_PARAMETERS] = {1.5, -2};
        double value, slope;
        md_expression_evaluate(expression, parameters, 1.1, &value, &slope);
    }
    md_expression_free(expression);
    free(text);
    return 0;
}
