/* The automatic envelope: steps over the target, and steps under it, that nearly meet. */
#ifndef ENVELOPE_H
#define ENVELOPE_H

#include "cells.h"

typedef struct {
    Cells cells;               /* sorted */
    double log_mass, log_area; /* under the target, and under the envelope */
} Envelope;

/* Fails, saying where, if the target cannot be bounded or has no finite, positive mass. */
Envelope envelope_build(const Density *target, double from, double to);

#endif
