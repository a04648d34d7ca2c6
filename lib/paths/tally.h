/* Adds trajectories to totals as they stream by. Each lane (a variable, or a tuple of them) is in
 * one cell at a time, and lanes need not keep pace with each other. */
#ifndef PATHS_TALLY_H
#define PATHS_TALLY_H

#include "paths/totals.h"
#include "paths/trajectory.h"

typedef struct {
    double since;
    double limit; /* the next time at which more is due than adding to a dwell */
} Lane;

typedef struct {
    Totals *totals;
    int lanes;
    Lane *lane;
    struct Ledger *ledger; /* the rest of each lane */
    size_t room;
    double *dwell;        /* by cell, in this trajectory; negative where it has not been visited */
    double *marks;        /* by cell, its dwell at each edge of a batch */
    double *others_marks; /* the same for all but the longest state of one lane */
    double start, weight;
    bool batching;
    int variables;
    double *stays; /* by variable, in this trajectory, while batching */
} Tally;

Tally *tally_new(Totals *totals, int lanes, int variables);
/* Call after adding cells to the totals. */
void tally_fit(Tally *tally);
/* `length`, if known and not 0, saves some work. */
void tally_begin(Tally *tally, double start, double logweight, double length);
void tally_stay_slowly(Tally *tally, int lane, int cell, double until);
/* For totals of means, a lane has one cell, which sums a value over time. */
void tally_hold(Tally *tally, int lane, int cell, double value, double until);
/* Or it counts: by `until` nothing has happened, and then `count` things do. */
void tally_happen(Tally *tally, int lane, int cell, double count, double until);
/* Call with the stays of all variables, with or without a lane: they show whether the path mixes.
 */
void tally_count(Tally *tally, const Stay *stays, size_t count);
void tally_end(Tally *tally, double end);

static inline void tally_stay(Tally *tally, int lane, int cell, double until)
{
    Lane *l = &tally->lane[lane];
    if (until < l->limit && tally->dwell[cell] >= 0) {
        tally->dwell[cell] += until - l->since;
        l->since = until;
    } else {
        tally_stay_slowly(tally, lane, cell, until);
    }
}

#endif
