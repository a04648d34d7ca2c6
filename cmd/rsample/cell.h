/* A part of the support, with bounds on the target in it, and how it is cut in two. */
#ifndef CELL_H
#define CELL_H

#include "surrogate.h"

typedef struct {
    Box box;
    double middle[MAX_DIMS]; /* the centre of the planes */
    double height;           /* of the target there; with a likelihood, an estimate */
    Bounds bounds;
    Planes planes;
    double log_volume;
    /* Shares of the area under the upper bound: under the lower bound, under the lower plane, under
     * the upper plane, and under the height at the middle. */
    float squeeze, floor, roof, guess;
    int cuts[MAX_DIMS]; /* so far, across each side */
    int axis;           /* the side to cut next; or -1 if that is to be found by trial */
    /* A side that is pinned stands for the last step of the doubles before a pole. Draws are at the
     * pole, which is its middle, and the volume makes up for the mass. */
    bool pinned[MAX_DIMS];
    bool unresolved; /* that mass could not be estimated */
    bool far;        /* in a box, it reaches the end that stands for an open side */
    bool final;      /* it cannot be cut */
    bool left_out;
    Surrogate surrogate;
} Cell;

/* `core` is a model of the mode's that holds the box, or NULL. */
Cell cell_make(const Target *target, Box box, const Expansion *core);
/* Returns the number of parts: two, or one if a side was pinned or the model renewed. */
int cell_split(const Target *target, const Cell *cell, Cell part[2]);
/* Ends the tool if a height is outside its bounds. */
void cell_check(const Target *target, Bounds bounds, const double *x, double height);

/* Of the area under the upper bound. */
static inline double cell_log_area(const Cell *cell)
{
    return cell->log_volume + cell->bounds.high;
}

#endif
