/* Gauss-Seidel sweeps for a stationary law, and multilevel aggregation (Horton and Leutenegger,
 * 1994) over them: states joined by fast moves are merged, level after level, and the law of the
 * merged chain rescales each group. That treats each time scale where it is the fastest. */
#ifndef SOLVE_STATIONARY_MULTILEVEL_H
#define SOLVE_STATIONARY_MULTILEVEL_H

#include <stdbool.h>

#include "matrix/sparse.h"

typedef struct Multilevel Multilevel;

/* A single level, over the moves by target of an irreducible chain, which it does not own.
 * `both_ways` is as in an Ordering. */
Multilevel *multilevel_new(const Sparse *in, bool both_ways);
void multilevel_free(Multilevel *level);
/* Adds the coarser levels, with groups that suit a guess at the law. */
void multilevel_coarsen(Multilevel *level, const double *guess);
/* Some sweeps, or with coarser levels one cycle; the step of an Iteration. */
bool multilevel_step(void *level, double *x);
/* In nanoseconds. */
double multilevel_cost(const Multilevel *level);

#endif
