/* Values with their intervals, which curves, bars and lists all draw. */
#ifndef POINTS_H
#define POINTS_H

#include "figure.h"

typedef struct {
    int state;  /* or the parameter */
    int series; /* the file, or the row of --each */
    int strand; /* which of the draws that share a series */
    double x, value, lower, upper;
    double number; /* the state as a number, for a count */
} Point;

typedef struct {
    size_t count;
    Point *item;
} Points;

typedef struct {
    int count;
    const char **name; /* in the key; "" for a lone series that needs none */
    const char *band;  /* what the intervals are, or NULL if there are none */
    bool pooled;       /* a series holds many draws */
    bool swept;        /* x is a parameter, so a few values are marked */
} Legend;

/* By state, series, strand, x and number. */
void points_sort(Points points);
/* Each takes the first points that have one state, or one state and series, off a sorted list. It
 * returns false if none are left. */
bool points_next_state(Points *rest, Points *first);
bool points_next_curve(Points *rest, Points *first);
/* Adds a row of `place`, the value and the bounds. An infinite bound becomes a very large one. */
void points_add_row(DataSeries *rows, double place, const Point *point);
/* Makes the axis hold the values and their bounds. */
void points_take(Axis *axis, Points points);
/* The same, with 0 too, and on a logarithmic scale where a linear one would hide a curve. */
void points_scale(Axis *axis, Points points, bool probabilities);

#endif
