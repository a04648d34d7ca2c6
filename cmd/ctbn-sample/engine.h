/* Draws the events of a network, one after another. */
#ifndef ENGINE_H
#define ENGINE_H

#include "math/random.h"
#include "network.h"
#include "paths/trajectory.h"

enum { ENGINE_PROPOSALS = 2 * RANDOM_BATCH, ENGINE_MAX_LEVELS = 12 };

typedef struct {
    const Network *net;
    Random *random;
    int *state;
    double time;
    bool stopped; /* the last run ended on a move of a watched variable */
    bool brief;   /* or on an event whose wait was too short for the digits of `time` */
    double low;   /* then, what `time` lacks */
    /* Proposals from the pool do not depend on the state, so they are drawn ahead. */
    size_t used;
    int var[ENGINE_PROPOSALS];
    double height[ENGINE_PROPOSALS]; /* uniform below the variable's greatest rate */
    double wait[ENGINE_PROPOSALS];
    /* Level 0 has the leaves, and each entry above is the sum of eight, always formed anew, so
     * that nothing drifts. The top level is a single eight. */
    int levels;
    double *tree[ENGINE_MAX_LEVELS];
    const Row **leaf_row;
} Engine;

Engine *engine_new(const Network *net, Random *random, int *state);
/* Starts the clock at 0, in whatever `state` now holds. */
void engine_start(Engine *engine);
/* Writes at most `room` events, each as the stay that it ends, and returns their number. Unless it
 * ran out of room or is `stopped` or `brief`, the time is then `until`. */
size_t engine_run(Engine *engine, double until, Stay *out, size_t room);
/* Moves a variable by hand, or takes in a change to its node. */
void engine_set(Engine *engine, int v, int to);

#endif
