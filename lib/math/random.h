/* Random streams: Random123's Threefry (Salmon and others, 2011), keyed by seed and stream number.
 * Unlike its Philox it needs no wide products, so it vectorises well. The same bits on every
 * machine. */
#ifndef MATH_RANDOM_H
#define MATH_RANDOM_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { RANDOM_BATCH = 32 };

typedef struct {
    uint64_t seed, stream, counter;
    int uniforms_left, exponentials_left;
    double uniforms[RANDOM_BATCH], exponentials[RANDOM_BATCH];
} Random;

void random_start(Random *random, uint64_t seed, uint64_t stream);
/* `count` is a multiple of RANDOM_BATCH. Uniforms lie strictly between 0 and 1. */
void random_fill_uniform(Random *random, double *out, size_t count);
void random_fill_exponential(Random *random, double *out, size_t count);

static inline double random_uniform(Random *random)
{
    if (!random->uniforms_left) {
        random_fill_uniform(random, random->uniforms, RANDOM_BATCH);
        random->uniforms_left = RANDOM_BATCH;
    }
    return random->uniforms[--random->uniforms_left];
}

static inline double random_exponential(Random *random)
{
    if (!random->exponentials_left) {
        random_fill_exponential(random, random->exponentials, RANDOM_BATCH);
        random->exponentials_left = RANDOM_BATCH;
    }
    return random->exponentials[--random->exponentials_left];
}

/* Between 0 and 1, with a density that falls at a rate which is not negative. */
static inline double random_truncated_exponential(Random *random, double rate)
{
    double u = random_uniform(random);
    return rate > 1e-12 ? -log1p(u * expm1(-rate)) / rate : u;
}

#endif
