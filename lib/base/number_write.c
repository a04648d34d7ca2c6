#include <math.h>
#include <stdio.h>

#include "base/basics.h"
#include "base/number.h"
#include "base/powers.h"

/* The four digits of n, one to a byte, the first in the lowest: halved twice, in parallel. */
static inline uint32_t spread_four(uint32_t n)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are packed little-endian");
    uint32_t high = n * 10486 >> 20, twos = high | (n - 100 * high) << 16;
    high = (twos * 103 >> 10) & 0x000f000f;
    return high | (twos - 10 * high) << 8;
}

static inline uint64_t spread_digits(uint32_t n)
{
    return spread_four(n / 10000) | (uint64_t)spread_four(n % 10000) << 32;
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

/* The rounding error of a * b, by Dekker's splitting. */
static inline double product_error(double a, double b)
{
    double a_high = a * 134217729 - (a * 134217729 - a), a_low = a - a_high;
    double b_high = b * 134217729 - (b * 134217729 - b), b_low = b - b_high;
    return (a_high * b_high - a * b) + a_high * b_low + a_low * b_high + a_low * b_low;
}

/* From 1e-8 to 1e14 the power of ten is an exact double, and the whole job vectorises. Returns 15
 * digits as a whole number, or 0 for other numbers. */
static inline double round_ordinary(double x, int64_t *exponent)
{
    double size = fabs(x) >= 1e-8 && fabs(x) < 1e14 ? fabs(x) : 1;
    uint64_t bits;
    memcpy(&bits, &size, 8);
    /* 14 - floor(log10) of the next power of two, which is the power wanted or one less. */
    uint64_t k = ((15 << 18) - 1 + 1022 * 78913 - (bits >> 52) * 78913) >> 18;
    double scale = ((k & 1 ? 1e1 : 1) * (k & 2 ? 1e2 : 1)) *
                   ((k & 4 ? 1e4 : 1) * (k & 8 ? 1e8 : 1)) * (k & 16 ? 1e16 : 1);
    bool more = size * scale < 1e14;
    scale *= more ? 10 : 1;
    double product = size * scale, error = product_error(size, scale), digits = rint(product);
    double off = product - digits;
    digits += ((off == 0.5) & (error > 0)) ? 1 : ((off == -0.5) & (error < 0)) ? -1 : 0;
    *exponent = 14 - (int64_t)k - more;
    bool ordinary = (size == fabs(x)) & (digits >= 1e14) & (digits < 1e15);
    return ordinary ? digits : 0;
}

/* Short loops over plain arrays, as those vectorise best. */
VECTORISED static void round_all(Decimal *restrict d, const double *restrict x, size_t count)
{
    enum { BLOCK = 128 };
    double digits[BLOCK];
    int64_t exponent[BLOCK], unusual = 0;
    uint32_t middle[BLOCK], last[BLOCK];
    uint64_t first[BLOCK], words[2][BLOCK];
    for (size_t n; (n = MIN(count, BLOCK)); count -= n, d += n, x += n) {
        for (size_t i = 0; i < n; i++)
            digits[i] = round_ordinary(x[i], &exponent[i]);
        for (size_t i = 0; i < n; i++) {
            int32_t top = (int32_t)((digits[i] + 0.5) * 1e-6);
            first[i] = (uint32_t)top / 100000000;
            middle[i] = (uint32_t)top % 100000000;
            last[i] = 100 * (uint32_t)(int32_t)(digits[i] - 1e6 * top);
            unusual |= top == 0;
        }
        for (size_t i = 0; i < n; i++) {
            words[0][i] = spread_digits(middle[i]) | NUMBER_ZEROS;
            words[1][i] = spread_digits(last[i]) | NUMBER_ZEROS;
        }
        for (size_t i = 0; i < n; i++)
            d[i] = (Decimal){
                {first[i] * (1ULL << 56) | NUMBER_ZEROS | (x[i] < 0), words[0][i], words[1][i]},
                exponent[i]};
        for (size_t i = 0; i < n && unusual; i++)
            if (digits[i] == 0) {
                round_to(&d[i], x[i], 15);
                spell(&d[i], x[i]);
            }
        unusual = 0;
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
    if (x >= 0 && x < 1e15 && x == (double)(int64_t)x)
        return number_write_integer(out, (uint64_t)(int64_t)x);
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
