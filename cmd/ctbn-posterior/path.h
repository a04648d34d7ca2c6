/* The joint states of one trajectory. A row tells what a variable entered only when it leaves
 * again, perhaps at the very end, so the moves are kept until then: past a million, on disk. */
#ifndef PATH_H
#define PATH_H

typedef struct Path Path;

Path *path_new(int lanes);
void path_add(Path *path, int lane, int state, double until);
/* Reports each joint stay in turn, and empties the path. */
void path_replay(Path *path, double end,
                 void (*stay)(void *context, const int *state, double until), void *context);

#endif
