/* A factor of the target: one expression, or the sum of one over the rows of a table. */
#ifndef FORMULA_FACTOR_H
#define FORMULA_FACTOR_H

#include "formula/terms.h"

typedef struct Factor Factor;

/* `data` is NULL for a single term. */
Factor *factor_new(Expr expr, bool is_log, int dims, const Box *support, const Data *data);
/* The same factor in sheared variables, which have this support. */
Factor *factor_sheared(const Factor *factor, const Shear *shear, const Box *support);
/* Fails, naming a row that is impossible or undefined on the whole support. */
void factor_check_rows(const Factor *factor, const Box *support);
/* The highest level of groups, and the number of rows. */
int factor_coarsest(const Factor *factor);
double factor_weight(const Factor *factor);
/* About how many nanoseconds a pass takes; at order 0, a point. */
double factor_cost(const Factor *factor, int level, int order);

typedef struct {
    double height; /* NaN where it is undefined or negative */
    bool negative;
    Place row; /* then, the row at fault, if there are rows */
} Value;

Value factor_at(const Factor *factor, const double *x);

/* By intervals alone. With `outward` they hold the exact value, as well as the computed one. */
Bounds factor_bounds(const Factor *factor, const Box *box, int level, bool outward);
Expansion factor_expand(const Factor *factor, const Pass *pass);

#endif
