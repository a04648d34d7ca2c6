/* The method for large chains that are not stiff, and for small values at any cost. */
#ifndef SOLVE_UNIFORMISE_H
#define SOLVE_UNIFORMISE_H

#include "solve/rest.h"

/* Returns false if it would take more than `max_products`, or so many that their rounding passes
 * the tolerance. With no `rest`, it stops early only where that needs no limit. */
bool uniformise(Job *job, Rest *rest, double max_products);

#endif
