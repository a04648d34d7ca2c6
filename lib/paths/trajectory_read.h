/* The reader of trajectories, in each layout of ctbn-trajectory(5). */
#ifndef PATHS_TRAJECTORY_READ_H
#define PATHS_TRAJECTORY_READ_H

#include "csv/table.h"
#include "model/model.h"
#include "paths/trajectory.h"

typedef struct TrajectoryReader TrajectoryReader;

#define OPTION_ENTERED(flag)                                                                       \
    {                                                                                              \
        0, "entered", NULL, "rows name the state entered, not the one left", option_flag, flag     \
    }
#define TRAJECTORY_TABLE "trajectories, as ctbn-sample writes them"

/* A model that has variables checks the names; an empty one learns them. */
TrajectoryReader *trajectory_reader(Model *model, bool entered, TrajectorySink sink);
/* Reads from the table's current row to the next header. Returns whether there is one. */
bool trajectory_read(TrajectoryReader *reader, Table *table);

/* Of the trajectory that the sink is being told of. */
const char *trajectory_id(const TrajectoryReader *reader);

/* The end of a trajectory at the very time of its last move. */
typedef struct {
    double time;
    Place place;
} Exit;

/* The earliest so far; its time is infinite if there is none. */
Exit trajectory_first_exit(const TrajectoryReader *reader);

#endif
