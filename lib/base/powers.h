/* Powers of ten to 64 bits. Reading and writing numbers both multiply by one, and leave to libc the
 * rare product that falls too near a rounding boundary to be trusted. */
#ifndef BASE_POWERS_H
#define BASE_POWERS_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 uint128;

/* 10^k is about mantissa * 2^exponent, with the top bit of the mantissa set. */
enum { POWER_RANGE = 330 };
extern struct Power {
    uint64_t mantissa;
    int exponent;
} powers[2 * POWER_RANGE + 1];

/* The top half of the product with 10^k: off by less than two units. */
static inline uint64_t times_power(uint64_t mantissa, int k)
{
    return (uint64_t)((uint128)mantissa * powers[POWER_RANGE + k].mantissa >> 64);
}

static inline bool near_half(uint64_t value, int fraction_bits)
{
    uint64_t half = 1ULL << (fraction_bits - 1);
    return (value & (2 * half - 1)) - half + 2 < 4;
}

#endif
