/* Moves vectors through time with every element relatively accurate: by the series until squaring
 * would have paid for itself, and by squaring from then on. */
#ifndef SOLVE_PROPAGATOR_H
#define SOLVE_PROPAGATOR_H

#include "solve/squaring.h"

typedef struct {
    Chain chain;
    double accuracy; /* relative, for one advance */
    bool integrals;
    double tolerance; /* for rounding over a long time */
    double spent;     /* on the series, in nanoseconds */
    Squaring *squaring;
} Propagator;

/* Whether an advance by this time would be by squaring. */
bool propagator_squares(Propagator *p, double time);
/* As series_advance. */
void propagator_advance(Propagator *p, Direction direction, double time, double *v,
                        double *integral);
void propagator_free(Propagator *p);

#endif
