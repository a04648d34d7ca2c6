/* Trajectories as they stream from a reader or a sampler to whatever takes them. */
#ifndef PATHS_TRAJECTORY_H
#define PATHS_TRAJECTORY_H

#include <stdbool.h>
#include <stddef.h>

/* A variable was in `state` from the end of its last stay, or from the start, until `until`. */
typedef struct {
    double until;
    int var, state;
} Stay;

/* A stay that ends after a wait too short for the digits of its time may follow one of this
 * variable, whose `until` is what the other's lacks. */
enum { CLOCK_REMAINDER = -1 };

/* Stays come in time order. Each variable's last one ends with the trajectory. By the first call
 * of `begin` the model has all its variables, but states may still be added. */
typedef struct {
    void (*begin)(void *context, double start, double logweight);
    void (*stays)(void *context, const Stay *stays, size_t count);
    void (*end)(void *context, double end);
    void *context;
    /* If it is not NULL, it is called between trajectories: those from now until the next call are
     * `dependent`, as draws of one Markov chain; or else independent, as they are at first. */
    void (*chain)(void *context, bool dependent);
} TrajectorySink;

#endif
