/* Uniformisation (Jensen, 1953; the windows are as in Fox and Glynn, 1988): p(t) is the mean of v_k
 * = p(0) P^k over a Poisson number k of steps. One run of steps serves all times, as each only
 * weighs the projections of the v_k near its own mean. */
#include "solve/uniformise.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/vector.h"

enum { CHECK_EVERY = 16 }; /* products: a check costs about as much as one */

/* The Poisson weights of one time, built up from the left and divided by their sum at the end. */
typedef struct {
    double weight, total;
} Window;

typedef struct {
    Job *job;
    double spread;      /* in standard deviations, for a tail mass well under the tolerance */
    size_t first, next; /* the times whose windows are open */
    Window *windows;
    double *level,
        *before; /* the projection of v_k, and for averages the sum of the earlier ones */
} Run;

static double span_of(const Run *run, size_t time)
{
    return run->job->chain->rate * run->job->times[time];
}

/* Chernoff's bound on the left, Bernstein's on the right. */
static double left_edge(const Run *run, size_t time)
{
    double span = span_of(run, time);
    return isinf(span) ? span : span - run->spread * sqrt(span);
}

static double right_edge(const Run *run, size_t time)
{
    double span = span_of(run, time), slack = run->spread * run->spread / 6;
    return span == 0 ? 0
                     : span + slack + sqrt(slack * slack + run->spread * run->spread * span) + 1;
}

static void weigh(Run *run, double k)
{
    const Job *job = run->job;
    size_t size = job->projection->size;
    for (size_t i = run->first; i < run->next; i++) {
        Window *w = &run->windows[i];
        double *out = job->out + i * size;
        /* An average over [0,t] is E[v_0 + ... + v_k over k + 1], under the same weights. */
        if (job->measure != AT_INSTANT)
            vector_add(out, w->weight / (k + 1), run->before, size);
        else
            vector_add(out, w->weight, run->level, size);
        w->total += w->weight;
        w->weight *= span_of(run, i) / (k + 1);
    }
    for (; run->first < run->next && right_edge(run, run->first) <= k; run->first++)
        vector_scale(job->out + run->first * size, 1 / run->windows[run->first].total, size);
}

static void open_windows(Run *run, double k)
{
    const Job *job = run->job;
    for (; run->next < job->count && left_edge(run, run->next) <= k; run->next++) {
        run->windows[run->next] = (Window){1, 0};
        vector_clear(job->out + run->next * job->projection->size, job->projection->size);
    }
}

/* Takes step k into account; with no vector, the projection is as it was. */
static void record(Run *run, double k, const double *v)
{
    const Job *job = run->job;
    if (v) {
        open_windows(run, k);
        if (run->first < run->next || job->measure != AT_INSTANT)
            projection_apply(job->projection, v, run->level);
    }
    if (job->measure != AT_INSTANT)
        vector_add(run->before, 1, run->level, job->projection->size);
    weigh(run, k);
}

/* Whether v stays where it is, near enough, for the steps that are left. The change from one step
 * to the next never grows, so it bounds the rest; where rounding hides that, v must be at the
 * limit. */
static bool at_rest(Run *run, double k, const double *v, const double *previous,
                    double *last_change)
{
    Job *job = run->job;
    double change = vector_distance(v, previous, job->chain->n);
    double left = right_edge(run, job->count - 1) - k;
    if ((change + CHAIN_ROUNDING) * left <= job->tolerance / 2)
        return true;
    bool hidden = CHAIN_ROUNDING * left > job->tolerance / 4 || change >= *last_change;
    *last_change = change;
    bool worth_asking = hidden && left > 4 * k && change * k <= job->tolerance;
    if (!worth_asking || !job_limit(job, v))
        return false;
    return vector_distance(v, job->limit, job->chain->n) <= job->tolerance / 4;
}

static void finish_at_rest(Run *run, long k, const double *v)
{
    const Job *job = run->job;
    projection_apply(job->projection, v, run->level);
    double *area = NEW(double, job->projection->size);
    vector_add(area, 1 / job->chain->rate, run->before, job->projection->size);
    job_extend_constant(job, run->next, (double)k / job->chain->rate, run->level, area);
    free(area);
    for (; run->first < run->next; k++)
        record(run, (double)k, NULL);
    run->first = job->count;
}

bool uniformise(Job *job, double max_products)
{
    const Chain *chain = job->chain;
    size_t size = job->projection->size;
    Run run = {job, sqrt(2 * log(100 / job->tolerance)), .windows = NEW(Window, job->count),
               .level = NEW(double, size), .before = NEW(double, size)};
    double *v = vector_new(chain->op), *next = vector_new(chain->op), change = INFINITY;
    double needed = right_edge(&run, job->count - 1);
    max_products = fmin(max_products, job->tolerance / 4 / CHAIN_ROUNDING);
    vector_copy(v, job->start, chain->n);
    long k = 0;
    record(&run, 0, v);
    while (run.first < job->count && (double)k < max_products) {
        chain_step(chain, FORWARD, 1, v, next, NULL);
        SWAP(v, next);
        if (++k % CHECK_EVERY == 0 && at_rest(&run, (double)k, v, next, &change))
            finish_at_rest(&run, k, v);
        else
            record(&run, (double)k, v);
        report_progress("products", (double)k, needed < max_products ? needed : 0);
    }
    report_note("%zu states by uniformisation: %ld products%s", chain->n, k,
                run.first < job->count ? ", too few" : "");
    vector_free(chain->op, v);
    vector_free(chain->op, next);
    free(run.windows);
    free(run.level);
    free(run.before);
    return run.first == job->count;
}
