/* An approximate solver for x (shift - Q) = r, by aggregation (Horton and Leutenegger, 1994):
 * states joined by fast moves are merged, level after level, so that each time scale is treated
 * where it is the fastest. */
#ifndef SOLVE_STIFF_MULTIGRID_H
#define SOLVE_STIFF_MULTIGRID_H

#include "solve/stiff/aggregate.h"

/* Takes over the rows. */
Level *multigrid_new(Sparse rows);
void multigrid_set_shift(Level *level, double shift);
void multigrid_free(Level *level);
/* y = x (shift - Q) */
void multigrid_apply(const Level *level, double shift, const double *x, double *y);
void multigrid_cycle(const Level *level, double shift, const double *r, double *x);

#endif
