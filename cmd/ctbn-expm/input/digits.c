#include "input/digits.h"

#include <math.h>

#include "base/basics.h"
#include "base/number.h"

/* Zeros at the end are often dropped, so a short number is taken to have this many digits, if any
 * number of the table has. R's print gives each column decimals of its own. */
enum { USUAL_DIGITS = 4 };

static Digits digits_of(double x)
{
    Decimal d[2];
    number_round(d, &x, 1);
    int significant = number_digits(d);
    return (Digits){significant, significant - 1 - (int)d->exponent};
}

void digits_take(Digits *digits, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Digits own = values[i] == 0 ? (Digits){0} : digits_of(values[i]);
        digits->significant = MAX(digits->significant, own.significant);
        digits->decimals = MAX(digits->decimals, own.decimals);
    }
}

double digits_rounding(Digits digits, double x)
{
    /* Whole numbers and single digits were typed, not rounded. */
    if (digits.decimals == 0 || digits.significant < 2)
        return 0;
    int decimals = digits.decimals;
    if (x != 0) {
        Digits own = digits_of(x);
        int dropped = MAX(MIN(digits.significant, USUAL_DIGITS) - own.significant, 0);
        decimals = MIN(decimals, own.decimals + dropped);
    }
    return 0.4999 * pow(10, -decimals);
}
