/* The limit of a small chain by state elimination, which never subtracts (Grassmann, Taksar and
 * Heyman, 1985), here for any number of closed classes. */
#ifndef SOLVE_GTH_H
#define SOLVE_GTH_H

#include "matrix/chain.h"

enum { GTH_MAX_STATES = 4097 };

/* `limit` is the law at infinity, and `dwell` the whole time in each transient state. */
void gth_solve(const Chain *chain, const double *start, double *limit, double *dwell);
/* In nanoseconds; infinite if it would not fit. */
double gth_cost(const Chain *chain);

#endif
