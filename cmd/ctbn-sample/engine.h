/* Draws the events of a network, one after another. */
#ifndef ENGINE_H
#define ENGINE_H

#include "math/random.h"
#include "network.h"
#include "paths/trajectory.h"
#include "sumtree.h"

enum { ENGINE_PROPOSALS = 64 /* the bits of a word */, ENGINE_MAX_RUN = 1 << 10 };

typedef struct {
    const Network *net;
    Random *random;
    int *state;
    double time;
    bool stopped; /* the last run ended on a move of a watched variable */
    bool brief;   /* or on an event whose wait was too short for the digits of `time` */
    double low;   /* then, what `time` lacks */
    int entered[ENGINE_MAX_RUN + 1]; /* by event of the last run */

    /* Proposals from a pool do not depend on the state, so they are drawn ahead. */
    const Pool *pool;
    bool pool_only; /* the leaves are out of date, or there are none */
    size_t used;
    bool timed; /* `wait` goes with these proposals */
    int node[ENGINE_PROPOSALS];
    double height[ENGINE_PROPOSALS]; /* uniform below the clock's greatest rate */
    double wait[ENGINE_PROPOSALS];
    struct Poisson *poisson;

    /* Since the pool was last chosen. */
    double proposals, kept, since;

    double refused; /* by the leaves, since the last event */
    bool muted;     /* see leaves_mute */
    SumTree *trees;
    struct Lookahead *lookahead; /* for a large first tree */
    int *leaf_row;
    Tracker *tracker;
    double *factor, shared_rate; /* by tree; and the sum of those after the first */
    Move *room;
} Engine;

Engine *engine_new(const Network *net, Random *random, int *state);
/* Starts the clock at 0, in whatever `state` now holds. */
void engine_start(Engine *engine);
/* Writes at most `room` events, each as the stay that it ends, and returns their number. It may
 * return before `until`, and does once it is `stopped` or `brief`. */
size_t engine_run(Engine *engine, double until, Stay *out, size_t room);
/* While `pool_only`: goes on towards a finite time, and leaves out the events and their times.
 * Returns their number. */
double engine_skip(Engine *engine, double until);
/* Moves a tabulated variable by hand, or takes in a change to its node. */
void engine_set(Engine *engine, int v, int to);

#endif
