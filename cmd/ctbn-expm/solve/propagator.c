#include "solve/propagator.h"

#include <math.h>

#include "solve/series.h"

static double series_cost(const Propagator *p, double span)
{
    return series_products(span) * operator_cost(p->chain.op);
}

bool propagator_squares(Propagator *p, double time)
{
    double span = p->chain.rate * time, n = (double)p->chain.n;
    double build = squaring_cost(&p->chain, time);
    double saving = series_cost(p, span) - series_cost(p, 0.5) - 0.1 * n * n * log2(span + 1);
    bool too_much_rounding = span * CHAIN_ROUNDING > p->tolerance / 16;
    if (!isfinite(build) || !(saving > 0))
        return false;
    bool paid_for = p->squaring || p->spent + saving > build;
    return paid_for || too_much_rounding;
}

void propagator_advance(Propagator *p, Direction direction, double time, double *v,
                        double *integral)
{
    if (!propagator_squares(p, time)) {
        p->spent += series_cost(p, p->chain.rate * time);
        series_advance(&p->chain, direction, time, p->accuracy, v, integral);
        return;
    }
    if (!p->squaring)
        p->squaring = squaring_new(&p->chain, p->integrals);
    squaring_advance(p->squaring, direction, time, v, integral);
}

void propagator_free(Propagator *p)
{
    squaring_free(p->squaring);
    p->squaring = NULL;
}
