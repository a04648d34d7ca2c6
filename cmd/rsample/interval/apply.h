/* Any operation of an expression, over intervals. */
#ifndef INTERVAL_APPLY_H
#define INTERVAL_APPLY_H

#include "interval/interval.h"

/* Arguments past the operation's arity are ignored, but must be there. */
Interval interval_apply(Op op, const Interval *a, const Interval *b, const Interval *c);

#endif
