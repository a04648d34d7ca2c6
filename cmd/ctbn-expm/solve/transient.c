#include "solve/transient.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "solve/limit.h"
#include "solve/propagator.h"
#include "solve/series.h"
#include "solve/stiff/laguerre.h"
#include "solve/uniformise.h"

/* Uniformisation is tried on a stiff chain for this share of the cost of the next method. */
#define TRIAL_SHARE 0.125
/* In nanoseconds: uniformisation as a last resort, and if it could only end early. */
#define LONGEST_RUN 1e12
#define LONGEST_HOPE 2e10
#define USUAL_LEAST 1e-3   /* a guess at the smallest value, which mostly saves a second run */
#define FINEST_STEPS 1e-13 /* the least tolerance that implicit steps are asked for */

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

/* Writes 0 for the smallest values, which are not known to be relatively right, as far as a fifth
 * of the tolerance goes. Takes a power of 2 at a time. */
static bool drop_noise(const Job *job)
{
    enum { POWERS = 1100 };
    size_t size = job->projection->size;
    double allowed = job->tolerance / 5, *sum = NEW(double, POWERS);
    for (double *row = job->out; job->relative == 0 && row < job->out + job->count * size;
         row += size) {
        int power = 0, deepest = 0;
        for (size_t i = 0; i < size; i++)
            if (row[i] > 0 && row[i] < allowed) {
                frexp(row[i], &power);
                sum[-power] += row[i];
                deepest = MAX(deepest, -power);
            }
        double dropped = 0, threshold = 0;
        for (; deepest > 0; sum[deepest--] = 0) {
            dropped += sum[deepest];
            threshold = sum[deepest] > 0 && dropped <= allowed ? ldexp(1, -deepest) : threshold;
        }
        for (size_t i = 0; threshold > 0 && i < size; i++)
            row[i] = row[i] < fmin(threshold, allowed) ? 0 : row[i];
    }
    free(sum);
    return true;
}

/* Implicit steps have only an absolute bound. For a relative one they run again, as finely as the
 * smallest value needs. */
static bool step_implicitly(Job *job, Rest *rest)
{
    size_t size = job->projection->size, count = job->count;
    size_t early = job->count = laguerre_early_times(job);
    bool begun = !early || uniformise(job, NULL, INFINITY);
    job->count = count;
    Job absolute = *job;
    absolute.relative = 0;
    if (job->relative > 0)
        absolute.tolerance = fmin(job->tolerance, USUAL_LEAST * job->relative);
    for (int run = 0; begun && run < 2; run++) {
        Rest own = {&absolute};
        bool solved = laguerre_solve(&absolute, job->relative > 0 ? &own : rest);
        rest_free(&own);
        if (!solved || job->relative == 0)
            return solved;
        double least = INFINITY;
        for (size_t i = early; i < job->count; i++)
            least = fmin(least, job_least(job, job->out + i * size));
        if (absolute.tolerance <= job->relative * least)
            return true;
        absolute.tolerance = 0.9 * job->relative * least;
        if (absolute.tolerance < FINEST_STEPS)
            break;
    }
    return false;
}

static bool solve_finite(Job *job, Rest *rest)
{
    const Chain *chain = job->chain;
    /* A small chain can afford to have every probability right to its last digits. */
    if (chain->op->n <= SMALL_CHAIN)
        return propagate(job);

    double last = job->times[job->count - 1], product = operator_cost(chain->op);
    double by_squaring = squaring_cost(chain, last), by_laguerre = laguerre_cost(chain, last);
    double by_products = chain->rate * last * product, affordable = fmin(by_squaring, by_laguerre);
    bool stiff = !(by_products < affordable);

    /* Uniformisation is the cheapest unless the chain is stiff; and then it often stops early. */
    if (uniformise(job, rest, stiff ? TRIAL_SHARE * affordable / product : INFINITY))
        return drop_noise(job);
    /* The cost of squaring is cubic in the states, but hardly depends on the time. */
    if (by_squaring < by_laguerre && propagate(job))
        return true;
    /* Implicit steps grow with the time, but their solves may not converge. */
    if (step_implicitly(job, rest))
        return drop_noise(job);
    /* What is left is slow, and better than a refusal. */
    double patience = by_products < fmin(by_squaring, LONGEST_RUN)
                          ? INFINITY
                          : fmin(LONGEST_HOPE, by_squaring / 4);
    if (stiff && uniformise(job, rest, patience / product))
        return drop_noise(job);
    return propagate(job);
}

_Noreturn static void refuse_finite(const Job *job)
{
    double fastest = job->chain->rate / CHAIN_HEADROOM;
    if (job->relative > 0)
        fail("cannot bring every value within a relative %g on these %zu states: the fastest rate "
             "(%.3g) takes too many steps before the chain has mixed; ask for earlier times, or "
             "merge the states that fast moves join",
             job->relative, job->chain->op->n, fastest);
    fail("cannot bring the error within %g on these %zu states: rounding grows with the fastest "
         "rate (%.3g) until the chain has mixed; try a larger --tolerance, or earlier times",
         job->tolerance, job->chain->op->n, fastest);
}

_Noreturn static void refuse_limit(const Job *job, double lacking)
{
    size_t n = job->chain->op->n;
    if (lacking > 0)
        fail(
            "cannot bring the error within %g at inf: these %zu states mix too slowly to be solved "
            "in less than about %.2g GB; %s",
            job->tolerance, n, lacking / 1e9, memory_advice(lacking));
    fail("cannot bring the error within %g at inf: these %zu states mix too slowly to be iterated, "
         "and are too many, or their rates too far apart, to be eliminated; %s",
         job->tolerance, n,
         job->tolerance < 1e-12 ? "try a larger --tolerance"
                                : "merge states, or clamp a slow variable");
}

static void solve_infinite(const Job *job, const Rest *rest, double *out)
{
    const Chain *chain = job->chain;
    size_t size = job->projection->size;
    if (job->measure != IN_TOTAL && rest->final) {
        vector_copy(out, rest->final, size);
        return;
    }
    Limit limit;
    int wanted = job->measure == IN_TOTAL ? LIMIT_DWELL : LIMIT_LAW;
    if (!limit_solve(chain, job->start, job->tolerance / 2, wanted, &limit))
        refuse_limit(job, limit.lacking);
    if (!isfinite(vector_sum(limit.dwell, chain->n)) && wanted == LIMIT_DWELL)
        fail("an expected time is finite, but beyond the range of a double (1e308)");
    projection_apply(job->projection, wanted == LIMIT_LAW ? limit.law : limit.dwell, out);
    if (wanted == LIMIT_DWELL) { /* the time in a closed class has no end */
        double *endless = NEW(double, size);
        for (size_t i = 0; i < chain->n; i++)
            limit.law[i] = limit.classes.of[i] >= CLASS_FIRST;
        projection_apply(job->projection, limit.law, endless);
        for (size_t i = 0; i < size; i++)
            out[i] = endless[i] > 0 ? INFINITY : out[i];
        free(endless);
    }
    limit_free(chain, &limit);
}

void transient_solve(Job *job)
{
    size_t size = job->projection->size;
    bool infinite = job->count && isinf(job->times[job->count - 1]);
    job->count -= infinite;
    Rest rest = {job};
    if (job->count && !solve_finite(job, &rest))
        refuse_finite(job);
    if (infinite)
        solve_infinite(job, &rest, job->out + job->count * size);
    for (size_t i = 0; job->projection->kind != PROJECT_MARGINALS && i < job->count; i++)
        vector_scale(job->out + i * size, 1 / vector_sum(job->out + i * size, size), size);
    for (size_t i = 0; i < job->count * size; i++)
        job->out[i] =
            fmin(fmax(job->out[i], 0), 1) * (job->measure == IN_TOTAL ? job->times[i / size] : 1);
    job->count += infinite;
    rest_free(&rest);
    free(job->possible);
    job->possible = NULL;
}
