/* The quickest method for a law that spreads more than it drifts. Its error is absolute. */
#ifndef SOLVE_CHEBYSHEV_H
#define SOLVE_CHEBYSHEV_H

#include "solve/job.h"

/* How far a job has been taken. */
typedef struct {
    size_t answered; /* of its times */
    double now;
    double *law;  /* at that time if it is past 0; from vector_new */
    double *area; /* the integral of the projection up to it, for averages */
    double error; /* a bound for all of those, in the 1-norm */
} Progress;

/* Goes on for as long as it is the cheapest: another method would take `rival` products for the
 * whole job, or might end early. It leaves most of the tolerance to that. */
Progress chebyshev_advance(Job *job, double rival);

#endif
