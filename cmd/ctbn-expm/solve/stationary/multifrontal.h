/* The stationary law of an irreducible chain with little fill, by the elimination of gth.h in dense
 * fronts. Nothing is subtracted, so every weight is right to its last few digits. */
#ifndef SOLVE_STATIONARY_MULTIFRONTAL_H
#define SOLVE_STATIONARY_MULTIFRONTAL_H

#include "math/wide.h"
#include "solve/stationary/fronts.h"

/* Writes weights in proportion to the law. Returns false if they depend on rates through the chain
 * that are too small for doubles: below about 1e-430 of a state's own. */
bool multifrontal_solve(const Fronts *plan, const Sparse *in, const Sparse *out, Wide *weight);

#endif
