/* What rsample can write. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "base/times.h"
#include "sampler.h"

typedef struct {
    uint64_t seed, count;
    bool counts_proposals; /* rather than accepted draws */
    bool trace;
} Request;

void output_draws(const Sampler *s, Request request);
void output_curves(const Sampler *s, Times grid);
void output_summary(const Sampler *s);

#endif
