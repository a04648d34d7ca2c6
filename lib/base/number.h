/* Doubles to and from text: the results of strtod and printf, many times faster. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The writers may scribble on this many bytes. They return the end, and add no terminator. */
enum { NUMBER_ROOM = 48 };

char *number_write(char *out, double x);       /* as %.15g */
char *number_write_exact(char *out, double x); /* reads back as x */
char *number_write_integer(char *out, uint64_t n);

/* Reads a finite decimal number at the start of `text`; returns its end, or NULL. */
const char *number_scan(const char *text, double *x);
/* Faster, where 16 bytes past the end of the number may be read, as in an Input. */
const char *number_scan_padded(const char *text, double *x);
/* The number must be all of `text`. */
bool number_parse(const char *text, double *x);
bool number_parse_padded(const char *text, size_t length, double *x);

/* For hot loops, number_write comes in two halves: round many numbers, then put each. */
#define NUMBER_ZEROS 0x3030303030303030
enum { DECIMAL_INF = 1000, DECIMAL_NAN };

typedef struct {
    uint64_t word[3]; /* as text: 1 if negative or else 0, six zeros, then 17 digits */
    int64_t exponent; /* of the first digit */
} Decimal;

/* `decimals` needs room for one more than `count`: putting reads a little past each. */
void number_round(Decimal *decimals, const double *x, size_t count);
char *number_put_unusual(char *out, const Decimal *d, int precision);

/* Up to the last that is not 0. */
static inline int number_digits(const Decimal *d)
{
    uint64_t high = d->word[1] ^ NUMBER_ZEROS, low = d->word[2] ^ NUMBER_ZEROS;
    return low ? 17 - __builtin_clzll(low) / 8 : high ? 9 - __builtin_clzll(high) / 8 : 1;
}

/* Both sides of the point are copied whole, and the end cuts off the trailing zeros. */
static inline char *number_put_plain(char *out, const Decimal *d, int exponent)
{
    int digits = number_digits(d);
    int zeros = -exponent & exponent >> 31, whole = exponent + zeros + 1;
    const char *text = (const char *)d + 7 - zeros;
    *out = '-';
    out += d->word[0] & 1;
    memcpy(out, text, 16);
    out[16] = text[16];
    out[whole] = '.';
    memcpy(out + whole + 1, text + whole, 24);
    return out + (digits + zeros > whole ? digits + zeros + 1 : whole);
}

static inline char *number_put(char *out, const Decimal *d, int precision)
{
    return d->exponent >= -4 && d->exponent < 15 ? number_put_plain(out, d, (int)d->exponent)
                                                 : number_put_unusual(out, d, precision);
}

#endif
