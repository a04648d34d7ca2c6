/* Whether rounding leaves the mass in doubt. The bounds hold for the density as it is computed, so
 * they do not see a tail that cancels to 0. */
#ifndef DOUBT_H
#define DOUBT_H

#include "cells.h"

/* Fails if it does. */
void doubt_check(const Cells *cells, double log_mass);

/* For a place where the bounds will not tighten: fails if rounding is the cause. */
void doubt_check_point(const Target *target, const double *x);

#endif
