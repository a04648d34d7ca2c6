/* The logarithm of an expression, in a form that does not underflow where that is made of products,
 * quotients, powers and sums of exp and erfc. */
#ifndef MATH_LOGARITHM_H
#define MATH_LOGARITHM_H

#include "math/expr.h"

/* A new expression, for the logarithm of its size. */
Expr expr_logarithm(Expr expr);

#endif
