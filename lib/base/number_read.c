#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/powers.h"

static const double tens[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Eight digits, one to a byte and the first in the lowest, as a number. */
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
    if (!padded) {
        for (; (unsigned)(*p - '0') < 10; p++)
            v = 10 * v + (uint64_t)(*p - '0');
        *value = v;
        return p;
    }
    for (int count = 8; count == 8; p += count) {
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

/* digits * 10^k, or NaN where that takes more care. The first case is Clinger's (1990), and the
 * rest follows Eisel and Lemire (2021). */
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
