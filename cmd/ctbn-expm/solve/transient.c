#include "solve/transient.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/vector.h"
#include "solve/limit.h"
#include "solve/propagator.h"
#include "solve/series.h"
#include "solve/stiff/laguerre.h"
#include "solve/uniformise.h"

/* Uniformisation is tried on a stiff chain for this share of the cost of the next method. */
#define TRIAL_SHARE 0.125

/* With every probability relatively accurate. */
static bool propagate(Job *job)
{
    const Chain *chain = job->chain;
    Propagator p = {*chain, SERIES_EXACT, job->measure != AT_INSTANT, fmin(job->tolerance, 1e-10)};
    if (chain->op->n > SMALL_CHAIN && !isfinite(squaring_cost(chain, job->times[job->count - 1])))
        return false;
    double *v = vector_new(chain->op), *area = p.integrals ? vector_new(chain->op) : NULL, now = 0;
    vector_copy(v, job->start, chain->n);
    for (size_t i = 0; i < job->count; now = job->times[i++]) {
        propagator_advance(&p, FORWARD, job->times[i] - now, v, area);
        vector_scale(v, 1 / vector_sum(v, chain->n), chain->n);
        const double *law = area && vector_sum(area, chain->n) > 1e-300 ? area : v;
        double *out = job->out + i * job->projection->size;
        projection_apply(job->projection, law, out);
        vector_scale(out, 1 / vector_sum(law, chain->n), job->projection->size);
        report_progress("times", (double)i, (double)job->count);
    }
    report_note("%zu states by the series%s", chain->n, p.squaring ? " and squaring" : "");
    propagator_free(&p);
    vector_free(chain->op, v);
    vector_free(chain->op, area);
    return true;
}

static bool solve_finite(Job *job)
{
    const Chain *chain = job->chain;
    /* A small chain can afford to have every probability right to its last digits. */
    if (chain->op->n <= SMALL_CHAIN)
        return propagate(job);

    double last = job->times[job->count - 1];
    double by_squaring = squaring_cost(chain, last), by_laguerre = laguerre_cost(chain, last);
    double affordable = fmin(by_squaring, by_laguerre) / operator_cost(chain->op); /* products */
    bool stiff = !(chain->rate * last < affordable);

    /* Uniformisation is the cheapest unless the chain is stiff; and then it often stops early. */
    if (uniformise(job, stiff ? TRIAL_SHARE * affordable : INFINITY))
        return true;
    /* The cost of squaring is cubic in the states, but hardly depends on the time. */
    if (by_squaring < by_laguerre && propagate(job))
        return true;
    /* Implicit steps grow with the time, but their solves may not converge. */
    if (laguerre_solve(job))
        return true;
    /* What is left is slow, and better than a refusal. */
    if (stiff && uniformise(job, INFINITY))
        return true;
    return propagate(job);
}

static bool solve_infinite(Job *job, double *out)
{
    if (job->measure != IN_TOTAL) {
        if (job_limit(job, job->start))
            projection_apply(job->projection, job->limit, out);
        return job->limit != NULL;
    }
    const Operator *op = job->chain->op;
    double *dwell = vector_new(op), *recurrent = vector_new(op),
           *endless = NEW(double, job->projection->size);
    bool done = limit_dwell(job->chain, job->tolerance, job->start, dwell, recurrent);
    if (done && !isfinite(vector_sum(dwell, job->chain->n)))
        fail("an expected time is finite, but beyond the range of a double (1e308)");
    projection_apply(job->projection, dwell, out);
    projection_apply(job->projection, recurrent, endless);
    for (size_t i = 0; i < job->projection->size; i++)
        out[i] = endless[i] > 0 ? INFINITY : out[i];
    vector_free(op, dwell);
    vector_free(op, recurrent);
    free(endless);
    return done;
}

void transient_solve(Job *job)
{
    size_t size = job->projection->size;
    bool infinite = job->count && isinf(job->times[job->count - 1]);
    job->count -= infinite;
    bool solved = !job->count || solve_finite(job);
    if (solved && infinite)
        solved = solve_infinite(job, job->out + job->count * size);
    if (!solved)
        fail(
            "cannot bring the error within %g on these %zu states: rounding grows with the fastest "
            "rate (%.3g) until the chain has mixed; try a larger --tolerance, or ctbn-sample",
            job->tolerance, job->chain->op->n, job->chain->rate / CHAIN_HEADROOM);
    for (size_t i = 0; i < job->count * size; i++)
        job->out[i] =
            fmin(fmax(job->out[i], 0), 1) * (job->measure == IN_TOTAL ? job->times[i / size] : 1);
    job->count += infinite;
    vector_free(job->chain->op, job->limit);
}
