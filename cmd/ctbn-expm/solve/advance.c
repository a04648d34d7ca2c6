#include "solve/advance.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "math/random.h"
#include "matrix/vector.h"
#include "solve/chebyshev.h"
#include "solve/propagate.h"
#include "solve/series.h"
#include "solve/squaring.h"
#include "solve/stiff/implicit.h"
#include "solve/uniformise.h"

/* Products are tried on a stiff chain for this share of the cost of the next method. */
#define TRIAL_SHARE 0.125
/* In nanoseconds: products as a last resort, and if they could only end early. */
#define LONGEST_RUN 1e12
#define LONGEST_HOPE 2e10
#define PROBE_AGES 4

static double last_time(const Job *job)
{
    return job->times[job->count - 1];
}

/* What earlier jobs have spent counts towards the matrices, as later ones will gain as much. */
static double price_of_squaring(const Job *job, double time)
{
    double n = (double)job->chain->n, build = squaring_cost(job->chain, time);
    double use = series_cost(job->chain, 0.5) + 0.1 * n * n * log2(job->chain->rate * time + 1);
    return use + fmax(build - job->powers->spent, 0);
}

static bool squaring_pays(const Job *job, double time)
{
    double span = job->chain->rate * time, price = price_of_squaring(job, time);
    bool too_much_rounding = span * CHAIN_ROUNDING > fmin(job->tolerance, 1e-10) / 16;
    return price < series_cost(job->chain, span) || (too_much_rounding && isfinite(price));
}

/* The methods whose cost is in proportion to the time, unless they end early. */
static bool by_products(Job *job, Rest *rest, double nanoseconds)
{
    double products = nanoseconds / operator_cost(job->chain->op);
    return job->weights ? propagate_by_series(job, products) : uniformise(job, rest, products);
}

/* The methods that never subtract, at any time. */
static bool exactly(Job *job)
{
    double time = last_time(job);
    if (job->chain->op->n > SMALL_CHAIN && !isfinite(squaring_cost(job->chain, time)))
        return false;
    if (!job->weights)
        propagate_law(job, squaring_pays);
    else if (squaring_pays(job, time))
        propagate_by_squaring(job);
    else
        return propagate_by_series(job, INFINITY);
    job->exact = true;
    return true;
}

static bool choose_method(Job *job, Rest *rest)
{
    const Chain *chain = job->chain;
    /* A small chain can afford to have every probability right to its last digits. */
    if (chain->op->n <= SMALL_CHAIN)
        return exactly(job);

    double time = last_time(job), products = chain->rate * time * operator_cost(chain->op);
    double squaring = price_of_squaring(job, time), implicit = implicit_cost(chain, time);
    double cheaper = fmin(squaring, implicit);
    bool stiff = !(products < cheaper);
    /* Products are the cheapest unless the chain is stiff; and then they often end early. */
    if (by_products(job, rest, stiff ? TRIAL_SHARE * cheaper : INFINITY))
        return true;
    /* The cost of squaring is cubic in the states, but hardly depends on the time. */
    if (squaring < implicit && exactly(job))
        return true;
    /* Implicit steps grow with the time, but their solves may not converge. */
    if (implicit_solve(job, rest))
        return true;
    /* What is left is slow, and better than a refusal. */
    double patience =
        products < fmin(squaring, LONGEST_RUN) ? INFINITY : fmin(LONGEST_HOPE, squaring / 4);
    if (stiff && by_products(job, rest, patience))
        return true;
    return exactly(job);
}

/* The times that are left are a job of their own, which starts from the law so far. */
static bool finish(Job *job, const Progress *done)
{
    size_t size = job->projection->size, count = job->count - done->answered;
    double *times = NEW(double, count), *out = job->out + done->answered * size;
    for (size_t i = 0; i < count; i++)
        times[i] = job->times[done->answered + i] - done->now;
    for (size_t i = 0; i < job->chain->n; i++) /* which only lessens its error */
        done->law[i] = MAX(done->law[i], 0);
    Job later = *job;
    later.start = done->law;
    later.times = times;
    later.count = count;
    later.out = out;
    later.tolerance -= 2 * done->error;
    later.relative /= 2;
    later.possible = NULL;
    Rest rest = {.job = &later};
    bool solved = choose_method(&later, &rest);
    for (size_t i = 0; job->measure != AT_INSTANT && i < count; i++, out += size) {
        vector_scale(out, times[i] / (done->now + times[i]), size);
        vector_add(out, 1 / (done->now + times[i]), done->area, size);
    }
    rest_free(&rest);
    free(later.possible);
    free(times);
    return solved;
}

/* Returns the number of the first times that are still to be answered: up to the last at which a
 * value is too small for the absolute error of these series. */
static size_t try_chebyshev(Job *job)
{
    const Chain *chain = job->chain;
    if (chain->op->n <= SMALL_CHAIN || job->is_small ||
        (job->relative > 0 && job->projection->kind == PROJECT_STATES))
        return job->count;
    double time = last_time(job);
    double rival = fmin(price_of_squaring(job, time), implicit_cost(chain, time));
    Progress done = chebyshev_advance(job, rival / operator_cost(chain->op));
    bool solved = done.now > 0 && (done.answered == job->count || finish(job, &done));
    vector_free(chain->op, done.law);
    free(done.area);
    size_t left = job->count, size = job->projection->size;
    while (solved && left &&
           (job->times[left - 1] == 0 ||
            job_allows(job, 2 * done.error, job->out + (left - 1) * size)))
        left--;
    return left;
}

static bool advance_law(Job *job, Rest *rest)
{
    size_t count = job->count;
    job->count = try_chebyshev(job);
    bool solved = !job->count || choose_method(job, rest);
    job->exact &= job->count == count;
    job->count = count;
    return solved;
}

/* Weights that have settled may hide a mode that is too slow to move them. So their decay is NaN
 * unless a random law on their states also settles, in a few times as long. */
static double probe(const Job *job)
{
    const Operator *op = job->chain->op;
    size_t n = op->n;
    char *held = NEW(char, n);
    double *law = vector_new(op), *next = vector_new(op), *uniform = NEW(double, n + RANDOM_BATCH);
    Random random;
    random_start(&random, 0, 0);
    random_fill_uniform(&random, uniform, (n / RANDOM_BATCH + 1) * RANDOM_BATCH);
    for (size_t i = 0; i < n; i++) {
        held[i] = (char)(job->out[i] > 0);
        law[i] = held[i] ? uniform[i] : 0;
    }
    Chain chain = chain_make(job->chain->op, memchr(held, 0, n) ? held : NULL);
    WeightJob weights = {.direction = FORWARD,
                         .accuracy = job->weights->accuracy,
                         .floor = job->weights->floor,
                         .may_fade = true,
                         .may_settle = true};
    double left = PROBE_AGES * job->weights->probed + 4 * SERIES_SPAN / chain.rate;
    Powers powers = {0};
    Job own = job_of_weights(&chain, &weights, &left, job->tolerance, &powers);
    for (bool going = true; going && left > 0; left -= weights.reached) {
        own.start = law;
        own.out = next;
        weights.age += weights.reached;
        weights.decay = NAN;
        going = choose_method(&own, NULL) && !weights.doubtful && isnan(weights.decay);
        SWAP(law, next);
        law[n] = 0;
        vector_scale(law, 1 / vector_sum(law, n), n);
    }
    double decay = weights.reached > 0 ? rest_decay(&chain, law, job->tolerance) : NAN;
    squaring_free(powers.squaring);
    vector_free(op, law);
    vector_free(op, next);
    free(uniform);
    free(held);
    return decay;
}

bool advance(Job *job, Rest *rest)
{
    WeightJob *w = job->weights;
    if (!w)
        return advance_law(job, rest);
    ASSERT(job->count == 1 && *job->times > 0 && !rest);
    w->decay = NAN;
    w->loss = 0;
    w->doubtful = false;
    if (!choose_method(job, NULL))
        return false;
    if (w->doubtful)
        w->decay = probe(job);
    w->age += w->reached;
    return true;
}
