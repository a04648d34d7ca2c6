/* The dense matrices exp(Q h 2^j): the series for a short h, then squarings, with each row rescaled
 * to 1. Nothing is subtracted, so every entry keeps its relative accuracy at any time. */
#ifndef SOLVE_SQUARING_H
#define SOLVE_SQUARING_H

#include "matrix/chain.h"

enum { LADDER_MAX_STATES = 2049 };

typedef struct Ladder Ladder;

Ladder *ladder_new(const Chain *chain, bool integrals);
void ladder_free(Ladder *ladder);
/* As series_advance. */
void ladder_advance(Ladder *ladder, Direction direction, double time, double *v, double *integral);
/* In nanoseconds, to build one that reaches this time; infinite if it would not fit. */
double ladder_cost(const Chain *chain, double time);

#endif
