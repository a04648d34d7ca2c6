/* The moves that each variable was seen to make, whatever its parents did. Statistics are kept for
 * these alone, and their overall rates are the centre of the prior. */
#ifndef MOVES_H
#define MOVES_H

#include "history.h"

typedef struct {
    int states, count;
    int *first;            /* by from-state, and one more */
    int *to;               /* rising within each from-state */
    double *times;         /* how often each move was made */
    double *exits, *dwell; /* by from-state */
} Moves;

/* One for each variable. */
Moves *moves_find(const History *history);

/* A family's statistics have this many numbers for each configuration of its parents: the dwell in
 * each state, then the count of each move. */
static inline size_t moves_width(const Moves *m)
{
    return (size_t)m->states + (size_t)m->count;
}

/* Where among those a move that was seen is counted. */
static inline size_t moves_column(const Moves *m, int from, int to)
{
    int at = m->first[from];
    for (int left = m->first[from + 1] - at; left > 1; left -= left / 2)
        at += m->to[at + left / 2] <= to ? left / 2 : 0;
    return (size_t)m->states + (size_t)at;
}

#endif
