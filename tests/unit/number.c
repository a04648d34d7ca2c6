/* Number text is the same as printf's and strtod's. */
#include "base/number.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

static void check_reading(const char *text)
{
    char padded[96] = {0};
    double expected = strtod(text, NULL), plain, fast, whole;
    size_t length = strlen(text);
    memcpy(padded, text, length + 1);
    CHECK(number_parse(text, &plain) && plain == expected, "%s reads as %.17g", text, plain);
    CHECK(number_scan_padded(padded, &fast) == padded + length && fast == expected,
          "%s scans wrongly", text);
    CHECK(number_parse_padded(padded, length, &whole) && whole == expected, "%s parses wrongly",
          text);
}

static void check(double x)
{
    char ours[NUMBER_ROOM], theirs[64];
    snprintf(theirs, sizeof theirs, "%.15g", x + 0.0);
    *number_write(ours, x) = 0;
    CHECK(!strcmp(ours, theirs), "%s is written as %s", theirs, ours);
    double same[16];
    Decimal decimals[17];
    for (int i = 0; i < 16; i++)
        same[i] = x;
    number_round(decimals, same, 16);
    *number_put(ours, decimals, 15) = 0;
    CHECK(!strcmp(ours, theirs), "%s is written in a batch as %s", theirs, ours);
    if (!isfinite(x))
        return;
    *number_write_exact(ours, x) = 0;
    CHECK(strtod(ours, NULL) == x, "%.17g does not read back from %s", x, ours);
    for (int digits = 9; digits <= 21 && fabs(x) < 1e308; digits += 2) {
        snprintf(theirs, sizeof theirs, "%.*g", digits, x);
        check_reading(theirs);
    }
}

int main(void)
{
    const double special[] = {0,         DBL_MIN, DBL_MAX, DBL_TRUE_MIN,    INFINITY,
                              -INFINITY, 0.5,     0x1p53,  1000000000000005};
    for (size_t i = 0; i < sizeof special / sizeof *special; i++)
        check(special[i]);
    for (int k = -323; k <= 308; k++)
        for (int ulps = -8; ulps <= 8; ulps++)
            check(pow(10, k) * (1 + ulps * DBL_EPSILON / 2));
    Random random;
    random_start(&random, 1, 0);
    for (int i = 0; i < 60000; i++) {
        check(any_double(&random, 1023));
        check(any_double(&random, 55));
        check(floor(any_double(&random, 52)) / 64); /* these have exact ties */
    }
    const char *const texts[] = {"9007199254740993",           ".5",    "5.", "+1E+02",
                                 "0.000000000000000000000012", "1e-400"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        check_reading(texts[i]);
    const char *const faulty[] = {"",    ".",    "-",  "1e",    "1e999",     "nan",
                                  "inf", "0x10", "1 ", "1.2.3", "1234.5678x"};
    for (size_t i = 0; i < sizeof faulty / sizeof *faulty; i++) {
        char padded[32] = {0};
        memcpy(padded, faulty[i], strlen(faulty[i]) + 1);
        CHECK(!number_parse(padded, &(double){0}) &&
                  !number_parse_padded(padded, strlen(padded), &(double){0}),
              "'%s' passes for a number", padded);
    }
    return 0;
}
