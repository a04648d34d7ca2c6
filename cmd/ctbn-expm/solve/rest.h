/* Ends a job early, once its law has come to rest, or leaks steadily as in tail.h. */
#ifndef SOLVE_REST_H
#define SOLVE_REST_H

#include "solve/job.h"
#include "solve/limit.h"

/* All methods that try a job share one, so that the law at infinity is sought at most once. */
typedef struct {
    Job *job;
    bool sought;
    Limit limit;       /* its law is NULL if it could not be had */
    double *final;     /* the projection of that law */
    double last_dwell; /* the time at which a dwell was last solved for */
    double decay;      /* of the way from a level to the final one */
} Rest;

/* Whether all later times follow from the law v at time `now`, to a quarter of the tolerance.
 * `area` is the integral of the projection so far. If so, sets the decay and writes the level. */
bool rest_reached(Rest *rest, double now, const double *v, const double *area, double *level);
/* Moves a level on by a time, which may be a little below 0, and adds to its area if given. */
void rest_advance(const Rest *rest, double time, double *level, double *area);
/* Answers the times from `first` on, from the level and area at time `now`. */
void rest_extend(const Rest *rest, size_t first, double now, const double *level,
                 const double *area);
void rest_free(Rest *rest);

#endif
