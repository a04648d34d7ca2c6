#include "base/powers.h"

struct Power powers[2 * POWER_RANGE + 1];

__attribute__((constructor)) static void tabulate_powers(void)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        uint128 value = (uint128)1 << 123;
        int exponent = -123;
        for (int k = 0; k <= POWER_RANGE; k++) {
            powers[POWER_RANGE + sign * k].mantissa = (uint64_t)(((value >> 59) + 1) >> 1);
            powers[POWER_RANGE + sign * k].exponent = exponent + 60;
            value = sign > 0 ? value * 10 : (value << 4) / 10;
            exponent -= sign > 0 ? 0 : 4;
            for (; value >> 124; exponent++)
                value >>= 1;
        }
    }
}
