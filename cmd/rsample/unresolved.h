/* The mass that doubles cannot resolve: in cells with no finite bound, and past the last cells. */
#ifndef UNRESOLVED_H
#define UNRESOLVED_H

#include "cells.h"

/* The most that may be left out, as a share of the mass. */
#define MAX_LEFT_OUT 1e-7

/* On the line. With `atoms`, the mass at each pole is given to a cell that is pinned there. Fails
 * if too much remains to be left out. Returns the logarithm of the mass of the atoms. */
double unresolved_settle(Cells *cells, double log_mass, bool atoms);

/* In a box: fails if the cells that are unresolved matter. */
void unresolved_check_corners(const Cells *cells, double log_mass);
/* Fails if the cells at the far ends of open sides matter. */
void unresolved_check_far(const Cells *cells, double log_mass);
/* Before the mass is known: fails if the density is as high at a far end as it is anywhere. */
void unresolved_check_level(const Cells *cells);

#endif
