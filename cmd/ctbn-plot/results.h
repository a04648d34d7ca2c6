/* Reads results, and the observations that go with them. */
#ifndef RESULTS_H
#define RESULTS_H

#include "base/intern.h"
#include "points.h"
#include "source.h"

/* A variable, a joint law or a mean, of one subject. */
typedef struct {
    const char *title, *quantity, *category; /* the last two are for the axes */
    InternTable states;                      /* a mean has one, with an empty name */
    Points points;                           /* sorted; none if it was only observed */
    bool chosen;                             /* the user named its states */
    bool listed;                             /* its states are other variables */
    InternTable seen_states;
    DataSeries *seen; /* by seen state: the time and the end of each observation */
} Topic;

typedef struct {
    InternTable keys;
    Topic *topic; /* by key */
    Legend legend;
    const char *x_name; /* NULL if there are no curves */
    bool over_time;     /* x is the time */
    bool observed;      /* there is evidence */
    double time;        /* of all rows, or else NaN */
} Results;

/* `x` is the user's column for the x axis, or NULL. */
Results results_read(PlotInput *sources, int count, const char *x);

#endif
