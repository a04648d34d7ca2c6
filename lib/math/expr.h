/* Arithmetic expressions over numbers, parameters and, for rsample, x. */
#ifndef MATH_EXPR_H
#define MATH_EXPR_H

#include "base/intern.h"
#include "base/options.h"
#include "base/report.h"

/* clang-format off */
typedef enum {
    OP_NUMBER, OP_X,
    OP_NEGATE, OP_EXP, OP_LOG, OP_LOG1P, OP_EXPM1, OP_SQRT, OP_ABS, OP_SIN, OP_COS, OP_TANH, OP_ERF,
    OP_LGAMMA,
    OP_MIN, OP_MAX, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_POWER, OP_LESS, OP_AT_MOST,
    OP_GREATER, OP_AT_LEAST, OP_EQUAL, OP_UNEQUAL,
    OP_CHOOSE
} Op;
/* clang-format on */

typedef struct {
    Op op;
    double number;
} Step;

/* A postfix program, whose stack stays below EXPR_STACK. */
enum { EXPR_MAX_DEPTH = 200, EXPR_STACK = 2 * EXPR_MAX_DEPTH + 2 };
typedef struct {
    int count;
    Step *steps;
} Expr;

typedef struct {
    InternTable names;
    double *values;
} Params;

static inline int op_arity(Op op)
{
    return op < OP_NEGATE ? 0 : op < OP_MIN ? 1 : op < OP_CHOOSE ? 2 : 3;
}

Expr expr_parse(Place place, const char *text, const Params *params, bool has_x);
double expr_evaluate(const Expr *expr, double x);
/* The value of an expression without x, which must be finite. */
double expr_constant(Place place, const char *text, const Params *params);

void params_set(Params *params, Place place, const char *name, double value);
/* The parameters of -D NAME=VALUE options. */
Params params_from_options(List defines);

#endif
