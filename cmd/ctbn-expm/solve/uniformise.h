/* The method for large chains that are not stiff. */
#ifndef SOLVE_UNIFORMISE_H
#define SOLVE_UNIFORMISE_H

#include "solve/job.h"

/* Returns false if it would take
 * more than `max_products`, or so many that their rounding passes the tolerance. */
bool uniformise(Job *job, double max_products);

#endif
