/* Proposes, and accepts or rejects, a batch at a time. */
#ifndef SAMPLER_H
#define SAMPLER_H

#include "bound.h"

typedef struct {
    double x[MAX_DIMS][BATCH];
    bool accepted[BATCH];
    /* Only for a trace: y as a share of the envelope, and the logarithms of q and of M g. */
    double level[BATCH], target[BATCH], envelope[BATCH];
} Batch;

typedef struct {
    double from, width;
} Strip;

/* Bounds on the level at which the target lies, over one stretch of x. */
typedef struct {
    double low, high;
} Squeeze;

typedef struct {
    Envelope envelope;
    const Proposal *proposal; /* NULL for the automatic one */
    double log_bound;
    /* Automatic: each cell has a strip under its squeeze and one over it, chosen by area. */
    Alias *alias;
    Strip *strips[MAX_DIMS]; /* by side, and then by cell */
    /* Otherwise: equal bins over where most proposals fall. */
    double bins_from, bins_per_unit;
    Squeeze *bins;
} Sampler;

Sampler sampler_new(Envelope envelope, const Proposal *proposal, double given_bound);
/* `extra` is for a trace: the levels that the verdict did not need come from it. */
void sampler_fill(const Sampler *s, Random *random, Random *extra, Batch *batch);

/* Logarithms of q and of M g, on the line. */
double sampler_target(const Sampler *s, double x);
double sampler_envelope(const Sampler *s, double x);
double sampler_acceptance(const Sampler *s);

#endif
