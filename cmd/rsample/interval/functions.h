/* The functions of one argument, and powers, over intervals. */
#ifndef INTERVAL_FUNCTIONS_H
#define INTERVAL_FUNCTIONS_H

#include "interval/interval.h"

Interval interval_function(Op op, Interval a);
/* f(a) / a with its limit at 0, for log1p, expm1, sin, tanh and erf. */
Interval interval_divided(Op op, Interval a);
Interval interval_power(Interval base, Interval exponent);

#endif
