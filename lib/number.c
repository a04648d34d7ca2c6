/* Both directions multiply by a 64-bit power of ten, and leave to libc the rare product that falls
 * too near a rounding boundary to be trusted. */
#include "number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "alloc.h"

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
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are packed little-endian");
    uint64_t high = (uint64_t)n * 109951163 >> 40, fours = high | (n - 10000 * high) << 32;
    high = (fours * 10486 >> 20) & 0x7f0000007f;
    uint64_t twos = high | (fours - 100 * high) << 16;
    high = (twos * 103 >> 10) & 0x000f000f000f000f;
    return high | (twos - 10 * high) << 8;
}

char *number_write_integer(char *out, uint64_t n)
{
    if (n >= 100000000)
        out = number_write_integer(out, n / 100000000);
    uint64_t spread = spread_digits((uint32_t)(n % 100000000));
    int zeros = n >= 100000000 ? 0 : __builtin_ctzll(spread | 1ULL << 56) / 8;
    spread = spread >> 8 * zeros | NUMBER_ZEROS;
    memcpy(out, &spread, 8);
    return out + 8 - zeros;
}

static uint64_t round_slowly(double x, int precision, int64_t *exponent)
{
    char text[NUMBER_ROOM];
    *exponent = isnan(x) ? DECIMAL_NAN : isinf(x) ? DECIMAL_INF : 0;
    if (!isfinite(x) || x == 0)
        return 0;
    snprintf(text, sizeof text, "%.*e", precision - 1, fabs(x));
    *exponent = strtol(text + precision + 2, NULL, 10);
    text[1] = text[0];
    return strtoull(text + 1, NULL, 10);
}

/* Leaves 17 digits in the words, as numbers of one, eight and eight digits. */
__attribute__((always_inline)) static inline void round_to(Decimal *d, double x, int precision)
{
    const uint64_t limit = precision == 15 ? 1000000000000000 : 100000000000000000;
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
    d->exponent = exponent;
    if (near_half(scaled, shift) || digits >= limit || (unsigned)(binary + 1022) > 2045)
        digits = round_slowly(x, precision, &d->exponent);
    digits *= precision == 15 ? 100 : 1;
    uint32_t top = (uint32_t)(digits / 100000000);
    d->word[0] = top / 100000000;
    d->word[1] = top % 100000000;
    d->word[2] = digits % 100000000;
}

static inline void spell(Decimal *d, double x)
{
    d->word[0] = d->word[0] << 56 | NUMBER_ZEROS | (x < 0);
    d->word[1] = spread_digits((uint32_t)d->word[1]) | NUMBER_ZEROS;
    d->word[2] = spread_digits((uint32_t)d->word[2]) | NUMBER_ZEROS;
}

static inline uint64_t whole_number(double x)
{
    uint64_t bits;
    x += 0x1p52;
    memcpy(&bits, &x, 8);
    return bits & 0xffffffff;
}

/* The rounding error of a * b, by Dekker's splitting. */
static inline double product_error(double a, double b)
{
    double a_high = a * 134217729 - (a * 134217729 - a), a_low = a - a_high;
    double b_high = b * 134217729 - (b * 134217729 - b), b_low = b - b_high;
    return (a_high * b_high - a * b) + a_high * b_low + a_low * b_high + a_low * b_low;
}

/* From 1e-8 to 1e14 the power of ten is an exact double, and the whole job vectorises. Returns
 * false for other numbers. */
static inline bool round_ordinary(Decimal *d, double x)
{
    double size = fabs(x), scale = 1, exponent = 14;
    size = size >= 1e-8 && size < 1e14 ? size : 0;
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++) {
        double factor = (double[]){1e16, 1e8, 1e4, 1e2, 1e1}[i];
        bool fits = size * (scale * factor) < 1e15;
        scale *= fits ? factor : 1;
        exponent -= fits ? 16 >> i : 0;
    }
    double product = size * scale, error = product_error(size, scale), digits = rint(product);
    double off = product - digits;
    digits += ((off == 0.5) & (error > 0)) ? 1 : ((off == -0.5) & (error < 0)) ? -1 : 0;
    double top = floor(digits / 1e6), first = floor(top * 1e-8);
    *d = (Decimal){{whole_number(first), whole_number(top - 1e8 * first),
                    whole_number(100 * (digits - 1e6 * top))},
                   (int64_t)whole_number(exponent + 32) - 32};
    return (digits >= 1e14) & (digits < 1e15);
}

VECTORISED static void round_all(Decimal *restrict d, const double *restrict x, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool done = round_ordinary(&d[i], x[i]);
        d[i].exponent = done ? d[i].exponent : DECIMAL_NAN;
    }
    for (size_t i = 0; i < count; i++)
        spell(&d[i], x[i]);
    for (size_t i = 0; i < count; i++)
        if (d[i].exponent == DECIMAL_NAN) {
            round_to(&d[i], x[i], 15);
            spell(&d[i], x[i]);
        }
}

void number_round(Decimal *decimals, const double *x, size_t count)
{
    round_all(decimals, x, count);
}

char *number_put_unusual(char *out, const Decimal *d, int precision)
{
    int exponent = (int)d->exponent;
    if (exponent == DECIMAL_NAN || exponent == DECIMAL_INF)
        return stpcpy(out, exponent == DECIMAL_NAN ? "nan" : d->word[0] & 1 ? "-inf" : "inf");
    if (exponent > 0 && exponent < precision)
        return number_put_plain(out, d, exponent);
    out = number_put_plain(out, d, 0);
    stpcpy(out, exponent < 0 ? "e-0" : "e+0");
    return number_write_integer(out + 2 + (abs(exponent) < 10), (uint64_t)abs(exponent));
}

char *number_write(char *out, double x)
{
    Decimal d[2] = {0};
    round_to(d, x, 15);
    spell(d, x);
    return number_put(out, d, 15);
}

char *number_write_exact(char *out, double x)
{
    char *end = number_write(out, x);
    double back;
    *end = 0;
    if (number_scan(out, &back) && back == x)
        return end;
    Decimal d[2] = {0};
    round_to(d, x, 17);
    spell(d, x);
    return number_put(out, d, 17);
}

static const double tens[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* The reverse of spread_digits. */
static inline uint64_t join_digits(uint64_t word)
{
    word = (word * 2561 >> 8) & 0x00ff00ff00ff00ff;
    word = (word * 6553601 >> 16) & 0x0000ffff0000ffff;
    return word * 42949672960001 >> 32;
}

/* Of text less NUMBER_ZEROS: a top bit in the first byte that is no digit, and perhaps later ones.
 */
static inline uint64_t non_digits(uint64_t word)
{
    return (word | (word + 0x7676767676767676)) & 0x8080808080808080;
}

/* With `padded`, eight digits at a time. */
static inline const char *scan_digits(const char *p, uint64_t *value, bool padded)
{
    static const uint32_t shifts[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    uint64_t v = *value;
    for (; !padded && (unsigned)(*p - '0') < 10; p++)
        v = 10 * v + (uint64_t)(*p - '0');
    for (int count = 8; padded && count == 8; p += count) {
        uint64_t word;
        memcpy(&word, p, 8);
        word ^= NUMBER_ZEROS;
        uint64_t others = non_digits(word);
        count = others ? __builtin_ctzll(others) / 8 : 8;
        v = v * shifts[count] + join_digits(word << (32 - 4 * count) << (32 - 4 * count));
    }
    *value = v;
    return p;
}

/* digits * 10^k, or NaN where that takes more care. */
static inline double scale_digits(uint64_t digits, long k)
{
    if (digits < 1ULL << 53 && k <= 0 && k >= -22)
        return (double)(int64_t)digits / tens[-k]; /* both are exact, so this rounds once */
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

__attribute__((always_inline)) static inline const char *scan(const char *text, double *x,
                                                              bool padded)
{
    const char *first = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    const char *p = scan_digits(first, &digits, padded);
    long count = p - first, k = 0;
    if (*p == '.') {
        const char *fraction = p + 1;
        p = scan_digits(fraction, &digits, padded);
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
        const char *end = scan_digits(start, &written, false);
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

const char *number_scan(const char *text, double *x)
{
    return scan(text, x, false);
}

const char *number_scan_padded(const char *text, double *x)
{
    return scan(text, x, true);
}

bool number_parse(const char *text, double *x)
{
    const char *end = number_scan(text, x);
    return end && !*end;
}

/* The times that the tools write, 9 to 16 characters with an early point, take two words and no
 * loop. */
bool number_parse_padded(const char *text, size_t length, double *x)
{
    uint64_t high, low;
    memcpy(&high, text, 8);
    memcpy(&low, text + 8, 8);
    high ^= NUMBER_ZEROS;
    int point = __builtin_ctzll(non_digits(high) | 1ULL << 63) / 8;
    if (length > 8 && length <= 16 && text[point] == '.') {
        uint64_t before = (1ULL << 8 * point) - 1;
        high = (high & before) << 8 | (high & ~before << 8);
        low = (low ^ NUMBER_ZEROS) & UINT64_MAX >> 8 * (16 - length);
        if (!(non_digits(high) | non_digits(low))) {
            *x = (double)(int64_t)(join_digits(high) * 100000000 + join_digits(low)) /
                 tens[15 - point];
            return true;
        }
    }
    return scan(text, x, true) == text + length;
}
