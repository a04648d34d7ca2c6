/* The joint states of one trajectory. A row tells what a variable entered only when it leaves
 * again, perhaps at the very end, so the moves are kept until then: past a million, on disk. */
#ifndef PATHS_PATH_H
#define PATHS_PATH_H

typedef struct Path Path;

Path *path_new(int lanes);
void path_add(Path *path, int lane, int state, double until);
/* The first state of each lane. */
const int *path_opening(const Path *path);
/* Reports each move in turn, and empties the path. */
void path_replay(Path *path, void (*move)(void *context, double time, int lane, int to),
                 void *context);

#endif
