/* The Taylor series of the functions of one argument, with bounds on their remainders. */
#ifndef TAYLOR_SERIES_H
#define TAYLOR_SERIES_H

#include "math/expr.h"
#include "taylor/expansion.h"

#define TINY 1e-290 /* room for underflow */

typedef struct {
    Op op;
    bool divided;    /* by its argument, as in log1p(u) / u */
    int sign;        /* of the result's change with it, or 0 if that is not known */
    double exponent; /* of OP_POWER */
} Function;

/* f(x + d) lies in the sum of term[k] d^k, plus [below, above], +- rest |d|^(order + 1). */
typedef struct {
    double term[MAX_ORDER + 1];
    double below, above, rest; /* the first two are NaN if f may be undefined or unbounded */
    Side range;                /* of f */
} Series;

/* For x + d in `range`, and |d| up to `reach`. */
void series_expand(const Function *f, int order, double x, Side range, double reach,
                   Series *series);

#endif
