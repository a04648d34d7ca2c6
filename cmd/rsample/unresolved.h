/* The mass that doubles cannot resolve. */
#ifndef UNRESOLVED_H
#define UNRESOLVED_H

#include "cells.h"

/* The most that may be left out, as a share of the mass. */
#define MAX_LEFT_OUT 1e-7

/* Leaves out the cells with no finite bound and what lies beyond the largest double,
 * if their estimated mass allows it. */
void unresolved_check(Cells *cells, double log_mass);

#endif
