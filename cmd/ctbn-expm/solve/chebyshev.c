/* The Chebyshev series of the exponential (Tal-Ezer and Kosloff, 1984), in the uniformised matrix:
 *
 *     v exp(s (P - I)) = a_0 w_0 + 2 (a_1 w_1 + a_2 w_2 + ...),  a_k = e^-s I_k(s),  w_k = v
 * T_k(P).
 *
 * It needs about 7 sqrt(s) products, where uniformisation needs over s. But the w_k grow where the
 * chain drifts, so the error is bounded afterwards, from their norms. The sum up to m solves the
 * forward equation with the residual a_(m+1) w_m - a_m w_(m+1), and what rounding adds to each
 * w_(k+1) enters it with the weight a_k. No error grows under a Markov chain, so the integrals of
 * those terms bound it. Time is cut into steps that keep the bound within the tolerance. */
#include "solve/chebyshev.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/memory.h"
#include "matrix/vector.h"

/* In spans, which are times multiplied by the chain's rate. */
#define FIRST_SPAN 1500.0
#define LONGEST_SPAN 1e6
#define PROBE_SHARE                                                                                \
    0.04 /* of the whole, for a first step that shows whether values are too small */
#define LEAST_PROBED 150.0 /* for which that is tried, although it is too short to pay */
#define GROWTH 4.0         /* from one step to the next, at most */
#define HORIZON 8.0        /* times the span so far: the chain may well have settled by then */
#define SHARE 0.3          /* of the tolerance; scaling the law to a sum of 1 may double that */
#define CUT_SHARE 0.2      /* of a step's error, for the terms that are left out */
#define RELATIVE_CUT 1e-14 /* the same in all, where small values may need it */
#define WORTH 0.75         /* of the products of uniformisation, which a step may take */
/* Short steps that are not worth it may still lose so many products, and this share of all: a law
 * that starts in one state must spread before the terms stop growing. */
#define STAKE 150.0
#define STAKE_SHARE 0.03
#define CAUTION 2.0   /* on the products that are foreseen, against those of a rival */
#define SETTLED 1e-9  /* change in a step */
enum { VECTORS = 7 }; /* with the start, the exit rates, and about one for the bands */
enum { WORTH_A_LIMIT = 400 /* products */, KEPT_VECTORS = 4 /* of memory, for projections */ };

/* The a_k of one span, and their integrals up to it. */
typedef struct {
    int count;
    double *value, *integral;
} Bessels;

/* By Miller's backward recurrence, from where they are under 1e-36. */
static Bessels bessels_new(double span)
{
    int count = (int)(13 * sqrt(span)) + 30;
    Bessels b = {.count = count,
                 .value = NEW(double, (size_t)count),
                 .integral = NEW(double, (size_t)count)};
    double ratio = 0, sum = 0.5, tail = 0, integral = 0, inverse = 2 / span;
    for (int k = count - 1; k > 0; k--)
        b.value[k] = ratio = 1 / (k * inverse + ratio);
    b.value[0] = 1;
    for (int k = 1; k < count; k++)
        sum += b.value[k] *= b.value[k - 1];
    for (int k = count; k-- > 0;) {
        b.integral[k] = integral += 2 * tail;
        tail += b.value[k] *= 0.5 / sum;
    }
    return b;
}

static void bessels_free(Bessels *b)
{
    free(b->value);
    free(b->integral);
}

static double coefficient(const double *a, int k)
{
    return k ? 2 * a[k] : *a;
}

typedef struct {
    Job *job;
    Progress done;
    const double *law, *before; /* now, and at the start of the last step */
    double *term[2], *sum;
    int count;      /* of the terms in the last try */
    double *norm;   /* of each */
    double *levels; /* their projections, if kept */
    double products;
    bool keeps_levels; /* or else each of the job's times ends a step */
} Run;

/* What the rounding of term k adds to the error, with that of adding it to the sum. */
static double rounding_of(const Bessels *b, const double *norm, int k)
{
    double formed = 2 * norm[k - 1] + (k > 1 ? norm[k - 2] : 0);
    return CHAIN_ROUNDING * (formed * b->integral[k - 1] + 8 * norm[k] * b->value[k]);
}

/* The error of a sum that leaves out term k and all later ones. */
static double cut_of(const Bessels *b, const double *norm, int k)
{
    return b->integral[k - 1] * norm[k] + b->integral[k] * norm[k - 1];
}

static double span_left(const Run *run)
{
    const Job *job = run->job;
    return job->chain->rate * (job->times[job->count - 1] - run->done.now);
}

typedef struct {
    double all, cut;
} Allowance;

static Allowance allowance_for(const Run *run, double span)
{
    const Job *job = run->job;
    double share = span / fmin(span_left(run), HORIZON * (job->chain->rate * run->done.now + span));
    double all = (SHARE * job->tolerance - run->done.error) * fmin(share, 1);
    return (Allowance){
        .all = all,
        .cut = fmin(CUT_SHARE * all, job->relative > 0 ? RELATIVE_CUT * share : INFINITY)};
}

/* The products that a step would take, or infinity. The norms are taken to be those of the last
 * try, and to go on growing as they did in its last third. */
static double foresee(const Run *run, double span)
{
    Bessels b = bessels_new(span);
    Allowance allowed = allowance_for(run, span);
    double *norm = NEW(double, (size_t)b.count), growth = 1, error = 0, products = INFINITY;
    int last = run->count - 1, earlier = 2 * last / 3;
    if (last > 0)
        growth = fmax(pow(run->norm[last] / run->norm[earlier], 1.0 / (last - earlier)), 1);
    norm[0] = 1;
    for (int k = 1; k < b.count && isinf(products) && error < 0.7 * allowed.all; k++) {
        norm[k] = k <= last ? run->norm[k] : norm[k - 1] * growth;
        error += rounding_of(&b, norm, k);
        products = cut_of(&b, norm, k) <= allowed.cut ? (double)k : INFINITY;
    }
    free(norm);
    bessels_free(&b);
    return products;
}

static void keep_level(Run *run, int k, const double *term)
{
    size_t size = run->job->projection->size;
    run->levels = alloc_resize(run->levels, ((size_t)k + 1) * size, sizeof *run->levels);
    projection_apply(run->job->projection, term, run->levels + (size_t)k * size);
}

/* Forms the sum, and returns its error; or infinity, as soon as that is sure to be too much. The
 * terms are added two at a time, which saves passes over memory, so the one that only shows the
 * error may be in the sum too: the bound allows for that. */
static double try_step(Run *run, double span, bool projects)
{
    const Chain *chain = run->job->chain;
    Bessels b = bessels_new(span);
    Allowance allowed = allowance_for(run, span);
    run->norm = alloc_resize(run->norm, (size_t)b.count, sizeof *run->norm);
    vector_copy(run->term[0], run->law, chain->n);
    vector_clear(run->sum, chain->n);
    run->norm[0] = vector_distance(run->term[0], NULL, chain->n);
    double rounding = 0, cut = INFINITY;
    int k = 0;
    while (cut > allowed.cut && rounding < allowed.all && k + 1 < b.count) {
        if (projects)
            keep_level(run, k, run->term[k % 2]);
        k++;
        ChainStep step = {.factor = k > 1 ? 2 : 1,
                          .subtracts = k > 1,
                          .sum = k % 2 ? run->sum : NULL,
                          .of_x = coefficient(b.value, k - 1),
                          .of_y = coefficient(b.value, k)};
        run->norm[k] = chain_recur(chain, step, run->term[1 - k % 2], run->term[k % 2]);
        rounding += rounding_of(&b, run->norm, k);
        cut = cut_of(&b, run->norm, k) + 2 * b.value[k] * run->norm[k];
        report_progress("time units", run->done.now, run->job->times[run->job->count - 1]);
    }
    run->count = k + 1;
    run->products += k;
    bessels_free(&b);
    return rounding + cut <= allowed.all ? rounding + cut : INFINITY;
}

/* From the levels: the projection some time into the step, or its integral from time 0. */
static void combine(const Run *run, double time, bool integral, double *out)
{
    const Job *job = run->job;
    size_t size = job->projection->size;
    Bessels b = bessels_new(job->chain->rate * time);
    if (!integral)
        vector_clear(out, size);
    else if (out != run->done.area)
        vector_copy(out, run->done.area, size);
    for (int k = 0; k < MIN(b.count, run->count - 1); k++)
        vector_add(
            out, integral ? coefficient(b.integral, k) / job->chain->rate : coefficient(b.value, k),
            run->levels + (size_t)k * size, size);
    bessels_free(&b);
}

/* Answers the times up to the end of a step, and moves there. */
static void finish_step(Run *run, double end)
{
    const Job *job = run->job;
    Progress *done = &run->done;
    size_t size = job->projection->size;
    bool averages = job->measure != AT_INSTANT;
    SWAP(done->law, run->sum);
    run->before = run->law;
    run->law = done->law;
    for (; done->answered < job->count && job->times[done->answered] <= end; done->answered++) {
        double time = job->times[done->answered], *out = job->out + done->answered * size;
        if (time == end && !(averages && time > 0))
            projection_apply(job->projection, done->law, out);
        else
            combine(run, time - done->now, averages, out);
        if (averages && time > 0)
            vector_scale(out, 1 / time, size);
    }
    if (averages)
        combine(run, end - done->now, true, done->area);
    done->now = end;
}

/* Whether a step is worth its products. It is `limited` if a longer one would pass its bound. */
static bool is_worth(const Run *run, double span, double products, bool limited, double rival)
{
    double all = span_left(run), reach = limited ? span : fmin(all, LONGEST_SPAN);
    double loss = run->products - WORTH * run->job->chain->rate * run->done.now;
    if (products < WORTH * span * (1 + 6 * sqrt(span) / all))
        return loss < STAKE && CAUTION * products * sqrt(reach / span) * all / reach < rival;
    if (run->job->relative > 0 && run->products == 0 && all > LEAST_PROBED)
        return true;
    return run->products < 4 * STAKE && loss + products - span < fmin(STAKE_SHARE * all, STAKE);
}

/* Where the next step ends, given the longest span that may be tried; or now, if no step is worth
 * its products. What is left is cut into equal steps. */
static double choose_end(const Run *run, double longest, double rival)
{
    const Job *job = run->job;
    double rate = job->chain->rate, now = run->done.now;
    double goal = job->times[run->keeps_levels ? job->count - 1 : run->done.answered];
    double left = rate * (goal - now), span = fmin(longest, left), products;
    while (isinf(products = foresee(run, span)) && span > 1)
        span *= 0.8;
    if (!is_worth(run, span, products, span < longest, rival))
        return now;
    double steps = ceil(left / span);
    return steps > 1 ? now + (goal - now) / steps : goal;
}

static double least_positive(const double *cells, size_t size)
{
    double least = INFINITY;
    for (size_t i = 0; i < size; i++)
        least = cells[i] > 0 ? fmin(least, cells[i]) : least;
    return least;
}

/* Whether the least value will be large enough for its relative bound, for the later times at
 * least, if it goes on growing as the same power of the time. It is told from the last step, or
 * from the second half of the first. */
static bool is_promising(const Run *run, double before)
{
    const Job *job = run->job;
    if (job->relative == 0 || run->done.answered == job->count)
        return true;
    size_t size = job->projection->size;
    double *level = NEW(double, size), now = run->done.now,
           next = fmax(job->times[run->done.answered], job->times[job->count - 1] / 2);
    if (before > 0) {
        projection_apply(job->projection, run->before, level);
    } else {
        before = now / 2;
        combine(run, before, false, level);
    }
    double earlier = least_positive(level, size);
    projection_apply(job->projection, run->done.law, level);
    double least = least_positive(level, size), power = log(least / earlier) / log(now / before);
    free(level);
    return power < 0 || job->relative * least * pow(next / now, power) >=
                            run->done.error + CHAIN_ROUNDING * job->chain->rate * (next - now);
}

/* A law that is at rest, or only leaks, is left to a method that can see so and end early. */
static bool looks_settled(const Run *run, double span, double *pace)
{
    double change = vector_distance(run->law, run->before, run->job->chain->n), before = *pace;
    *pace = change / span;
    bool leaks = change < 0.1 && fabs(*pace - before) < 0.05 * before;
    return (change < SETTLED || leaks) &&
           run->count * sqrt(span_left(run) / span) > run->products + WORTH_A_LIMIT;
}

static void take_steps(Run *run, double rival)
{
    const Job *job = run->job;
    Progress *done = &run->done;
    double longest = fmin(FIRST_SPAN, job->relative > 0 ? PROBE_SHARE * span_left(run) : INFINITY),
           pace = 0;
    while (done->answered < job->count) {
        double end = choose_end(run, longest, rival), span = job->chain->rate * (end - done->now);
        if (!(span > 0))
            return;
        double before = done->now;
        bool probes = job->relative > 0 && before == 0;
        double error = try_step(
            run, span, job->measure != AT_INSTANT || job->times[done->answered] < end || probes);
        longest = isinf(error) ? 0.7 * span
                               : fmin(fmax(GROWTH * span, probes ? FIRST_SPAN : 0), LONGEST_SPAN);
        if (isinf(error))
            continue;
        done->error += error;
        finish_step(run, end);
        if (!is_promising(run, before)) {
            done->now = 0;
            return;
        }
        if (looks_settled(run, span, &pace))
            return;
    }
}

Progress chebyshev_advance(Job *job, double rival)
{
    const Chain *chain = job->chain;
    size_t size = job->projection->size;
    double terms = 8 * sqrt(fmin(chain->rate * job->times[job->count - 1], LONGEST_SPAN)) + 20;
    Run run = {.job = job,
               .law = job->start,
               .keeps_levels = terms * (double)size <= KEPT_VECTORS * (double)chain->n + 1e6};
    bool needs_levels = job->measure != AT_INSTANT || job->relative > 0;
    double doubles = VECTORS * (double)chain->n + (run.keeps_levels ? terms * (double)size : 0);
    if ((needs_levels && !run.keeps_levels) || !memory_fits(8 * doubles))
        return run.done;
    run.done = (Progress){.law = vector_new(chain->op), .area = NEW(double, size)};
    for (; run.done.answered < job->count && job->times[run.done.answered] == 0;
         run.done.answered++)
        projection_apply(job->projection, job->start, job->out + run.done.answered * size);
    run.term[0] = vector_new(chain->op);
    run.term[1] = vector_new(chain->op);
    run.sum = vector_new(chain->op);
    take_steps(&run, rival);
    if (run.products > 0)
        report_note("%zu states by Chebyshev series: %.0f products, up to time %g within %.2g",
                    chain->n, run.products, run.done.now, run.done.error);
    vector_free(chain->op, run.term[0]);
    vector_free(chain->op, run.term[1]);
    vector_free(chain->op, run.sum);
    free(run.norm);
    free(run.levels);
    return run.done;
}
