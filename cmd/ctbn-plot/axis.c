#include "axis.h"

#include <math.h>
#include <string.h>

#include "base/basics.h"
#include "style.h"

#define SLACK 1e-6 /* of a step, by which rounding may pass a label */
#define LIMIT 1e300

Axis axis_empty(bool log)
{
    return (Axis){.least = INFINITY,
                  .most = -INFINITY,
                  .least_positive = INFINITY,
                  .low = NAN,
                  .high = NAN,
                  .log = log};
}

void axis_take(Axis *a, double value)
{
    if (!(fabs(value) < LIMIT))
        return;
    a->least = fmin(a->least, value);
    a->most = fmax(a->most, value);
    if (value > 1 / LIMIT)
        a->least_positive = fmin(a->least_positive, value);
}

/* Labels need more than their own size, and at most about ten look well. */
static bool labels_fit(const Axis *a, char name, double room, double steps)
{
    return steps <= fmax(2, fmin(10, room / (name == 'x' ? a->width + 1.5 : 1.7)));
}

static char *linear_labels(Axis *a, char name, double room, double low, double high)
{
    double size = fmax(fabs(low), fabs(high)), step;
    double decade = pow(10, floor(log10((high - low) / 10)));
    char *format;
    decade = a->whole ? fmax(decade, 1) : decade;
    for (int i = 0;; i++) {
        step = decade * pow(10, floor(i / 3.0)) * (double[]){1, 2, 5}[i % 3];
        int digits = MAX(6, (int)log10(size / step) + 2);
        double last = step * ceil(size / step - SLACK);
        format = formatted("%%.%dg", digits);
        a->width = (low < 0) + MAX(text_width(formatted("%.*g", digits, last)),
                                   MAX(text_width(formatted("%.*g", digits, last - step)),
                                       low <= step ? text_width(formatted("%g", step)) : 0));
        if (labels_fit(a, name, room, (high - low) / step - SLACK))
            break;
    }
    bool rounded = !a->tight && !a->log;
    a->low = isnan(a->low) && rounded ? step * floor(low / step + SLACK) : low;
    a->high = isnan(a->high) && rounded ? step * ceil(high / step - SLACK) : high;
    if (!a->log)
        return formatted("%.15g; set format %c '%s'", step, name, format);
    Text list = {0};
    for (int i = 0; (ceil(low / step - SLACK) + i) * step <= high + SLACK * step; i++)
        text_add(&list, formatted("%s%.15g", i ? ", " : "", (ceil(low / step - SLACK) + i) * step));
    return formatted("(%s); set format %c '%s'", list.length ? list.data : "", name, format);
}

static char *log_labels(Axis *a, char name, double room, double low, double high)
{
    low = isnan(a->low) && !a->tight ? pow(10, floor(log10(low) + SLACK)) : low;
    high = isnan(a->high) && !a->tight ? pow(10, ceil(log10(high) - SLACK)) : high;
    double first = ceil(log10(low) - SLACK), last = floor(log10(high) + SLACK);
    if (last <= first)
        return linear_labels(a, name, room, low, high);
    a->low = low;
    a->high = high;
    bool plain = first >= -3 && last <= 4;
    a->width = plain ? (int)fmax(2 - first, last + 1) : 4 + (first <= -10) + (first <= -100);
    int decades = 1;
    while (!labels_fit(a, name, room, (last - first) / decades))
        decades++;
    return formatted("1e%d; set format %c '%s'", decades, name, plain ? "%g" : "1e%T");
}

void axis_settle(Axis *a, char name, double room, Text *out)
{
    if (a->log && !(a->low > 0))
        a->low = NAN;
    if (a->log && isinf(a->least_positive) && isnan(a->low))
        a->log = false;
    double low = !isnan(a->low) ? a->low : a->log ? a->least_positive : a->least;
    double high = !isnan(a->high) ? a->high : a->most;
    low = isfinite(low) ? low : 0;
    if (!(high - low > 1e-12 * fabs(low) + 1 / LIMIT)) { /* nothing, or a single value */
        if (isnan(a->high))
            high = a->log ? 2 * low : low + (fabs(low) > 1 / LIMIT ? fabs(low) : 1);
        else
            low = a->log ? high / 10 : high - fmax(1, fabs(high));
    }
    const char *labels =
        a->named ? "scale 0 ()" : (a->log ? log_labels : linear_labels)(a, name, room, low, high);
    text_add(out, formatted("%clow = %.15g; %chigh = %.15g; set %crange [%clow:%chigh]\n", name,
                            a->low, name, a->high, name, name, name));
    if (a->log)
        text_add(out, formatted("set logscale %c\n", name));
    text_add(out, formatted("set %ctics %s\n", name, labels));
}
