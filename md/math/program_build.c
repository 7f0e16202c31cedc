#include "md/math/program_build.h"

enum { LARGEST_WHOLE_EXPONENT = 24 };

/* An operand that varies is NULL. Works out at once what no variable enters, and returns whether it did. */
static bool fold_or_append(MdOperation operation, const double *left, const double *right, double *result,
                           Program *program)
{
    Instruction instruction = {.operation = (uint8_t)operation};
    if (operation == MD_POWER && right && fabs(*right) <= LARGEST_WHOLE_EXPONENT && *right == rint(*right))
        instruction.whole_exponent = (int8_t)*right;
    if (left && (right || operation <= MD_NEGATE)) {
        *result = operate(instruction, *left, right ? *right : 0).value;
        return true;
    }
    instruction.place = left ? NUMBER_ON_LEFT : right ? NUMBER_ON_RIGHT : NO_NUMBER;
    instruction.number = left ? *left : right ? *right : 0;
    program->code[program->length++] = instruction;
    return false;
}

static int depth_of(const Program *program)
{
    int depth = 0, deepest = 0;
    for (const Instruction *next = program->code + 1; next < program->code + program->length; next++) {
        depth += next->operation == MD_VARIABLE ? 1 : pops_stack(*next) ? -1 : 0;
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

void compile_program(const MdExpression *expression, const double *parameters, Program *program)
{
    int count;
    const MdNode *nodes = md_expression_nodes(expression, &count);
    double numbers[MD_MAX_NODES];
    const double *known[MD_MAX_NODES], *whole = NULL;
    program->length = 0;
    for (int k = 0; k < count; k++) {
        const MdNode node = nodes[k];
        whole = node.operation == MD_NUMBER      ? &nodes[k].number
                : node.operation == MD_PARAMETER ? &parameters[node.left]
                                                 : NULL;
        if (node.operation == MD_VARIABLE)
            program->code[program->length++] = (Instruction){MD_VARIABLE, .variable = (uint8_t)node.left};
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): operands are earlier nodes. */
        else if (!whole && fold_or_append(node.operation, known[node.left],
                                          node.operation > MD_NEGATE ? known[node.right] : NULL, &numbers[k], program))
            whole = &numbers[k];
        known[k] = whole;
    }
    if (program->length == 0)
        program->code[program->length++] = (Instruction){MD_NUMBER, .number = whole ? *whole : 0};
    program->depth = depth_of(program);
}

void md_expression_evaluate(const MdExpression *expression, const double *parameters, double r, double *value,
                            double *slope)
{
    Program program;
    Dual stack[MD_MAX_NODES / 2];
    compile_program(expression, parameters, &program);
    const Dual result = run_program(program.code, program.length, &(Variables){.position.x = r}, stack);
    *value = result.value;
    *slope = result.gradient.x;
}
