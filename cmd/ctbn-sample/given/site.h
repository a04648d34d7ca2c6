/* One hidden variable as a Markov chain over paths sees it: its moves, and what bears on them. */
#ifndef GIVEN_SITE_H
#define GIVEN_SITE_H

#include <math.h>

#include "model/rates.h"

enum { SITE_PROGRESSIVE_STATES = 3 };

/* A move that the variable makes under some parents. */
typedef struct {
    int from, to;
    double reference; /* its rate in the reference law of reference.h */
    double most;      /* the greatest of the model's rates for it that has been met */
} Transition;

/* What one parent adds to the rates, where those are sums of such terms. */
typedef struct {
    int parent;
    double *rate; /* by the parent's state, and transition */
} Influence;

/* A variable whose path bears on that of the site. */
typedef struct {
    int var;
    const double *adds;  /* the rates of its Influence on the site, or NULL */
    const double *gives; /* those of the site's on it, or NULL */
    double *drains;      /* their sums: by its state, and the site's */
    bool evaluated;      /* an evaluator must know its state */
    bool is_parent;      /* of a site whose rates are no sums */
    int child;           /* its place among `children`, or -1 */
    VarSet readers;      /* the places there of those whose rates it changes */
} Neighbour;

typedef struct {
    int var, size, count; /* of states and transitions */
    Transition *transition;
    int *first;                               /* by state, and one more: its transitions */
    double *reference_start, *reference_exit; /* by state */
    bool follows;       /* the model: the reference law then adds the model's own rates to those */
    bool progressive;   /* as in progressive.h */
    double start_share; /* of the model's initial law, which it adds likewise */
    double pace;        /* its moves in a unit of time, roughly */
    VarSet parents, dependents; /* through rates */
    bool additive;              /* its rates are `base` and the influences */
    double *base;               /* by transition */
    int influences;
    Influence *influence;
    int neighbours;
    Neighbour *neighbour;
    VarSet children; /* the dependents that are not additive */
    VarSet starters; /* the variables whose initial laws depend on it */
    VarSet steps;    /* the numbers of those in the timeline that involve it, and of the switches */
} Site;

/* The number of a transition, which must exist. */
static inline int site_transition(const Site *site, int from, int to)
{
    int m = site->first[from];
    while (site->transition[m].to != to)
        m++;
    return m;
}

/* Writes the rates of the transitions out of one state. They are 0 if any is invalid. */
static inline void site_take_rates(const Site *site, int from, Rates rates, double *rate)
{
    const Move *move = rates.moves, *end = move + (isnan(rates.exit) ? 0 : rates.count);
    for (int m = site->first[from]; m < site->first[from + 1]; m++)
        rate[m] = move < end && (int)move->to == site->transition[m].to ? move++->rate : 0;
}

#endif
