/* An irreducible chain made from some states of another. Every long-run question is the stationary
 * law of one. It is a closed class; or it is the transient states, with every way out led to one
 * more state, the last, which leads back to the start. The time spent in a state before absorption
 * is then its weight over that of the last, which needs no subtraction however rare absorption is.
 */
#ifndef SOLVE_STATIONARY_SUBCHAIN_H
#define SOLVE_STATIONARY_SUBCHAIN_H

#include "matrix/chain.h"

#define SUBCHAIN_OUTSIDE UINT32_MAX

typedef struct {
    const Chain *chain;
    size_t count;           /* of the chain's states in it */
    const uint32_t *state;  /* those, rising */
    const uint32_t *number; /* by state of the chain: its place there, or SUBCHAIN_OUTSIDE */
    const double *start;    /* by state of the chain */
    bool restarts;
} Subchain;

static inline size_t subchain_size(const Subchain *sub)
{
    return sub->count + sub->restarts;
}

/* The moves by source. */
Sparse subchain_rows(const Subchain *sub);

#endif
