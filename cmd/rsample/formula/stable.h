/* Rewrites the forms that cancel in the tails, such as 1 - erf(z), as equal ones that do not. */
#ifndef FORMULA_STABLE_H
#define FORMULA_STABLE_H

#include "formula/graph.h"

/* Like graph_add. */
int stable_add(Graph *graph, Node node);

#endif
