/* Adds trajectories to a study. */
#ifndef GATHER_H
#define GATHER_H

#include "paths/trajectory_read.h"
#include "study.h"

TrajectorySink gather_sink(Study *study);

#endif
