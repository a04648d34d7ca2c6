#include "solve/transient.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/vector.h"
#include "solve/limit.h"
#include "solve/propagator.h"
#include "solve/stiff/resolvent.h"

enum { CYCLES_PER_DOUBLING = 200 };

const double *job_limit(Job *job, const double *from)
{
    const Chain *chain = job->chain;
    if (job->sought)
        return job->limit;
    job->sought = true;
    job->limit = vector_new(chain->op);
    vector_copy(job->limit, from, chain->n);
    if (!limit_law(chain, job->tolerance / 2, job->limit)) {
        vector_free(chain->op, job->limit);
        job->limit = NULL;
    }
    return job->limit;
}

void job_coast(const Job *job, size_t first, double now, const double *level, const double *area)
{
    size_t size = job->view->size;
    for (size_t i = first; i < job->count; i++) {
        double *out = job->out + i * size;
        vector_copy(out, level, size);
        if (job->measure != AT_INSTANT) {
            vector_scale(out, 1 - now / job->times[i], size);
            vector_add(out, 1 / job->times[i], area, size);
        }
    }
}

/* With every probability relatively accurate. */
static bool propagate(Job *job)
{
    const Chain *chain = job->chain;
    Propagator p = {*chain, 1e-17, job->measure != AT_INSTANT, fmin(job->tolerance, 1e-10)};
    if (chain->op->n > SMALL_CHAIN && !isfinite(ladder_cost(chain, job->times[job->count - 1])))
        return false;
    double *v = vector_new(chain->op), *area = p.integrals ? vector_new(chain->op) : NULL, now = 0;
    vector_copy(v, job->start, chain->n);
    for (size_t i = 0; i < job->count; now = job->times[i++]) {
        propagator_advance(&p, FORWARD, job->times[i] - now, v, area);
        vector_scale(v, 1 / vector_sum(v, chain->n), chain->n);
        const double *law = area && vector_sum(area, chain->n) > 1e-300 ? area : v;
        double *out = job->out + i * job->view->size;
        view_project(job->view, law, out);
        vector_scale(out, 1 / vector_sum(law, chain->n), job->view->size);
        report_progress("times", (double)i, (double)job->count);
    }
    report_note("%zu states by the series%s", chain->n, p.ladder ? " and squaring" : "");
    propagator_free(&p);
    vector_free(chain->op, v);
    vector_free(chain->op, area);
    return true;
}

/* Uniformisation goes first, as it often stops early, but only for as long as is small beside the
 * cost of the next method. */
static bool solve_finite(Job *job)
{
    const Chain *chain = job->chain;
    if (chain->op->n <= SMALL_CHAIN)
        return propagate(job);
    double last = job->times[job->count - 1], span = chain->rate * last;
    double doublings = fmin(fmax(log2(span / 1000), 1), 20), product = operator_cost(chain->op);
    double dense = ladder_cost(chain, last);
    double implicit = doublings * CYCLES_PER_DOUBLING * resolvent_cycle_cost(chain);
    double affordable = fmin(dense, implicit) / product;
    double trial = span < affordable ? INFINITY : affordable / 8;
    return uniformise(job, trial) || (dense < implicit && propagate(job)) || step_implicitly(job) ||
           (isfinite(trial) && uniformise(job, INFINITY)) || propagate(job);
}

static bool solve_infinite(Job *job, double *out)
{
    if (job->measure != IN_TOTAL) {
        if (job_limit(job, job->start))
            view_project(job->view, job->limit, out);
        return job->limit != NULL;
    }
    const Operator *op = job->chain->op;
    double *dwell = vector_new(op), *recurrent = vector_new(op),
           *endless = NEW(double, job->view->size);
    bool done = limit_dwell(job->chain, job->tolerance, job->start, dwell, recurrent);
    if (done && !isfinite(vector_sum(dwell, job->chain->n)))
        fail("an expected time is finite, but beyond the range of a double (1e308)");
    view_project(job->view, dwell, out);
    view_project(job->view, recurrent, endless);
    for (size_t i = 0; i < job->view->size; i++)
        out[i] = endless[i] > 0 ? INFINITY : out[i];
    vector_free(op, dwell);
    vector_free(op, recurrent);
    free(endless);
    return done;
}

void transient_solve(Job *job)
{
    size_t size = job->view->size;
    bool infinite = job->count && isinf(job->times[job->count - 1]);
    job->count -= infinite;
    if ((job->count && !solve_finite(job)) ||
        (infinite && !solve_infinite(job, job->out + job->count * size)))
        fail(
            "cannot bring the error within %g on these %zu states: rounding grows with the fastest "
            "rate (%.3g) until the chain has mixed; try a larger --tolerance, or ctbn-sample",
            job->tolerance, job->chain->op->n, job->chain->rate / 1.02);
    for (size_t i = 0; i < job->count * size; i++)
        job->out[i] =
            fmin(fmax(job->out[i], 0), 1) * (job->measure == IN_TOTAL ? job->times[i / size] : 1);
    job->count += infinite;
    vector_free(job->chain->op, job->limit);
}
