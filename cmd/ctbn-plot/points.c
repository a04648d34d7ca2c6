#include "points.h"

#include <math.h>

#include "base/basics.h"

#define RARE 0.02   /* a probability that is nearly a flat line at 0 */
#define SURE 0.9    /* and one that mirrors a few rare ones */
#define HIDDEN 1e-3 /* a share of the highest curve */
#define DEPTH 1e-6  /* of a logarithmic axis, under the peak of the lowest curve */

static int compare_points(const void *left, const void *right)
{
    const Point *a = left, *b = right;
    return a->state != b->state         ? COMPARE(a->state, b->state)
           : a->series != b->series     ? COMPARE(a->series, b->series)
           : a->strand != b->strand     ? COMPARE(a->strand, b->strand)
           : a->x < b->x || a->x > b->x ? COMPARE(a->x, b->x)
                                        : COMPARE(a->number, b->number);
}

void points_sort(Points points)
{
    if (points.count)
        qsort(points.item, points.count, sizeof *points.item, compare_points);
}

static bool take_first(Points *rest, Points *first, bool by_series)
{
    size_t n = 0;
    while (n < rest->count && rest->item[n].state == rest->item->state &&
           (!by_series || rest->item[n].series == rest->item->series))
        n++;
    if (!n)
        return false;
    *first = (Points){.count = n, .item = rest->item};
    *rest = (Points){.count = rest->count - n, .item = rest->item + n};
    return true;
}

bool points_next_state(Points *rest, Points *first)
{
    return take_first(rest, first, false);
}

bool points_next_curve(Points *rest, Points *first)
{
    return take_first(rest, first, true);
}

static double bounded(double x)
{
    return isinf(x) ? copysign(1e305, x) : x;
}

void points_add_row(DataSeries *rows, double place, const Point *p)
{
    series_add(rows, (double[]){place, p->value, bounded(p->lower), bounded(p->upper)}, 4);
}

void points_take(Axis *axis, Points points)
{
    for (const Point *p = points.item; p < points.item + points.count; p++) {
        axis_take(axis, p->value);
        axis_take(axis, p->lower);
        axis_take(axis, p->upper);
    }
}

void points_scale(Axis *axis, Points points, bool probabilities)
{
    double top = 0, lowest_peak = INFINITY;
    bool extreme = true, one_state = points.item->state == points.item[points.count - 1].state;
    for (Points rest = points, curve; points_next_curve(&rest, &curve);) {
        Axis own = axis_empty(false);
        for (size_t i = 0; i < curve.count; i++)
            axis_take(&own, curve.item[i].value);
        extreme &= own.most < RARE || own.least > SURE;
        top = fmax(top, own.most);
        lowest_peak = own.most > 0 ? fmin(lowest_peak, own.most) : lowest_peak;
    }
    points_take(axis, points);
    if (probabilities) { /* two standard errors may pass the ends */
        axis->least = fmax(axis->least, 0);
        axis->most = fmin(axis->most, 1);
    }
    bool rare = probabilities && extreme && lowest_peak < RARE;
    if (!axis->log && axis->least >= 0 && (rare || (one_state && lowest_peak < HIDDEN * top))) {
        axis->log = true;
        axis->least_positive = fmax(axis->least_positive, DEPTH * lowest_peak);
    }
    if (!probabilities || axis->least < 1 - RARE)
        axis_take(axis, 0);
    if (probabilities && axis->most > 0.5)
        axis_take(axis, 1);
}
