/* An expression over an interval of x. */
#ifndef INTERVAL_EVALUATE_H
#define INTERVAL_EVALUATE_H

#include "interval/interval.h"

Interval interval_evaluate(const Expr *expr, double from, double to);

#endif
