#include "math/random.h"

#include <Random123/threefry.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"

static inline double from_bits(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The middle of one of 2^52 equal parts of (0, 1). */
static inline double to_uniform(uint64_t bits)
{
    return from_bits(0x3ff0000000000000 | bits >> 12) - (1 - 0x1p-53);
}

__attribute__((always_inline)) static inline void
draw_four(threefry4x64_key_t key, uint64_t counter, double *out, size_t stride)
{
    threefry4x64_ctr_t input = {{counter, 0, 0, 0}}, bits = threefry4x64(input, key);
    for (size_t i = 0; i < 4; i++)
        out[i * stride] = to_uniform(bits.v[i]);
}

void random_start(Random *random, uint64_t seed, uint64_t stream)
{
    random->seed = seed;
    random->stream = stream;
    random->counter = 0;
    random->uniforms_left = random->exponentials_left = 0;
}

VECTORISED static void fill(Random *random, double *restrict out, size_t count)
{
    enum { LANES = RANDOM_BATCH / 4 };
    threefry4x64_key_t key = {{random->seed, random->stream, 0, 0}};
    for (uint64_t first = random->counter; count; count -= RANDOM_BATCH, out += RANDOM_BATCH) {
#pragma omp simd
        for (uint64_t i = 0; i < LANES; i++)
            draw_four(key, first + i, out + i, LANES);
        random->counter = first += LANES;
    }
}

/* -log(u), in a form that vectorises and does not depend on libm: u = 2^k m with m near 1, and
 * log(m) = 2 atanh(s) for s = (m - 1) / (m + 1). */
VECTORISED static void negate_logs(double *u, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &u[i], sizeof bits);
        uint64_t biased = (bits + 0x00095f619980c433) >> 52; /* rounds up from sqrt(2) */
        double k = from_bits(0x4330000000000000 | biased) - (0x1p52 + 1023);
        double m = from_bits(bits - ((biased - 1023) << 52));
        double s = (m - 1) / (m + 1), sum = 0;
#pragma GCC unroll 10
        for (int term = 19; term > 0; term -= 2)
            sum = sum * (s * s) + 2.0 / term;
        u[i] = -(k * M_LN2 + s * sum);
    }
}

void random_fill_uniform(Random *random, double *out, size_t count)
{
    fill(random, out, count);
}

void random_fill_exponential(Random *random, double *out, size_t count)
{
    fill(random, out, count);
    negate_logs(out, count);
}
