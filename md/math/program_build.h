/* Turns a formula, with its parameters' values, into instructions. */
#ifndef MD_MATH_PROGRAM_BUILD_H
#define MD_MATH_PROGRAM_BUILD_H

#include "md/math/program.h"

typedef struct {
    int length, depth; /* The latter is the room that its stack needs. */
    Instruction code[MD_MAX_NODES];
} Program;

void compile_program(const MdExpression *expression, const double *parameters, Program *program);

/* A pair energy, and its derivative by r. */
void md_expression_evaluate(const MdExpression *expression, const double *parameters, double r, double *value,
                            double *slope);

#endif
