/* The stationary law of an irreducible chain, by whichever method suits it. */
#ifndef SOLVE_STATIONARY_STATIONARY_H
#define SOLVE_STATIONARY_STATIONARY_H

#include "math/wide.h"
#include "solve/stationary/subchain.h"

/* Writes the law, to the tolerance in all, and with each weight right to a relative 1e-8 or else 0
 * for one under 1e-330. Returns false if no method can; `lacking` is then the memory with which one
 * could, or 0. */
bool stationary_solve(const Subchain *sub, double tolerance, Wide *weight, double *lacking);

#endif
