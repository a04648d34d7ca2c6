/* Adds trajectories to a study. */
#ifndef GATHER_H
#define GATHER_H

#include "study.h"
#include "trajectory.h"

TrajectorySink gather_sink(Study *study);

#endif
