/* An approximate solver for x (shift - Q) = r, by aggregation: states joined by fast moves are
 * merged, level after level, so that each time scale is treated where it is the fastest. */
#ifndef SOLVE_STIFF_MULTIGRID_H
#define SOLVE_STIFF_MULTIGRID_H

#include <stdbool.h>

#include "matrix/sparse.h"

typedef struct Level {
    Sparse in, out; /* moves by target and by source, sorted */
    double *exit;
    double *weight;  /* near equilibrium within each group */
    uint32_t *group; /* each state's, on the next level */
    double *share;   /* of its group's weight */
    struct Level *coarser;
    /* An incomplete factorisation, on the levels that smooth. */
    bool smooths;
    size_t *split; /* the first of each state's moves in that comes from a later state */
    double *inverse_pivot;
    double *r, *x, *residual, *correction;
} Level;

/* Takes over the rows. */
Level *multigrid_new(Sparse rows);
void multigrid_set_shift(Level *level, double shift);
void multigrid_free(Level *level);
/* y = x (shift - Q) */
void multigrid_apply(const Level *level, double shift, const double *x, double *y);
void multigrid_cycle(const Level *level, double shift, const double *r, double *x);

/* aggregate.c: sets `weight`, `group` and `share`, and returns the groups' moves by source. There
 * are none (n is 0) if the shift already outweighs the moves. */
Sparse aggregate(Level *level, double shift, const double *source);

#endif
