/* All trajectories as one list of changes, with the weights folded in. */
#ifndef HISTORY_H
#define HISTORY_H

#include "base/options.h"
#include "model/model.h"

/* From all variables in state 0: `var` takes `state`, then nothing changes for a while. */
typedef struct {
    double dwell; /* that while, times the trajectory's weight */
    double count; /* the weight if this is an event; 0 if it only sets the scene */
    int var, state;
} Change;

/* The distinct joint states in which trajectories start, each an array of ints. */
typedef struct {
    InternTable states;
    double *weight;
} Starts;

typedef struct {
    Model *model;
    size_t count;
    Change *changes;
    Starts starts;
} History;

/* With no variables in `model`, they are taken from the data, in natural order. */
History history_read(Model *model, List files, bool entered);
/* condense.c: the same statistics in fewer changes, where joint states often recur. */
void history_condense(History *history);

#endif
