/* Puts the states of an irreducible chain in an order that suits Gauss-Seidel sweeps. A sweep
 * carries weight along any number of moves to later states, and along only one to an earlier state.
 */
#ifndef SOLVE_STATIONARY_ORDERING_H
#define SOLVE_STATIONARY_ORDERING_H

#include <stdbool.h>

#include "matrix/sparse.h"

typedef struct {
    Sparse in;       /* the moves by target, between places */
    uint32_t *state; /* by place; the first is a likely one */
    bool both_ways;  /* many moves go to earlier places, so some sweeps should run backward */
    size_t widest;   /* level of a breadth-first search, which is a set that separates the chain */
} Ordering;

/* From the moves by source, and a state where the chain may start. */
Ordering ordering_find(const Sparse *out, uint32_t start);
void ordering_free(Ordering *ordering);

#endif
