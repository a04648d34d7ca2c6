/* Finds the maximum, and what the data determine there. */
#ifndef CLIMB_H
#define CLIMB_H

#include "information.h"

typedef enum { DETERMINED, RUNS_DOWN, RUNS_UP, CONFOUNDED, NO_EFFECT } Fate;

typedef struct {
    Position top;
    Fate *fate;    /* by coordinate */
    double *error; /* of each coordinate that is determined */
} Summit;

/* From the numbers' values. Fails if it finds no start, or does not converge. */
Summit climb(const Surface *surface);

#endif
