/* What a solver is asked: a projection of the law of a chain, at many times; or some weights,
 * moved through one time. A method gets finite times, and gives averages where totals are asked
 * for; transient.c scales them. */
#ifndef SOLVE_JOB_H
#define SOLVE_JOB_H

#include "matrix/chain.h"
#include "matrix/projection.h"

typedef enum { AT_INSTANT, ON_AVERAGE, IN_TOTAL } Measure;

/* What the jobs on one chain can share. A zeroed one is empty. */
typedef struct {
    struct Squaring *squaring;
    double spent; /* on all those jobs, in nanoseconds: it counts against the cost of squaring */
} Powers;

/* The part of a job that moves weights. They are scaled to a largest of 1, and no sink keeps what
 * leaves the chain. Each must stay relatively right, so a method may stop before the time: once
 * they have faded and need a new scale, or once they have settled. The caller then goes on with the
 * same structure. */
typedef struct {
    Direction direction;
    double accuracy; /* relative, of each weight */
    double floor;    /* implicit steps need not keep a smaller weight so */
    bool may_fade, may_settle;
    double age;    /* the time that earlier calls have covered */
    double probed; /* the age at which they last seemed to have settled */
    /* The outcome of a call. */
    double reached; /* the time that it covered */
    double decay;   /* if they have settled, the rate at which all go on to fade; otherwise NaN */
    double loss;    /* what a weight under the floor may be off by; 0 if there is none */
    bool squared;
    bool doubtful; /* they seem to have settled, which advance.c is to check */
} WeightJob;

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
    bool is_small;    /* some are known to be far under the tolerance */
    double *possible; /* once it is needed: above 0 in the cells that the start can lead to */
    bool exact;       /* on return: the method has kept every cell relatively right */
    Powers *powers;
    WeightJob *weights; /* or NULL. With them, `out` is from vector_new, and takes all states. */
} Job;

/* The caller sets its start and its output. */
Job job_of_weights(const Chain *chain, WeightJob *weights, const double *time, double tolerance,
                   Powers *powers);
/* The smallest of a projection's cells, at least UNDERFLOW_LOSS, but for those that must be 0. */
double job_least(Job *job, const double *cells);
/* Whether an absolute error of this size keeps these cells within the relative bound. */
bool job_allows(Job *job, double error, const double *cells);
/* Whether a method must hand its weights back, to be scaled anew. */
bool job_has_faded(const Job *job, const double *weights);

#endif
