/* A density given as an expression, or as the sum of one over the rows of a table. */
#ifndef FORMULA_FORMULA_H
#define FORMULA_FORMULA_H

#include "density/box.h"
#include "density/data.h"
#include "formula/gradient.h"

typedef struct Formula Formula;

/* `data` is NULL for a single term. */
Formula *formula_new(Expr expr, bool is_log, int dims, const Data *data);
/* Fails, naming a row that is impossible or undefined on the whole support. */
void formula_check_rows(const Formula *formula, const Box *support);
/* About how many nanoseconds a point takes. */
double formula_cost(const Formula *formula);

typedef struct {
    double height; /* NaN where it is undefined or negative */
    bool negative;
    Place row; /* then, the row at fault, if there are rows */
} Value;

Value formula_at(const Formula *formula, const double *x);

/* Over a box, a height lies within `bounds`; and by the mean value theorem also within
 * offset + slope . (x - centre). Terms that are not smooth there are all in the offset. */
typedef struct {
    Bounds bounds, offset;
    Span slope[MAX_DIMS];
    double height; /* at the centre; NaN if formula_at has more to say */
    double size;   /* the sum of the terms' sizes there, by which their rounding goes */
} Enclosure;

/* Adds the formula's part. Without a centre, only that of the bounds. */
void formula_over(const Formula *formula, const Box *box, const double *centre, Enclosure *sum);
/* What the height at a point might be, were there no rounding. */
Bounds formula_doubt(const Formula *formula, const double *x);

#endif
