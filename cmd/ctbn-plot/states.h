/* Chooses the states to draw, and drops the others from the results. */
#ifndef STATES_H
#define STATES_H

#include "results.h"

/* Keeps those that the user names, as STATE or VARIABLE=STATE. Without names, it keeps all, but
 * only the yes of a yes and a no. */
void states_choose(Results *results, List names);

#endif
