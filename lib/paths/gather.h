/* Adds trajectories to a study. */
#ifndef PATHS_GATHER_H
#define PATHS_GATHER_H

#include "paths/study.h"
#include "paths/trajectory.h"

/* `length` is that of every trajectory, if known; or 0. */
TrajectorySink gather_sink(Study *study, double length);
/* Without a model, a state that an event names and that never came may be mistyped: this fails. */
void gather_check_states(const TrajectorySink *sink);

#endif
