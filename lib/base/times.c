#include "base/times.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/options.h"
#include "base/report.h"

enum { MAX_TIMES = 10000000 };

static void add_range(Times *times, const char *option, const char *item, const double range[3])
{
    double from = range[0], to = range[1], step = range[2];
    if (!isfinite(from) || !isfinite(to) || !isfinite(step) || step <= 0 || to < from)
        fail_usage("%s: '%s' needs finite FROM <= TO and a STEP above 0", option, item);
    double scale = fmax(fabs(from), fabs(to));
    double steps = floor((to - from) / step + fmin(1e-9 + 4e-16 * scale / step, 0.5));
    if (steps + (double)times->count > MAX_TIMES)
        fail_usage("%s: more than the limit of %d steps; take longer ones", option, MAX_TIMES);
    for (size_t i = 0; i <= (size_t)steps; i++) {
        /* Rounded to 15 digits of the larger term, 3 * 0.1 is the 0.3 that a file would hold. */
        double t = from + (double)i * step;
        if (from < 0) {
            double unit = pow(10, ceil(log10(scale)) - 14);
            t = unit > 1e-300 ? round(t / unit) * unit : t;
        }
        char digits[NUMBER_ROOM];
        *number_write(digits, t) = 0;
        number_parse(digits, &t);
        PUSH(times->given, times->count, i ? fmin(t, to) : from);
    }
}

Times times_parse(const char *option, const char *text, bool may_be_negative)
{
    Times times = {0};
    char *copy = alloc_copy(text, strlen(text)), *rest = copy;
    for (char *item; (item = strsep(&rest, ","));) {
        double numbers[3];
        int count = options_numbers(item, ':', numbers, 3);
        if (count != 1 && count != 3)
            fail_usage("%s: '%s' is neither a number nor FROM:TO:STEP", option, item);
        if (numbers[0] < 0 && !may_be_negative)
            fail_usage("%s: the time '%s' is negative", option, item);
        if (count == 1)
            PUSH(times.given, times.count, numbers[0]);
        else
            add_range(&times, option, item, numbers);
    }
    free(copy);
    times.sorted = alloc_copy(times.given, times.count * sizeof(double));
    qsort(times.sorted, times.count, sizeof(double), compare_doubles);
    for (size_t i = 0; i < times.count; i++)
        if (i == 0 || times.sorted[i] != times.sorted[i - 1])
            times.sorted[times.distinct++] = times.sorted[i];
    return times;
}

size_t times_before(const Times *times, double t)
{
    return count_below(times->sorted, times->distinct, sizeof(double), t);
}
