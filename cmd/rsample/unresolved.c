/* What doubles cannot resolve is estimated by the power law through two heights beside it. */
#include "unresolved.h"

#include <float.h>

#include "base/report.h"

#define NEAR 16.0   /* the first height is taken this many widths away */
#define SPAN 4096.0 /* and the second this many times further */

/* A little stretch, not a point, so that the zero of an oscillation cannot pass for decay. */
static double height_near(const Cells *cells, double origin, double distance)
{
    double a = origin + distance, b = origin + distance * (1 - 0x1p-20);
    return cells->target->over(cells->target, fmin(a, b), fmax(a, b)).high;
}

/* With q = C d^-power at distance d from `origin`: the mass within `edge` of it for a pole, or
 * beyond that for a tail. The heights are taken at distances `first` and `second`. */
static double power_law_mass(const Cells *cells, double origin, double first, double second,
                             double edge)
{
    double height = height_near(cells, origin, first);
    if (height == -INFINITY)
        return height;
    double power = (height - height_near(cells, origin, second)) / log(second / first);
    double slack = fabs(second) > fabs(first) ? 1 - power : power - 1;
    if (!(slack > 1e-6))
        return INFINITY;
    return height + log(fabs(first)) - log(slack) - slack * fabs(log(fabs(first) / edge));
}

static double tail_mass(const Cells *cells, double edge)
{
    return power_law_mass(cells, 0, edge, edge / SPAN, fabs(edge));
}

/* Of a run of unbounded cells, judged from each side that lies in the support. */
static double pole_mass(const Cells *cells, double from, double to)
{
    double width = to - from, reach = NEAR * SPAN * width, mass = -INFINITY;
    bool right = from + reach <= cells->to, left = to - reach >= cells->from;
    if (right)
        mass = power_law_mass(cells, from, NEAR * width, reach, width);
    if (left)
        mass = log_add(mass, power_law_mass(cells, to, -NEAR * width, -reach, width));
    return left || right ? mass : INFINITY;
}

typedef struct {
    double total, worst, x;
    bool tail;
} Loss;

static void lose(Loss *loss, double mass, double x, bool tail)
{
    loss->total = log_add(loss->total, mass);
    if (mass > loss->worst)
        *loss = (Loss){loss->total, mass, x, tail};
}

static Loss find_losses(const Cells *cells)
{
    Loss loss = {-INFINITY, -INFINITY};
    const Cell *first = cells->cell, *last = first + cells->count - 1;
    double from = cells->from, to = cells->to, lowest = -DBL_MAX, highest = DBL_MAX;
    for (; isinf(from) && first < last && first->left_out && first->to < -1; first++)
        lowest = first->to / 4;
    for (; isinf(to) && last > first && last->left_out && last->from > 1; last--)
        highest = last->from / 4;
    if (isinf(from))
        lose(&loss, tail_mass(cells, lowest), from, true);
    if (isinf(to))
        lose(&loss, tail_mass(cells, highest), to, true);
    for (const Cell *c = first; c <= last; c++) {
        if (!c->left_out)
            continue;
        double start = c->from;
        while (c < last && c[1].left_out)
            c++;
        double x = start == from ? from : c->to == to ? to : start / 2 + c->to / 2;
        lose(&loss, pole_mass(cells, start, c->to), fabs(x) <= DBL_MIN ? 0 : x, false);
    }
    return loss;
}

void unresolved_check(Cells *cells, double log_mass)
{
    Loss loss = find_losses(cells);
    if (loss.total == -INFINITY)
        return;
    if (loss.total == INFINITY)
        fail("the density is not integrable %s x = %.15g: narrow the --support",
             loss.tail ? "towards" : "at", loss.x);
    double share = exp(loss.total - log_add(loss.total, log_mass));
    if (share >= MAX_LEFT_OUT && loss.tail)
        fail("about %.2g%% of the mass lies beyond the largest double, towards x = %g: narrow the "
             "--support, or sample log(x)",
             100 * share, loss.x);
    if (share >= MAX_LEFT_OUT)
        fail("about %.2g%% of the mass lies past the last double before the pole at x = %.15g: %s",
             100 * share, loss.x,
             loss.x == 0 ? "sample log(x) instead" : "move the pole to 0, where doubles are finer");
    report_note("left out: about %.2g of the mass, which doubles cannot resolve", share);
}
