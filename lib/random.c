#include "random.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

#include "alloc.h"

static inline double from_bits(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The middle of one of 2^52 equal parts of (0, 1). */
static inline double to_uniform(uint32_t high, uint32_t low)
{
    return from_bits(0x3ff0000000000000 | (uint64_t)high << 20 | low >> 12) - (1 - 0x1p-53);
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
    enum { LANES = RANDOM_BATCH / 2 };
    philox4x32_key_t key = {{(uint32_t)random->seed, (uint32_t)(random->seed >> 32)}};
    uint32_t stream_low = (uint32_t)random->stream, stream_high = (uint32_t)(random->stream >> 32);
    for (; count; count -= RANDOM_BATCH, out += RANDOM_BATCH, random->counter += LANES) {
        uint32_t low = (uint32_t)random->counter, high = (uint32_t)(random->counter >> 32);
        for (int i = 0; i < LANES; i++) {
            philox4x32_ctr_t counter = {{low + (uint32_t)i, high, stream_low, stream_high}};
            philox4x32_ctr_t bits = philox4x32(counter, key);
            out[i] = to_uniform(bits.v[0], bits.v[1]);
            out[LANES + i] = to_uniform(bits.v[2], bits.v[3]);
        }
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
