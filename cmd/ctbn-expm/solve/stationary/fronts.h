/* The plan of a sparse elimination: the order of the states, by approximate minimum degree
 * (Amestoy, Davis and Duff, 1996), and their grouping into dense fronts (Duff and Reid, 1983).
 * States are named by their place in that order. */
#ifndef SOLVE_STATIONARY_FRONTS_H
#define SOLVE_STATIONARY_FRONTS_H

#include <stdbool.h>

#include "matrix/sparse.h"

#define FRONT_NONE UINT32_MAX

/* A run of states that are eliminated together, and the later ones that they touch by then. */
typedef struct {
    uint32_t first, pivots;
    uint32_t borders, *border; /* rising */
    uint32_t child, sibling;   /* the fronts whose borders start in this one form a list */
} Front;

typedef struct {
    size_t n, count, widest;
    uint32_t *state, *place; /* by place, and by state */
    Front *front;
    double cost, bytes; /* in nanoseconds; and of memory */
} Fronts;

/* From the moves by target and by source. Gives only the cost and bytes if it would not fit in
 * memory or would cost more than `most`. */
Fronts fronts_plan(const Sparse *in, const Sparse *out, double most);
void fronts_free(Fronts *plan);

#endif
