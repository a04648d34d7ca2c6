/* Scaling and squaring: the dense matrices exp(Q h 2^j), from the series for a short h, with each
 * row rescaled to 1. Nothing is subtracted, so every entry keeps its relative accuracy at any time
 * (Xue and Ye, 2013). */
#ifndef SOLVE_SQUARING_H
#define SOLVE_SQUARING_H

#include "matrix/chain.h"

enum { SQUARING_MAX_STATES = 4097 };

typedef struct Squaring Squaring;

Squaring *squaring_new(const Chain *chain, bool integrals);
void squaring_free(Squaring *s);
/* As series_advance. */
void squaring_advance(Squaring *s, Direction direction, double time, double *v, double *integral);
/* In nanoseconds, to build one that reaches this time; infinite if it would not fit. */
double squaring_cost(const Chain *chain, double time);

#endif
