/* What a solver is asked: a projection of the law of a chain, at many times. A method gets
 * finite times, and gives averages where totals are asked for; transient.c scales them. */
#ifndef SOLVE_JOB_H
#define SOLVE_JOB_H

#include "matrix/chain.h"
#include "matrix/projection.h"

typedef enum { AT_INSTANT, ON_AVERAGE, IN_TOTAL } Measure;

typedef struct {
    const Chain *chain;
    const double *start;
    const Projection *projection;
    const double *times; /* rising */
    size_t count;
    Measure measure;
    double tolerance;
    double *out; /* projection->size numbers for each time */
    /* The law at infinity, which is sought at most once. */
    bool sought;
    double *limit;
} Job;

/* The law at infinity, sought from any law on the way to it; NULL if it cannot be had. */
const double *job_limit(Job *job, const double *from);
/* Answers the times from `first` on, for a projection that stays at `level` from time `now`.
 * `area` is its integral so far. */
void job_extend_constant(const Job *job, size_t first, double now, const double *level,
                         const double *area);

#endif
