/* An energy that the user writes as a formula in some variables and named parameters. */
#ifndef MD_MODEL_EXPRESSION_H
#define MD_MODEL_EXPRESSION_H

#include "md/error.h"
#include "md/model/terms.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Those up to MD_NEGATE take one operand, and those up to MD_POWER two. */
typedef enum {
    MD_EXP,
    MD_LOG,
    MD_SQRT,
    MD_SIN,
    MD_COS,
    MD_TANH,
    MD_ERFC,
    MD_ABS,
    MD_STEP,
    MD_NEGATE,
    MD_MIN,
    MD_MAX,
    MD_ADD,
    MD_SUBTRACT,
    MD_MULTIPLY,
    MD_DIVIDE,
    MD_POWER,
    MD_NUMBER,
    MD_PARAMETER,
    MD_VARIABLE
} MdOperation;

/* Those of an external energy. A pair energy's r is the first. */
enum { MD_VARIABLE_X, MD_VARIABLE_DX = 3, MD_VARIABLE_T = 6, MD_VARIABLE_Q, MD_VARIABLE_M };

enum { MD_MAX_NODES = 1024 };

typedef struct {
    MdOperation operation;
    int left, right; /* Earlier nodes. For a parameter or a variable, `left` says which. */
    double number;
} MdNode;

/* NULL if `text` has a mistake, which `err` then points at by column. The first is for a pair energy. */
MdExpression *md_expression_parse(const char *text, MdError *err);
MdExpression *md_expression_parse_external(const char *text, MdError *err);
void md_expression_free(MdExpression *expression);

/* The names other than the variables, in order of first use; at most MD_MAX_PARAMETERS. */
int md_expression_parameter_count(const MdExpression *expression);
const char *md_expression_parameter_name(const MdExpression *expression, int k);

/* Bit k says whether it uses variable k. */
unsigned md_expression_variables(const MdExpression *expression);

/* Each follows its operands, and the last is the whole formula. */
const MdNode *md_expression_nodes(const MdExpression *expression, int *count);

#ifdef __cplusplus
}
#endif
#endif
