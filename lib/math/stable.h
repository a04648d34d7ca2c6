/* Rewrites the forms that cancel in the tails, such as 1 - erf(z), as equal ones that do not. */
#ifndef MATH_STABLE_H
#define MATH_STABLE_H

#include "math/dag.h"

/* Adds an expression to the graph, and returns its node. Counts in `rewrites`, unless that is NULL.
 */
int stable_add(Dag *dag, Expr expr, int *rewrites);
/* The same for a function of a node. */
int stable_call(Dag *dag, Op op, int a);

#endif
