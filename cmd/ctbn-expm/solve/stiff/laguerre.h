/* The method for large, stiff chains. */
#ifndef SOLVE_STIFF_LAGUERRE_H
#define SOLVE_STIFF_LAGUERRE_H

#include "solve/rest.h"

/* How many of the times come before the fastest moves have settled. */
size_t laguerre_early_times(const Job *job);
/* Answers the others. Returns false if it cannot meet the tolerance, or would not fit in memory. It
 * knows no relative bound. */
bool laguerre_solve(Job *job, Rest *rest);
/* In nanoseconds, roughly, to reach this time. */
double laguerre_cost(const Chain *chain, double time);

#endif
