/* A user's formula as instructions for a stack. Each value carries its gradient, so forces are exact. */
#ifndef MD_MATH_PROGRAM_H
#define MD_MATH_PROGRAM_H

#include "md/math/wide.h"
#include "md/model/expression.h"

/* An operand that is a plain number stands in the instruction, and spares the stack. */
typedef enum { NO_NUMBER, NUMBER_ON_LEFT, NUMBER_ON_RIGHT } NumberPlace;

typedef struct {
    uint8_t operation, place; /* An MdOperation and a NumberPlace. */
    uint8_t variable;
    int8_t whole_exponent; /* That of a power, if it is small and not 0. */
    double number;
} Instruction;

MD_INLINE bool pops_stack(Instruction instruction)
{
    return instruction.operation > MD_NEGATE && instruction.place == NO_NUMBER;
}

typedef struct {
    Wide3 position, moved; /* Both change alike as a particle moves. */
    double t, q, m;
} Variables;

typedef struct {
    double value;
    Wide3 gradient;
} Dual;

/* An operation's result, and its slopes by the two operands. */
typedef struct {
    double value, by_left, by_right;
} Partials;

MD_INLINE Partials partials(double value, double by_left, double by_right)
{
    const Partials result = {value, by_left, by_right};
    return result;
}

/* The chain rule. A constant stays one even where the other slope is not finite, as in sqrt(0) or (-2)^3. */
MD_INLINE double chain(double outer_slope, double inner_slope)
{
    return inner_slope == 0 || outer_slope == 0 ? 0 : outer_slope * inner_slope;
}

MD_INLINE Partials whole_power(double x, int exponent)
{
    const double base = exponent < 0 ? 1 / x : x;
    double one_less = 1;
    for (int k = exponent < 0 ? -exponent : exponent; k > 1; k--)
        one_less *= base;
    return partials(one_less * base, exponent * (exponent < 0 ? one_less * base * base : one_less), 0);
}

MD_INLINE Partials operate(Instruction instruction, double x, double y)
{
    double value;
    switch (instruction.operation) {
    case MD_EXP:
        value = exp(x);
        return partials(value, value, 0);
    case MD_LOG:
        return partials(log(x), 1 / x, 0);
    case MD_SQRT:
        value = sqrt(x);
        return partials(value, 0.5 / value, 0);
    case MD_SIN:
        return partials(sin(x), cos(x), 0);
    case MD_COS:
        return partials(cos(x), -sin(x), 0);
    case MD_TANH:
        return partials(tanh(x), 1 / (cosh(x) * cosh(x)), 0);
    case MD_ERFC:
        return partials(erfc(x), -M_2_SQRTPI * exp(-x * x), 0);
    case MD_ABS:
        return partials(fabs(x), (x > 0) - (x < 0), 0);
    case MD_STEP:
        return partials(isnan(x) ? x : x > 0, 0, 0);
    case MD_NEGATE:
        return partials(-x, -1, 0);
    case MD_MIN:
        return x <= y || isnan(x) ? partials(x, 1, 0) : partials(y, 0, 1);
    case MD_MAX:
        return x >= y || isnan(x) ? partials(x, 1, 0) : partials(y, 0, 1);
    case MD_ADD:
        return partials(x + y, 1, 1);
    case MD_SUBTRACT:
        return partials(x - y, 1, -1);
    case MD_MULTIPLY:
        return partials(x * y, y, x);
    case MD_DIVIDE:
        value = x / y;
        return partials(value, 1 / y, -value / y);
    default:
        if (instruction.whole_exponent)
            return whole_power(x, instruction.whole_exponent);
        value = pow(x, y);
        return partials(value, chain(pow(x, y - 1), y), chain(log(x), value));
    }
}

MD_INLINE Wide3 chained(double outer_slope, Wide3 inner)
{
    return wide3(chain(outer_slope, inner.x), chain(outer_slope, inner.y), chain(outer_slope, inner.z));
}

MD_INLINE Dual variable_of(const Variables *v, int which)
{
    const Wide3 vector = which < MD_VARIABLE_DX  ? v->position
                         : which < MD_VARIABLE_T ? v->moved
                                                 : wide3(v->t, v->q, v->m);
    const int axis = which % 3, varies = which < MD_VARIABLE_T;
    const Dual variable = {axis == 0   ? vector.x
                           : axis == 1 ? vector.y
                                       : vector.z,
                           wide3(varies && axis == 0, varies && axis == 1, varies && axis == 2)};
    return variable;
}

/* The top of the stack stays in registers; `stack` is for the rest. */
MD_INLINE Dual run_program(const Instruction *code, int length, const Variables *variables, Dual *stack)
{
    Dual top = {code[0].number, {0, 0, 0}};
    if (code[0].operation == MD_VARIABLE)
        top = variable_of(variables, code[0].variable);
    for (int k = 1; k < length; k++) {
        const Instruction instruction = code[k];
        if (instruction.operation == MD_VARIABLE) {
            *stack++ = top;
            top = variable_of(variables, instruction.variable);
            continue;
        }
        const bool pops = pops_stack(instruction), is_right = pops || instruction.place == NUMBER_ON_LEFT;
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it pops only what it has pushed. */
        const double other = pops ? (--stack)->value : instruction.number;
        const Partials result = operate(instruction, is_right ? other : top.value, is_right ? top.value : other);
        top.value = result.value;
        top.gradient = chained(is_right ? result.by_right : result.by_left, top.gradient);
        if (pops)
            top.gradient = blend(1, top.gradient, 1, chained(result.by_left, stack->gradient));
    }
    return top;
}

#endif
