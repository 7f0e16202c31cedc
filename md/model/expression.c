/* A recursive-descent parser turns the formula into a list of operations, each on the results of earlier ones:
 *
 *     sum     = product {("+" | "-") product}
 *     product = signed {("*" | "/") signed}
 *     signed  = ("+" | "-") signed | operand ["^" signed]
 *     operand = number | name | function "(" sum ["," sum] ")" | "(" sum ")" */
#include "md/model/expression.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "md/model/memory.h"
#include "md/model/system.h"

enum { MAX_NESTING = 64, NO_NODE = -1 };

static const char *const FUNCTION_NAMES[] = {
    [MD_EXP] = "exp",   [MD_LOG] = "log", [MD_SQRT] = "sqrt", [MD_SIN] = "sin", [MD_COS] = "cos", [MD_TANH] = "tanh",
    [MD_ERFC] = "erfc", [MD_ABS] = "abs", [MD_STEP] = "step", [MD_MIN] = "min", [MD_MAX] = "max"};

/* What a formula may use. A pair energy becomes a spline, so it gets only the smooth functions. */
typedef struct {
    const char *variables[MD_VARIABLE_M + 2];
    MdOperation last_function;
    const char *functions;
} Vocabulary;

static const Vocabulary OF_PAIRS = {{"r"}, MD_ERFC, "exp, log, sqrt, sin, cos, tanh, erfc"};
static const Vocabulary OF_EXTERNALS = {{"x", "y", "z", "dx", "dy", "dz", "t", "q", "m"},
                                        MD_MAX,
                                        "exp, log, sqrt, sin, cos, tanh, erfc, abs, step, min, max"};

struct MdExpression {
    int node_count, parameter_count;
    unsigned variables;
    MdNode nodes[MD_MAX_NODES];
    char names[MD_MAX_PARAMETERS][MD_NAME_CAPACITY];
};

/* The parse_ functions return the node that holds their result, or NO_NODE after a mistake. */
typedef struct {
    const char *text, *at;
    const Vocabulary *vocabulary;
    int nesting;
    MdExpression *expression;
    MdError *err;
} Parser;

__attribute__((format(printf, 3, 4))) static int mistake(const Parser *parser, const char *at, const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const int column = (int)(at - parser->text) + 1;
    if (*at == '\0')
        md_fail(parser->err, MD_BAD_INPUT, "column %d, the end of the expression: %s", column, message);
    else
        md_fail(parser->err, MD_BAD_INPUT, "column %d of the expression, at '%.*s': %s", column,
                (int)fmin(16, strcspn(at, "\r\n")), at, message);
    return NO_NODE;
}

static char peek(Parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static int add_node(Parser *parser, MdNode node)
{
    MdExpression *expression = parser->expression;
    if (node.left == NO_NODE || node.right == NO_NODE)
        return NO_NODE;
    if (expression->node_count == MD_MAX_NODES)
        return mistake(parser, parser->at, "more than %d numbers, names and operations; use a table", MD_MAX_NODES);
    expression->nodes[expression->node_count] = node;
    return expression->node_count++;
}

static int add_operation(Parser *parser, MdOperation operation, int left, int right)
{
    return add_node(parser, (MdNode){.operation = operation, .left = left, .right = right});
}

static int parse_number(Parser *parser)
{
    const char *start = parser->at;
    const locale_t with_point = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!with_point)
        return mistake(parser, start, "out of memory");
    char *end;
    const double number = strtod_l(start, &end, with_point);
    freelocale(with_point);
    if (end == start || (size_t)(end - start) > strspn(start, "0123456789.eE+-"))
        return mistake(parser, start, "this is not a decimal number");
    if (!isfinite(number))
        return mistake(parser, start, "the number is too large");
    parser->at = end;
    return add_node(parser, (MdNode){.operation = MD_NUMBER, .number = number});
}

static int parse_sum(Parser *parser);

/* What stands after a complete sum is not what should: `closing` says what that is. */
static int unexpected(Parser *parser, const char *closing)
{
    const char c = peek(parser);
    if (is_letter(c) || is_digit(c) || c == '(')
        return mistake(parser, parser->at, "an operator is missing; write a product with '*'");
    return mistake(parser, parser->at, "expected one of + - * / ^ or %s", closing);
}

/* `second`, unless it is NULL, receives the sum after a comma. */
static int parse_brackets(Parser *parser, int *second)
{
    const char *opening = parser->at++;
    const int inner = parse_sum(parser);
    if (inner == NO_NODE)
        return NO_NODE;
    if (second) {
        if (peek(parser) != ',')
            return unexpected(parser, "',' and a second argument");
        parser->at++;
        if ((*second = parse_sum(parser)) == NO_NODE)
            return NO_NODE;
    }
    if (peek(parser) == '\0')
        return mistake(parser, opening, "this '(' is never closed");
    if (peek(parser) != ')')
        return unexpected(parser, "')'");
    parser->at++;
    return inner;
}

static int add_parameter(Parser *parser, const char *name, const char *at)
{
    MdExpression *expression = parser->expression;
    int k = 0;
    while (k < expression->parameter_count && strcmp(expression->names[k], name) != 0)
        k++;
    if (k == MD_MAX_PARAMETERS)
        return mistake(parser, at, "more than %d parameters; write some as numbers", MD_MAX_PARAMETERS);
    if (k == expression->parameter_count)
        snprintf(expression->names[expression->parameter_count++], MD_NAME_CAPACITY, "%s", name);
    return add_node(parser, (MdNode){.operation = MD_PARAMETER, .left = k});
}

static int parse_name(Parser *parser)
{
    const char *start = parser->at;
    while (is_letter(*parser->at) || is_digit(*parser->at))
        parser->at++;
    if (parser->at - start >= MD_NAME_CAPACITY)
        return mistake(parser, start, "the name is longer than %d letters", MD_NAME_CAPACITY - 1);
    char name[MD_NAME_CAPACITY] = {0};
    memcpy(name, start, (size_t)(parser->at - start));

    const Vocabulary *known = parser->vocabulary;
    for (MdOperation function = 0; function <= known->last_function; function++) {
        if (!FUNCTION_NAMES[function] || strcmp(name, FUNCTION_NAMES[function]) != 0)
            continue;
        if (peek(parser) != '(')
            return mistake(parser, start, "%s is a function; write %s(...)", name, name);
        int second = 0;
        const int first = parse_brackets(parser, function > MD_NEGATE ? &second : NULL);
        return add_operation(parser, function, first, second);
    }
    if (peek(parser) == '(')
        return mistake(parser, start, "%s is not a function (%s); write a product with '*'", name, known->functions);
    for (int k = 0; known->variables[k]; k++)
        if (strcmp(name, known->variables[k]) == 0) {
            parser->expression->variables |= 1U << k;
            return add_node(parser, (MdNode){.operation = MD_VARIABLE, .left = k});
        }
    return add_parameter(parser, name, start);
}

static int parse_operand(Parser *parser)
{
    const char c = peek(parser);
    if (is_digit(c) || c == '.')
        return parse_number(parser);
    if (is_letter(c))
        return parse_name(parser);
    if (c == '(')
        return parse_brackets(parser, NULL);
    if (c == '*' && parser->at > parser->text && parser->at[-1] == '*')
        return mistake(parser, parser->at - 1, "write a power with '^'");
    return mistake(parser, parser->at, "expected a number, a name or '('%s", c & 0x80 ? ", in plain ASCII" : "");
}

/* Every recursion passes through here, so this is where its depth is limited. */
static int parse_signed(Parser *parser)
{
    const char sign = peek(parser);
    if (parser->nesting > MAX_NESTING)
        return mistake(parser, parser->at, "nested more than %d deep; simplify it", MAX_NESTING);
    parser->nesting++;
    int node;
    if (sign == '+' || sign == '-') {
        parser->at++;
        node = parse_signed(parser);
        if (sign == '-')
            node = add_operation(parser, MD_NEGATE, node, node);
    } else {
        node = parse_operand(parser);
        if (node != NO_NODE && peek(parser) == '^') {
            parser->at++;
            node = add_operation(parser, MD_POWER, node, parse_signed(parser));
        }
    }
    parser->nesting--;
    return node;
}

static int parse_product(Parser *parser)
{
    int node = parse_signed(parser);
    while (node != NO_NODE && (peek(parser) == '*' || peek(parser) == '/')) {
        const MdOperation operation = *parser->at++ == '*' ? MD_MULTIPLY : MD_DIVIDE;
        node = add_operation(parser, operation, node, parse_signed(parser));
    }
    return node;
}

static int parse_sum(Parser *parser)
{
    int node = parse_product(parser);
    while (node != NO_NODE && (peek(parser) == '+' || peek(parser) == '-')) {
        const MdOperation operation = *parser->at++ == '+' ? MD_ADD : MD_SUBTRACT;
        node = add_operation(parser, operation, node, parse_product(parser));
    }
    return node;
}

static MdExpression *parse(const char *text, const Vocabulary *vocabulary, MdError *err)
{
    MdExpression *expression = md_allocate(1, sizeof *expression, "an expression", err);
    if (!expression)
        return NULL;
    Parser parser = {.text = text, .at = text, .vocabulary = vocabulary, .expression = expression, .err = err};
    if (parse_sum(&parser) != NO_NODE) {
        if (peek(&parser) == '\0')
            return expression;
        if (peek(&parser) == ')')
            mistake(&parser, parser.at, "this ')' closes nothing");
        else
            unexpected(&parser, "the end");
    }
    free(expression);
    return NULL;
}

MdExpression *md_expression_parse(const char *text, MdError *err)
{
    return parse(text, &OF_PAIRS, err);
}

MdExpression *md_expression_parse_external(const char *text, MdError *err)
{
    return parse(text, &OF_EXTERNALS, err);
}

void md_expression_free(MdExpression *expression)
{
    free(expression);
}

int md_expression_parameter_count(const MdExpression *expression)
{
    return expression->parameter_count;
}

const char *md_expression_parameter_name(const MdExpression *expression, int k)
{
    return expression->names[k];
}

unsigned md_expression_variables(const MdExpression *expression)
{
    return expression->variables;
}

const MdNode *md_expression_nodes(const MdExpression *expression, int *count)
{
    *count = expression->node_count;
    return expression->nodes;
}
