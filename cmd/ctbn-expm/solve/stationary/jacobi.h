/* Jacobi's iteration for a stationary law. It needs only products, so the matrix of a network is
 * never stored, and each of its steps is several times cheaper than a stored sweep. */
#ifndef SOLVE_STATIONARY_JACOBI_H
#define SOLVE_STATIONARY_JACOBI_H

#include "math/wide.h"
#include "solve/stationary/subchain.h"

/* As iterate_solve; `weight` has one for each state of the subchain. */
bool jacobi_solve(const Subchain *sub, double tolerance, double budget, Wide *weight);

#endif
