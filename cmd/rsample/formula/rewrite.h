/* Equal forms of an expression that have tighter bounds. */
#ifndef FORMULA_REWRITE_H
#define FORMULA_REWRITE_H

#include "density/box.h"
#include "interval/interval.h"
#include "math/tape.h"

enum { NONE = -1 };

/* Marks that stand in place of the symbol of a step. */
enum {
    DIVIDED = -1, /* f(u) is f(u) / u, with its limit at 0 */
    EITHER = -2   /* OP_MIN has the value of its first argument; the second is an equal quotient */
};

/* removable.c. Cancels the zeros that a quotient has above and below, as in log1p(k y) / k. Returns
 * the new node of the result. */
int rewrite_removable(Dag *dag, int result);

/* shear.c. Puts x + shear x in place of the variables x, and gathers the terms in each, so that
 * a + b u becomes a + b (u - c). Returns the new node of the result. */
int rewrite_sheared(Dag *dag, int result, const Shear *shear);

/* smooth.c. The form for Taylor arithmetic of a tape, or of its logarithm. `range` is by node, over
 * all points and rows. */
Tape rewrite_smooth(const Tape *tape, const Interval *range, bool take_log);

#endif
