/* The streams are Threefry's, exponentials are -log of uniforms, and alias tables keep their
 * weights. */
#include "base/alloc.h"
#include "check.h"
#include "math/alias.h"

#include <Random123/threefry.h>

static void check_streams(void)
{
    enum { COUNT = 100 * RANDOM_BATCH };
    static double uniform[COUNT], exponential[COUNT];
    Random random;
    random_start(&random, 7, 3);
    random_fill_uniform(&random, uniform, COUNT);
    random_start(&random, 7, 3);
    random_fill_exponential(&random, exponential, COUNT);
    for (uint64_t i = 0; i < COUNT; i++) {
        threefry4x64_ctr_t counter = {{i / 32 * 8 + i % 8}};
        threefry4x64_key_t key = {{7, 3}};
        uint64_t bits = threefry4x64(counter, key).v[i % 32 / 8];
        CHECK(uniform[i] == ((double)(bits >> 12) + 0.5) / 0x1p52, "uniform %d is not Threefry's",
              (int)i);
        CHECK(fabs(exponential[i] / -log(uniform[i]) - 1) < 1e-15, "-log(%.17g) is off",
              uniform[i]);
    }
}

static void check_alias(Random *random, size_t count)
{
    double *weight = NEW(double, count), *share = NEW(double, count), total = 0;
    for (size_t i = 0; i < count; i++)
        total += weight[i] = i % 3 == 1 ? 0 : fabs(any_double(random, 40));
    Alias *slots = alias_build(weight, count);
    for (size_t i = 0; i < count; i++) {
        share[i] += slots[i].cut / (double)count;
        share[slots[i].other] += (1 - slots[i].cut) / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        CHECK(fabs(share[i] - weight[i] / total) <= 1e-10 * weight[i] / total,
              "weight %zu of %zu is off", i, count);
    free(weight);
    free(share);
    free(slots);
}

int main(void)
{
    check_streams();
    Random random;
    random_start(&random, 1, 0);
    for (size_t count = 1; count < 500; count++)
        check_alias(&random, count);
    return 0;
}
