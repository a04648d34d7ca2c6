/* Both directions multiply by a 64-bit power of ten, and leave to libc the rare product that falls
 * too near a rounding boundary to be trusted. */
#include "number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

/* 10^k is about mantissa * 2^exponent, with the top bit of the mantissa set. */
enum { POWER_RANGE = 330 };
static struct {
    uint64_t mantissa;
    int exponent;
} powers[2 * POWER_RANGE + 1];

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

/* The eight digits of n, one to a byte, the first in the lowest: halved three times in parallel. */
static inline uint64_t spread_digits(uint32_t n)
{
    uint64_t fours = n / 10000 | (uint64_t)(n % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x7f0000007f;
    uint64_t twos = high | (fours - 100 * high) << 16;
    high = (twos * 103 >> 10) & 0x000f000f000f000f;
    return high | (twos - 10 * high) << 8;
}

static inline void store_digits(char *out, uint64_t spread)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are packed little-endian");
    spread |= 0x3030303030303030;
    memcpy(out, &spread, 8);
}

char *number_write_integer(char *out, uint64_t n)
{
    if (n >= 100000000) {
        out = number_write_integer(out, n / 100000000);
        store_digits(out, spread_digits((uint32_t)(n % 100000000)));
        return out + 8;
    }
    uint64_t spread = spread_digits((uint32_t)n);
    int zeros = __builtin_ctzll(spread | 1ULL << 56) / 8;
    store_digits(out, spread >> 8 * zeros);
    return out + 8 - zeros;
}

/* Writes 17 digits, the first worth 10^exponent, as %g does at this precision. */
static inline char *lay_out(char *out, uint64_t digits, int exponent, int precision)
{
    uint32_t top = (uint32_t)(digits / 100000000);
    uint64_t high = spread_digits(top % 100000000);
    uint64_t low = spread_digits((uint32_t)(digits % 100000000));
    int count = low ? 17 - __builtin_clzll(low) / 8 : high ? 9 - __builtin_clzll(high) / 8 : 1;
    bool plain = exponent >= -4 && exponent < precision;
    int zeros = plain && exponent < 0 ? 1 - exponent : 0;
    int point = plain && exponent > 0 ? exponent : 0;

    memcpy(out, "0.000000", 8);
    out[zeros] = (char)('0' + top / 100000000);
    store_digits(out + zeros + 1, high);
    store_digits(out + zeros + 9, low);
    if (zeros)
        return out + zeros + count;
    if (count > point + 1) {
        uint128 fraction = ((uint128)low << 64 | high) >> 8 * point;
        out[point + 1] = '.';
        store_digits(out + point + 2, (uint64_t)fraction);
        store_digits(out + point + 10, (uint64_t)(fraction >> 64));
        out += count + 1;
    } else {
        out += point + 1;
    }
    if (plain)
        return out;
    memcpy(out, exponent < 0 ? "e-0" : "e+0", 4);
    return number_write_integer(out + 2 + (abs(exponent) < 10), (uint64_t)abs(exponent));
}

/* As %.15g or %.17g. */
__attribute__((always_inline)) static inline char *write_digits(char *out, double x, int precision)
{
    const uint64_t limit = precision == 15 ? 1000000000000000 : 100000000000000000;
    if (x == 0) {
        *out = '0';
        return out + 1;
    }
    if (!isnormal(x))
        return out + snprintf(out, NUMBER_ROOM, "%.*g", precision, x);
    uint64_t bits;
    memcpy(&bits, &x, 8);
    uint64_t mantissa = bits << 11 | 1ULL << 63;
    int binary = (int)(bits >> 52 & 0x7ff) - 1023;
    int exponent = binary * 78913 >> 18; /* floor(binary * log10(2)) */
    exponent += (binary == powers[POWER_RANGE + exponent + 1].exponent + 63) &
                (mantissa >= powers[POWER_RANGE + exponent + 1].mantissa);
    int k = precision - 1 - exponent;
    int shift = -(binary + 1 + powers[POWER_RANGE + k].exponent);
    uint64_t scaled = times_power(mantissa, k);
    uint64_t digits = ((scaled >> (shift - 1)) + 1) >> 1;
    if (near_half(scaled, shift) || digits >= limit || digits < limit / 10)
        return out + snprintf(out, NUMBER_ROOM, "%.*g", precision, x);
    *out = '-';
    return lay_out(out + (x < 0), precision == 15 ? 100 * digits : digits, exponent, precision);
}

char *number_write(char *out, double x)
{
    return write_digits(out, x, 15);
}

char *number_write_exact(char *out, double x)
{
    char *end = number_write(out, x);
    double back;
    *end = 0;
    return number_parse(out, &back) && back == x ? end : write_digits(out, x, 17);
}

static inline const char *scan_digits(const char *p, uint64_t *value)
{
    uint64_t v = *value;
    for (; (unsigned)(*p - '0') < 10; p++)
        v = 10 * v + (uint64_t)(*p - '0');
    *value = v;
    return p;
}

/* digits * 10^k, or NaN where that takes more care. */
static inline double scale_digits(uint64_t digits, long k)
{
    if (digits == 0)
        return 0;
    if (labs(k) > 280)
        return NAN;
    int lead = __builtin_clzll(digits);
    uint64_t scaled = times_power(digits << lead, (int)k);
    int shift = 10 + (int)(scaled >> 63);
    if (near_half(scaled, shift))
        return NAN;
    int exponent = powers[POWER_RANGE + k].exponent + 64 - lead + shift;
    uint64_t bits = ((uint64_t)(exponent + 1074) << 52) + (((scaled >> (shift - 1)) + 1) >> 1);
    double x;
    memcpy(&x, &bits, 8);
    return x;
}

const char *number_scan(const char *text, double *x)
{
    const char *first = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    const char *p = scan_digits(first, &digits);
    long count = p - first, k = 0;
    if (*p == '.') {
        const char *fraction = p + 1;
        p = scan_digits(fraction, &digits);
        k = fraction - p;
        count -= k;
    }
    if (count == 0)
        return NULL;
    for (; count > 19 && (*first == '0' || *first == '.'); first++)
        count -= *first == '0';
    bool fits = count <= 19;
    if (*p == 'e' || *p == 'E') {
        const char *start = p + 1 + (p[1] == '-' || p[1] == '+');
        uint64_t written = 0;
        const char *end = scan_digits(start, &written);
        if (end > start) {
            fits &= end - start < 6;
            k += (p[1] == '-' ? -1 : 1) * (long)(written & 0xfffff);
            p = end;
        }
    }
    double magnitude = fits ? scale_digits(digits, k) : NAN;
    *x = isnan(magnitude) ? strtod(text, NULL) : *text == '-' ? -magnitude : magnitude;
    return isfinite(*x) ? p : NULL;
}

bool number_parse(const char *text, double *x)
{
    const char *end = number_scan(text, x);
    return end && !*end;
}
