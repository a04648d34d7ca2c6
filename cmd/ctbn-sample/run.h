/* Spreads the trajectories over threads, and writes their events or their totals. */
#ifndef RUN_H
#define RUN_H

#include "plan.h"

void run_samples(Plan *plan);

#endif
