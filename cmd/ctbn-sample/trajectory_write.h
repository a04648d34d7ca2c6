/* Trajectories as CSV. */
#ifndef TRAJECTORY_WRITE_H
#define TRAJECTORY_WRITE_H

#include "base/ordered.h"
#include "walker.h"

/* The ready-made ends of rows, ",var,state", for all threads. */
typedef struct {
    size_t *first_state; /* by variable, into `start` */
    size_t *start;
    size_t longest;
    Text text;
} Suffixes;

typedef struct {
    const Plan *plan;
    const Suffixes *suffixes;
    const int *opening;
    Task *task;
    uint64_t id;
    char prefix[32], ending[64];
    size_t prefix_length, ending_length;
    size_t next_leg;
    double previous; /* the time of the last row */
    bool holding;    /* a row, until the time of the next is known */
    Stay held;
} TrajectoryWriter;

Suffixes trajectory_suffixes(const Model *model);
void trajectory_write_header(const Plan *plan, Text *out);
TrajectorySink trajectory_write_sink(TrajectoryWriter *writer);

#endif
