/* Expressions over intervals, in wide numbers. Each end is computed just as a point would be, and
 * rounding is monotone, so the result holds every value that a point inside can give. A point is
 * the interval of no width. */
#ifndef INTERVAL_INTERVAL_H
#define INTERVAL_INTERVAL_H

#include <stdbool.h>

#include "math/expr.h"
#include "math/wide.h"

/* The ends are NaN where the expression is defined nowhere. */
typedef struct {
    Wide low, high;
    bool gappy; /* it may be undefined somewhere; the ends hold the rest */
} Interval;

Interval interval_evaluate(const Expr *expr, double from, double to);

/* For functions.c, which has the functions of one argument and the powers. */
Interval interval_function(Op op, Interval a);
Interval interval_power(Interval base, Interval exponent);
Interval interval_multiply(Interval a, Interval b);
Interval interval_divide(Interval a, Interval b);
Interval interval_subtract(Interval a, Interval b);

static inline Wide wide_negate(Wide a)
{
    return (Wide){-a.m, a.e};
}

static inline bool wide_less(Wide a, Wide b)
{
    return a.e == b.e ? a.m < b.m : wide_add(a, wide_negate(b)).m < 0;
}

static inline Wide wide_min(Wide a, Wide b)
{
    return wide_less(b, a) ? b : a;
}

static inline Wide wide_max(Wide a, Wide b)
{
    return wide_less(a, b) ? b : a;
}

static inline Interval interval_of(double low, double high)
{
    return (Interval){wide(low), wide(high)};
}

static inline bool interval_is_point(Interval a)
{
    return a.low.m == a.high.m && a.low.e == a.high.e;
}

#endif
