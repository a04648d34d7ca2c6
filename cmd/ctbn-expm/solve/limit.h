/* Where a chain ends up from a given start, and how long it takes. */
#ifndef SOLVE_LIMIT_H
#define SOLVE_LIMIT_H

#include "solve/classes.h"

/* Up to this many of the operator's states, dense methods cost next to nothing. */
enum { SMALL_CHAIN = 256 };

/* Each element is right to a relative 1e-8, and each vector to the tolerance as shares of its sum.
 */
typedef struct {
    Classes classes;
    double *law;    /* at infinity */
    double *dwell;  /* the whole time in each transient state, and 0 in the others */
    double lacking; /* after a failure: bytes of memory that would have been enough, or 0 */
} Limit;

typedef enum { LIMIT_LAW = 1, LIMIT_DWELL = 2 } LimitPart;

/* Finds the parts that are wanted, and returns whether it could. Free the limit in either case. */
bool limit_solve(const Chain *chain, const double *start, double tolerance, int wanted,
                 Limit *limit);
void limit_free(const Chain *chain, Limit *limit);

#endif
