/* The Taylor model that stands in for the data in a cell, and the choice of the next one. A part
 * keeps the model of its whole until it needs a pass of its own. No choice here affects whether the
 * bounds hold. */
#ifndef SURROGATE_H
#define SURROGATE_H

#include "target.h"

typedef struct {
    const Expansion *model; /* NULL without a likelihood */
    int level;              /* of the groups of rows in it */
    double gap;             /* between its bounds in the cell, at worst */
    bool cancelled;         /* the parts of the terms did so, in this cell or in one around it */
    bool stale;             /* it was made for another cell */
    bool curved;            /* its own shape loosens the cell's bounds more than that gap does */
    bool renew;             /* the next step is to narrow that gap, and not only the cell */
    double high, height;    /* the cell's */
    /* The last side that was cut, the upper bound before that, and how many cuts of each side in a
     * row have failed to lower it. */
    int last_cut, stalls[MAX_DIMS];
    double high_before;
} Surrogate;

/* `core` is one of the mode's, or NULL to have a model made. */
Surrogate surrogate_start(const Target *target, const Box *box, const Expansion *core);
/* Takes note of a survey of the cell. */
void surrogate_judge(const Target *target, Surrogate *s, const Box *box, const Survey *survey);
/* Makes a new model, if the cell needs that and not a cut. */
bool surrogate_renew(const Target *target, Surrogate *s, const Box *box);
/* Returns the side to cut: this one, unless its cuts keep failing. */
int surrogate_cut(const Target *target, Surrogate *s, const Box *box, int side);
/* About how many nanoseconds a new model would take. */
double surrogate_cost(const Target *target, const Surrogate *s);

#endif
