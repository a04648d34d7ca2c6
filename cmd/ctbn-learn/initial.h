/* The law at time 0, as a Bayesian network over the states in which trajectories start. */
#ifndef INITIAL_H
#define INITIAL_H

#include "history.h"

/* Replaces the initial laws of the history's model. With `max_parents` -1 they keep their parents.
 */
void initial_fit(const History *history, int max_parents);

#endif
