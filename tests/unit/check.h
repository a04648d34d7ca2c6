/* For the property tests: each is a program that exits 1 at the first counterexample. */
#ifndef CHECK_H
#define CHECK_H

#include <math.h>

#include "base/report.h"
#include "math/random.h"

#define CHECK(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))

/* Of either sign, with a binary exponent of up to this size. */
static inline double any_double(Random *random, int exponent)
{
    double size =
        ldexp(1 + random_uniform(random), (int)(exponent * (2 * random_uniform(random) - 1)));
    return random_uniform(random) < 0.5 ? -size : size;
}

#endif
