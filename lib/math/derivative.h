/* The derivatives of the functions in an expression. */
#ifndef MATH_DERIVATIVE_H
#define MATH_DERIVATIVE_H

#include "math/expr.h"

/* Of the result y by argument i, where the arguments are a and b. Comparisons, logic and floor have
 * none. Arithmetic and exp are left to the caller, who has them in a hot loop. */
double op_partial(Op op, int i, double a, double b, double y);

#endif
