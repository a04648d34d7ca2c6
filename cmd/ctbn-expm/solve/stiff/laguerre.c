/* Stiff chains, in steps that grow with the time reached. With R = (I - gQ)^-1 and the Laguerre
 * polynomials L_k,
 *
 *     p exp(Q s g) = sum over k of L_k(s) x_k,   where z_0 = p, x_k = z_k R, z_(k+1) = z_k - x_k.
 *
 * Cut after m terms, the sum starts z_m short of p and misses the forward equation by L_m'(s) z_m.
 * As exp(Qt) never lengthens a vector in the 1-norm, the error is at most |z_m| (1 + the variation
 * of L_m), plus each solve's residual times the integral of |L_k|. The z_k shrink fast when the
 * moves faster than 1 / g have already settled in p, which is why g follows the time.
 *
 * This is the inversion of the Laplace transform by Weeks (1966), applied to the resolvent. */
#include "solve/stiff/laguerre.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/vector.h"
#include "solve/series.h"
#include "solve/stiff/resolvent.h"

#define REACH 6.0         /* of a step, in units of g */
#define FIRST_SPAN 2000.0 /* rate * the time up to which uniformisation is cheaper */
#define MAX_CYCLES 2e5    /* of the multigrid, in all steps: past this the method has failed */
enum {
    MAX_TERMS = 80,           /* in one step; a shorter step is cheaper than more */
    GRID = 512,               /* points, on which the variation of each L_k is measured */
    CYCLES_PER_DOUBLING = 200 /* of the time, typically */
};

/* L_(k-1) and L_k at one point. */
typedef struct {
    double s, previous, value;
} Laguerre;

/* (k + 1) L_(k+1) = (2k + 1 - s) L_k - k L_(k-1) */
static void laguerre_next(Laguerre *l, int k)
{
    *l = (Laguerre){l->s, l->value, ((2 * k + 1 - l->s) * l->value - k * l->previous) / (k + 1)};
}

typedef struct {
    Job *job;
    Rest *rest;
    Resolvent *resolvent;
    double variation[MAX_TERMS + 1];
    double now;
    size_t first; /* of the times still to come */
    double *p, *sum, *z, *x;
    double *level, *area,
        *next_area; /* projections: of one term, and integrals up to now and the end */
} Stepper;

static void tabulate_variation(double *variation)
{
    Laguerre grid[GRID + 1];
    for (int i = 0; i <= GRID; i++) /* the zeros crowd towards 0 as squares do */
        grid[i] = (Laguerre){REACH * i * i / (GRID * GRID), 0, 1};
    for (int k = 0; k <= MAX_TERMS; k++) {
        variation[k] = 0;
        for (int i = 0; i < GRID; i++)
            variation[k] += 1.01 * fabs(grid[i + 1].value - grid[i].value);
        for (int i = 0; i <= GRID; i++)
            laguerre_next(&grid[i], k);
    }
}

/* Adds term k at the times within the step and, in the last of `at`, at its end. The integral of
 * L_k from 0 is L_k - L_(k+1). */
static void add_term(Stepper *s, int k, double unit, Laguerre *at, size_t inside)
{
    const Job *job = s->job;
    size_t size = job->projection->size;
    if (inside || job->measure != AT_INSTANT)
        projection_apply(job->projection, s->x, s->level);
    for (size_t i = 0; i <= inside; i++) {
        laguerre_next(&at[i], k);
        double integral = unit * (at[i].previous - at[i].value);
        if (i == inside)
            vector_add(s->next_area, integral, s->level, size);
        else
            vector_add(job->out + (s->first + i) * size,
                       job->measure == AT_INSTANT ? at[i].previous
                                                  : integral / job->times[s->first + i],
                       s->level, size);
    }
    vector_add(s->sum, at[inside].previous, s->x, job->chain->n);
}

static Laguerre *open_step(Stepper *s, double end, double unit, size_t *inside)
{
    const Job *job = s->job;
    size_t size = job->projection->size, count = 0;
    while (s->first + count < job->count && job->times[s->first + count] <= end)
        count++;
    Laguerre *at = NEW(Laguerre, count + 1);
    for (size_t i = 0; i < count; i++) {
        double time = job->times[s->first + i], *out = job->out + (s->first + i) * size;
        at[i] = (Laguerre){(time - s->now) / unit, 0, 1};
        vector_clear(out, size);
        if (job->measure != AT_INSTANT)
            vector_add(out, 1 / time, s->area, size);
    }
    at[count] = (Laguerre){(end - s->now) / unit, 0, 1};
    vector_copy(s->next_area, s->area, size);
    vector_copy(s->z, s->p, job->chain->n);
    vector_clear(s->sum, job->chain->n);
    *inside = count;
    return at;
}

/* Returns the number of terms, or 0 if the step failed and nothing has changed. */
static int try_step(Stepper *s, double end, double tolerance)
{
    size_t n = s->job->chain->n, inside;
    double unit = (end - s->now) / REACH, halfway = INFINITY;
    /* |L_k(s)| <= e^(s/2), so each integral is under 2 e^(REACH/2). */
    double solve_tolerance = tolerance / 2 / MAX_TERMS / (2 * exp(REACH / 2));
    resolvent_set_step(s->resolvent, unit);
    Laguerre *at = open_step(s, end, unit, &inside);
    int terms = 0;
    for (int k = 0; k < MAX_TERMS; k++) {
        /* x_k = z_k R */
        if (!resolvent_solve(s->resolvent, s->z, s->x, solve_tolerance))
            break;
        /* The sums gain L_k x_k, and z_(k+1) = z_k - x_k. */
        add_term(s, k, unit, at, inside);
        vector_add(s->z, -1, s->x, n);
        /* Stop once the bound on the rest of the series is within its half of the tolerance. */
        double excess =
            vector_distance(s->z, NULL, n) * (1 + s->variation[k + 1]) / (tolerance / 2);
        if (excess <= 1) {
            terms = k + 1;
            break;
        }
        /* Give up early if the pace of the second eighth, kept for six more, would not do. */
        if (k == MAX_TERMS / 8)
            halfway = excess;
        if (k == MAX_TERMS / 4 && excess * pow(excess / halfway, 6) > 1)
            break;
    }
    free(at);
    if (terms) {
        SWAP(s->p, s->sum);
        SWAP(s->area, s->next_area);
        s->now = end;
        s->first += inside;
    }
    return terms;
}

/* Steps cannot grow without end, so a time beyond their reach needs the chain to be at its limit.
 */
static bool finish_at_limit(Stepper *s)
{
    Job *job = s->job;
    if (!rest_reached(s->rest, s->now, s->p, s->area, s->level))
        return false;
    rest_extend(s->rest, s->first, s->now, s->level, s->area);
    s->first = job->count;
    return true;
}

/* The fewer terms a step took, the longer the next may be. */
static double growth(int terms)
{
    if (!terms)
        return 0.4;
    return terms < 8 ? 8 : terms < 20 ? 3 : terms < 45 ? 2 : 1.2;
}

double laguerre_cost(const Chain *chain, double time)
{
    double doublings = fmin(fmax(log2(chain->rate * time / (FIRST_SPAN / 2)), 1), 20);
    return doublings * CYCLES_PER_DOUBLING * resolvent_cycle_cost(chain);
}

static void take_steps(Stepper *s)
{
    const Job *job = s->job;
    double rate = job->chain->rate, last = job->times[job->count - 1], length = s->now;
    double reach = fmin(last, RESOLVENT_MAX_SPAN / rate), log_range = log(reach / s->now);
    int steps = 0;
    while (s->first < job->count && s->now < reach) {
        bool too_short = !(length * rate > FIRST_SPAN / 8);
        if (too_short || resolvent_cycles(s->resolvent) >= MAX_CYCLES)
            break;
        double end = s->now + 1.2 * length < reach ? s->now + length : reach;
        /* Each step has the share of the tolerance that it has of the logarithm of time. */
        int terms = try_step(s, end, job->tolerance / 2 * log(end / s->now) / log_range);
        length *= growth(terms);
        steps += terms > 0;
        report_progress("implicit steps", steps, 0);
        bool standing_still = terms && terms < 3;
        if (standing_still && last > reach && finish_at_limit(s))
            break;
    }
    report_note("%zu states by %d implicit steps to time %.3g: %.0f multigrid cycles",
                job->chain->n, steps, s->now, resolvent_cycles(s->resolvent));
    if (s->first < job->count && s->now * rate > 1e6)
        finish_at_limit(s);
}

size_t laguerre_early_times(const Job *job)
{
    return count_below(job->times, job->count, sizeof(double),
                       nextafter(FIRST_SPAN / job->chain->rate, INFINITY));
}

bool laguerre_solve(Job *job, Rest *rest)
{
    const Chain *chain = job->chain;
    size_t n = chain->n, size = job->projection->size;
    Stepper s = {job, .now = FIRST_SPAN / chain->rate};
    s.resolvent = resolvent_new(chain);
    if (!s.resolvent)
        return false;
    double *room = NEW(double, 4 * (n + 1) + 3 * size), *projections = room + 4 * (n + 1);
    s = (Stepper){job,
                  rest,
                  s.resolvent,
                  .now = s.now,
                  laguerre_early_times(job),
                  room,
                  room + n + 1,
                  room + 2 * (n + 1),
                  room + 3 * (n + 1),
                  projections,
                  projections + size,
                  projections + 2 * size};
    tabulate_variation(s.variation);
    vector_copy(s.p, job->start, n);
    series_advance(chain, FORWARD, s.now, SERIES_EXACT, s.p,
                   job->measure == AT_INSTANT ? NULL : s.sum);
    projection_apply(job->projection, s.sum, s.area);
    take_steps(&s);
    resolvent_free(s.resolvent);
    free(room);
    return s.first == job->count;
}
