/* An expression laid out to be summed over the rows of a table: what does not depend on the row, or
 * on the point, is computed once. */
#ifndef FORMULA_TAPE_H
#define FORMULA_TAPE_H

#include "formula/graph.h"
#include "interval/interval.h"

/* What a node depends on. The tape has them in this order. */
typedef enum { FIXED, BY_ROW, BY_POINT, BY_BOTH, SECTIONS } Section;

typedef struct {
    Node *node;
    int first[SECTIONS + 1]; /* the last is the count of nodes */
    int result;
} Tape;

/* The first `dims` symbols are the point's coordinates, and the rest are columns. */
Tape tape_lay_out(Expr expr, int dims);

static inline bool tape_depends_on_point(const Tape *tape, int node)
{
    return node >= tape->first[BY_POINT];
}

/* Each of these fills in one section of an array by node, from the sections before it. `symbols`
 * are by symbol, and needed only for BY_ROW and BY_POINT. */

/* Returns false if doubles may not have the range for it. */
bool tape_values(const Tape *tape, Section section, const double *symbols, double *value);
/* `outward` widens each result by its rounding, so that the true value is held too. */
void tape_ranges(const Tape *tape, Section section, const Interval *symbols, bool outward,
                 Interval *range);

/* No product of two such numbers overflows or underflows. */
static inline bool is_ordinary(double x)
{
    return fabs(x) > 1e-150 && fabs(x) < 1e150;
}

#endif
