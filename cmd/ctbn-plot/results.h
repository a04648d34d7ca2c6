/* Reads results, and the observations that go with them. */
#ifndef RESULTS_H
#define RESULTS_H

#include "base/intern.h"
#include "figure.h"
#include "source.h"

/* One panel's worth. */
typedef struct {
    InternTable states;
    DataSeries **rows; /* by state, then by table: time, value, lower and upper */
    DataSeries *seen;  /* by state: the time and the end of each observation */
} Topic;

typedef struct {
    const char *name;
    bool sampled;
    const char *band; /* its name in the key, or NULL */
    double time;      /* of its first row; NaN if it has none */
} Origin;

typedef struct {
    int tables;
    Origin *origin;
    InternTable titles;
    Topic variable[FIGURE_MAX_PANELS]; /* of the first titles */
    int shown;                         /* the titles that have results */
    const char *quantity, *category;   /* for the axes */
    bool over_time, infinite, negative;
    double first, last, times; /* finite ones; and how often the time changes in the first table */
} Results;

Results results_read(PlotInput *sources, int count);

#endif
