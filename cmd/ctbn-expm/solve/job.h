/* What a solver is asked: a projection of the law of a chain, at many times. A method gets
 * finite times, and gives averages where totals are asked for; transient.c scales them. */
#ifndef SOLVE_JOB_H
#define SOLVE_JOB_H

#include "matrix/chain.h"
#include "matrix/projection.h"

/* Under this, a value need not be relatively right. */
#define JOB_SMALLEST 1e-290

typedef enum { AT_INSTANT, ON_AVERAGE, IN_TOTAL } Measure;

typedef struct {
    const Chain *chain;
    const double *start;
    const Projection *projection;
    const double *times; /* rising */
    size_t count;
    Measure measure;
    double tolerance;
    double *out;      /* projection->size numbers for each time */
    double relative;  /* bounds the error of each of those, as a share of it; 0 for no bound */
    double *possible; /* once it is needed: above 0 in the cells that the start can lead to */
} Job;

/* The smallest of a projection's cells, at least JOB_SMALLEST, but for those that must be 0. */
double job_least(Job *job, const double *cells);
/* Whether an absolute error of this size keeps these cells within the relative bound. */
bool job_allows(Job *job, double error, const double *cells);

#endif
