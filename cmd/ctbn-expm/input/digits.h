/* How finely the numbers of a matrix were printed, as far as their values show. */
#ifndef INPUT_DIGITS_H
#define INPUT_DIGITS_H

#include <stddef.h>

/* The most that any one has. Zeroed at first. */
typedef struct {
    int significant, decimals;
} Digits;

void digits_take(Digits *digits, const double *values, size_t count);
/* How far x may be from the number that was rounded to it. */
double digits_rounding(Digits digits, double x);

#endif
