/* The law of a chain at many times, by whichever method suits it. */
#ifndef SOLVE_TRANSIENT_H
#define SOLVE_TRANSIENT_H

#include "matrix/chain.h"
#include "matrix/projection.h"

typedef enum { AT_INSTANT, ON_AVERAGE, IN_TOTAL } Measure;

typedef struct {
    const Chain *chain;
    const double *start;
    const View *view;
    const double *times; /* rising */
    size_t count;
    Measure measure;
    double tolerance;
    double *out; /* view->size numbers for each time */
    /* The law at infinity, which is sought at most once. */
    bool sought;
    double *limit;
} Job;

/* Fails if the tolerance cannot be met. */
void transient_solve(Job *job);

/* For the methods. They get finite times, and give averages where totals are asked for. */
const double *job_limit(Job *job, const double *from);
/* From time `now` on, the view stays at `level`; `area` is its integral so far. */
void job_coast(const Job *job, size_t first, double now, const double *level, const double *area);
bool uniformise(Job *job, double max_products);
bool step_implicitly(Job *job);

#endif
