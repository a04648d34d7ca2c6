/* Moves vectors through time with every element relatively accurate: by the series until a ladder
 * would have paid for itself, and by the ladder from then on. */
#ifndef SOLVE_PROPAGATOR_H
#define SOLVE_PROPAGATOR_H

#include "solve/squaring.h"

typedef struct {
    Chain chain;
    double accuracy; /* relative, for one advance */
    bool integrals;
    double tolerance; /* for rounding over a long time */
    double spent;     /* on the series, in nanoseconds */
    Ladder *ladder;
} Propagator;

/* Whether an advance by this time would use the ladder. */
bool propagator_climbs(Propagator *p, double time);
/* As series_advance. */
void propagator_advance(Propagator *p, Direction direction, double time, double *v,
                        double *integral);
void propagator_free(Propagator *p);

#endif
