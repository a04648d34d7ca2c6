#include "solve/propagator.h"

#include <math.h>

#include "solve/series.h"

static double series_cost(const Propagator *p, double span)
{
    return series_products(span) * operator_cost(p->chain.op);
}

bool propagator_climbs(Propagator *p, double time)
{
    double span = p->chain.rate * time, n = (double)p->chain.n;
    double build = ladder_cost(&p->chain, time);
    double saving = series_cost(p, span) - series_cost(p, 0.5) - 0.1 * n * n * log2(span + 1);
    bool too_much_rounding = span * CHAIN_ROUNDING > p->tolerance / 16;
    return isfinite(build) && saving > 0 &&
           (p->ladder || p->spent + saving > build || too_much_rounding);
}

void propagator_advance(Propagator *p, Direction direction, double time, double *v,
                        double *integral)
{
    if (!propagator_climbs(p, time)) {
        p->spent += series_cost(p, p->chain.rate * time);
        series_advance(&p->chain, direction, time, p->accuracy, v, integral);
        return;
    }
    if (!p->ladder)
        p->ladder = ladder_new(&p->chain, p->integrals);
    ladder_advance(p->ladder, direction, time, v, integral);
}

void propagator_free(Propagator *p)
{
    ladder_free(p->ladder);
    p->ladder = NULL;
}
