/* The automatic envelope: steps over the target, and steps under it, that nearly meet. */
#ifndef ENVELOPE_H
#define ENVELOPE_H

#include "cells.h"

/* The most that may be left out, as a share of the mass. */
#define MAX_LEFT_OUT 1e-7

typedef struct {
    Cells cells;               /* sorted */
    double log_mass, log_area; /* under the target, and under the envelope */
} Envelope;

/* Fails, saying where, if the target cannot be bounded or has no finite, positive mass. */
Envelope envelope_build(const Density *target, double from, double to);

/* unresolved.c: leaves out the cells with no finite bound and what lies beyond the largest double,
 * if their estimated mass allows it. */
void unresolved_check(Cells *cells, double log_mass);

#endif
