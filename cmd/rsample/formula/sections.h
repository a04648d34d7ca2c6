/* Evaluates a tape section by section, for a sum over the rows of a table: what does not depend on
 * the row (the data), or on the point (the variables), is computed once. */
#ifndef FORMULA_SECTIONS_H
#define FORMULA_SECTIONS_H

#include "density/data.h"
#include "formula/rewrite.h"

/* The first `dims` symbols are the point's coordinates, and the rest are columns. `shear` may be
 * NULL. */
Tape sections_lay_out(Expr expr, int dims, const Shear *shear);
/* For each row, its columns and then the section BY_DATA, with NaN for what is not ordinary. */
double *sections_tabulate(const Tape *tape, int dims, const Data *data);

/* Each of these fills in one section of an array by node, from the sections before it. `symbols`
 * are by symbol, and needed only for BY_DATA and BY_VARIABLE. */

/* For `points` at once, each node having a row of that many. Raises `unsure` above 0 at a point
 * where doubles may not have the range for it. */
void section_values(const Tape *tape, Section section, const double *symbols, int points,
                    double *value, double *unsure);
/* `outward` widens each result by its rounding, so that the true value is held too. */
void section_ranges(const Tape *tape, Section section, const Interval *symbols, bool outward,
                    Interval *range);

/* No product of two such numbers overflows or underflows. */
static inline bool is_ordinary(double x)
{
    return (fabs(x) > 1e-150) & (fabs(x) < 1e150);
}

#endif
