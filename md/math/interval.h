/* Bounds a user's formula over ranges of its variables, by interval arithmetic. */
#ifndef MD_MATH_INTERVAL_H
#define MD_MATH_INTERVAL_H

#include "md/math/program.h"

/* Both ends are finite, or the low one is NaN. */
typedef struct {
    double low, high;
} Interval;

MD_INLINE Interval interval(double low, double high)
{
    const Interval result = {low, high};
    return result;
}

MD_INLINE bool holds_zero(Interval x)
{
    return x.low <= 0 && x.high >= 0;
}

/* Sines and cosines aside, an operation has its extremes at the corners, or where an operand is 0. */
MD_INLINE Interval operate_on_intervals(Instruction instruction, Interval x, Interval y)
{
    const int operation = instruction.operation, exponent = (int)instruction.whole_exponent;
    if (operation == MD_SIN || operation == MD_COS)
        return interval(-1, 1);
    const bool has_pole = operation == MD_DIVIDE ? holds_zero(y) : exponent < 0 && holds_zero(x);
    if (has_pole || (operation == MD_POWER && exponent == 0 && x.low < 0))
        return interval(NAN, NAN);
    const bool dips = (operation == MD_ABS || exponent > 0) && holds_zero(x);
    Interval result = dips ? interval(0, 0) : interval(INFINITY, -INFINITY);
    for (int corner = 0; corner < 4; corner++) {
        if ((corner & 1 && x.low == x.high) || (corner & 2 && y.low == y.high))
            continue;
        const double value = operate(instruction, corner & 1 ? x.high : x.low, corner & 2 ? y.high : y.low).value;
        if (!isfinite(value))
            return interval(NAN, NAN);
        result = interval(fmin(result.low, value), fmax(result.high, value));
    }
    return result;
}

/* Whether the formula is 0 wherever each variable is within its `spread` of its `middle`. */
MD_INLINE bool is_zero_throughout(const Instruction *code, int length, const Variables *middle, const Variables *spread,
                                  Interval *stack)
{
    Interval top = interval(0, 0);
    for (int k = 0; k < length && !isnan(top.low); k++) {
        const Instruction instruction = code[k];
        if (instruction.operation == MD_VARIABLE) {
            const double at = variable_of(middle, instruction.variable).value;
            const double by = variable_of(spread, instruction.variable).value;
            *stack++ = top;
            top = interval(at - by, at + by);
            continue;
        }
        const bool pops = pops_stack(instruction), is_right = pops || instruction.place == NUMBER_ON_LEFT;
        const Interval other = pops ? *--stack : interval(instruction.number, instruction.number);
        top = operate_on_intervals(instruction, is_right ? other : top, is_right ? top : other);
    }
    return top.low == 0 && top.high == 0;
}

#endif
