/* A factor of the target: one expression, or the sum of one over the rows of a table. */
#ifndef FORMULA_FACTOR_H
#define FORMULA_FACTOR_H

#include "density/box.h"
#include "density/data.h"
#include "formula/gradient.h"

typedef struct Factor Factor;

/* `data` is NULL for a single term. */
Factor *factor_new(Expr expr, bool is_log, int dims, const Data *data);
/* Fails, naming a row that is impossible or undefined on the whole support. */
void factor_check_rows(const Factor *factor, const Box *support);
/* About how many nanoseconds a point takes. */
double factor_cost(const Factor *factor);

typedef struct {
    double height; /* NaN where it is undefined or negative */
    bool negative;
    Place row; /* then, the row at fault, if there are rows */
} Value;

Value factor_at(const Factor *factor, const double *x);

/* Over a box, a height lies within `bounds`; and by the mean value theorem also within
 * offset + slope . (x - centre). Terms that are not smooth there are all in the offset. */
typedef struct {
    Bounds bounds, offset;
    Ends slope[MAX_DIMS];
    double height; /* at the centre; NaN if factor_at has more to say */
    double size;   /* the sum of the terms' sizes there, by which their rounding goes */
} Enclosure;

/* Adds the factor's part. Without a centre, only that of the bounds. */
void factor_over(const Factor *factor, const Box *box, const double *centre, Enclosure *sum);
/* What the height at a point might be, were there no rounding. */
Bounds factor_doubt(const Factor *factor, const double *x);

#endif
