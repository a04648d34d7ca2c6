/* The automatic envelope: steps over the target, and steps under it, that nearly meet. */
#ifndef ENVELOPE_H
#define ENVELOPE_H

#include "cells.h"

typedef struct {
    Cells cells;               /* on the line, sorted */
    double log_mass, log_area; /* under the target, and under the envelope */
} Envelope;

typedef struct {
    double draws;   /* that the work of refining is to be repaid by */
    bool integrate; /* the mass is wanted to several digits */
    bool atoms;     /* what doubles cannot resolve at a pole can be drawn */
} Purpose;

/* Fails, saying where, if the target cannot be bounded or has no finite, positive mass. */
Envelope envelope_build(const Target *target, Purpose purpose);

#endif
