/* Iterates a map whose fixed point is a stationary law, and estimates the error of every element.
 *
 * A small change from one step to the next proves nothing, as a nearly decomposable chain hardly
 * moves. So the result is perturbed at random, each element by a factor near 1, and iterated back.
 * Its distance from the result is known all the way, and so is the greatest ratio of that distance
 * to the change in a step. That ratio, times the result's own last change, is the estimate. Any set
 * of states that holds its mass keeps a part of the perturbation, about one over the square root of
 * its size; it then fails to come back, except by a chance of about one in ten thousand. */
#ifndef SOLVE_STATIONARY_ITERATE_H
#define SOLVE_STATIONARY_ITERATE_H

#include <stdbool.h>
#include <stddef.h>

#include "math/wide.h"

typedef struct {
    const char *name;
    size_t n;
    /* One step, in place, with no subtraction. Returns false if it cannot be made. */
    bool (*step)(void *context, double *x);
    void *context;
    double cost; /* of a step, in nanoseconds */
} Iteration;

/* From a first guess in x, which may have zeros, and within a `budget` of nanoseconds. On success,
 * `weight` is the law to the tolerance, and each element of it is right to a relative 1e-8, or is 0
 * for one under 1e-330. Otherwise x is left as a better guess. */
bool iterate_solve(const Iteration *iteration, double tolerance, double budget, double *x,
                   Wide *weight);

#endif
