/* The log-likelihood over coordinates that have no bounds: a parameter itself, or where it has a
 * range, the logarithm of its distance from the end, or its logit. */
#ifndef SURFACE_H
#define SURFACE_H

#include "draft.h"
#include "solver.h"

typedef struct {
    Solver *solver;
    int count;
    Number **number; /* in the solver's order */
} Surface;

typedef struct {
    double loglik; /* -inf where the model is invalid or the data are impossible */
    double *at, *slope;
} Position;

bool number_is_bounded(const Number *n);
double number_coordinate(const Number *n, double value);
double number_value(const Number *n, double x);
/* The derivative of that. */
double number_stretch(const Number *n, double x);
/* A change of a coordinate that is large, but not absurd. */
double number_reach(const Number *n, double x);

Position position_new(const Surface *surface);
void position_copy(const Surface *surface, Position *to, const Position *from);
/* Fills in the log-likelihood and its slopes. */
void surface_measure(const Surface *surface, Position *p);
/* The same, at from + length * direction. */
void surface_step(const Surface *surface, const Position *from, const double *direction,
                  double length, Position *p);

#endif
