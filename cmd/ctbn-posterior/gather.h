/* Adds trajectories to a study. */
#ifndef GATHER_H
#define GATHER_H

#include "paths/trajectory.h"
#include "study.h"

TrajectorySink gather_sink(Study *study);

#endif
