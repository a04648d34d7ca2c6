/* A large chain is stepped until it stops moving, by P or, if that is too slow, by ever longer
 * implicit steps. But a vector also stops moving when a slow leak remains, so a random vector that
 * sums to 0 on each closed class is stepped as well. Any set of states that holds its mass holds a
 * part of this probe, about 1 or more in size; so if the probe dies out, in some number of steps,
 * there is no such set, and the error is at most about that number times the last change. */
#include "solve/limit.h"

#include <math.h>

#include "base/alloc.h"
#include "math/random.h"
#include "matrix/vector.h"
#include "solve/classes.h"
#include "solve/gth.h"
#include "solve/stiff/resolvent.h"

#define PROBE_LEFT 1e-6 /* also about the chance that a slow set goes unseen */
enum { CHECK_EVERY = 32, IMPLICIT_STEPS = 16, IMPLICIT_CYCLES = 1000 };

typedef struct {
    const Chain *chain;
    Classes classes;
    Resolvent *resolvent; /* NULL to step by P */
    double duration;      /* the mean time of a step */
    double max_steps;
    double *x, *y;
} Walk;

static void walk_free(Walk *w)
{
    free(w->classes.of);
    vector_free(w->chain->op, w->x);
    vector_free(w->chain->op, w->y);
}

static bool step(Walk *w, double tolerance)
{
    if (!w->resolvent)
        chain_step(w->chain, FORWARD, 1, w->x, w->y, NULL);
    else if (!resolvent_solve(w->resolvent, w->x, w->y, tolerance))
        return false;
    SWAP(w->x, w->y);
    return true;
}

/* Takes each closed class's sum out of it, evenly. Returns the 1-norm of what is left. */
static double centre(const Walk *w)
{
    const uint32_t *class = w->classes.of;
    double *sum = NEW(double, 2 * w->classes.count), *size = sum + w->classes.count;
    for (size_t i = 0; i < w->chain->n; i++) {
        sum[class[i]] += w->x[i];
        size[class[i]]++;
    }
    for (size_t i = 0; i < w->chain->n; i++)
        w->x[i] = class[i] == CLASS_UNREACHED   ? 0
                  : class[i] == CLASS_TRANSIENT ? w->x[i]
                                                : w->x[i] - sum[class[i]] / size[class[i]];
    free(sum);
    return vector_distance(w->x, NULL, w->chain->n);
}

/* The steps in which the probe dies out, or 0 if its decay shows that it will not in time. */
static double mixing_steps(Walk *w)
{
    Random random;
    random_start(&random, 0, 0);
    for (size_t i = 0; i < w->chain->n; i++)
        w->x[i] = 2 * random_uniform(&random) - 1;
    int stride = w->resolvent ? 1 : CHECK_EVERY;
    double norm = centre(w), earlier = norm;
    for (long steps = stride, mark = stride; (double)steps < w->max_steps; steps += stride) {
        for (int i = 0; i < stride; i++)
            if (!step(w, fmax(1e-4 * PROBE_LEFT, 1e-9 * PROBE_LEFT * norm)))
                return 0;
        report_progress("steps to check mixing", (double)steps, 0);
        if ((norm = centre(w)) <= PROBE_LEFT)
            return (double)steps;
        if (steps < 2 * mark)
            continue;
        double needed = log(norm / PROBE_LEFT) / log(earlier / norm) * (double)(steps - mark);
        if ((double)steps > w->max_steps / 16 && !(needed > 0 && needed < 2 * w->max_steps))
            return 0;
        earlier = norm;
        mark = steps;
    }
    return 0;
}

static double transient_mass(const Walk *w)
{
    double mass = 0;
    for (size_t i = 0; i < w->chain->n; i++)
        mass += w->classes.of[i] == CLASS_TRANSIENT ? fabs(w->x[i]) : 0;
    return mass;
}

/* Leaves the limit in w->x; `dwell`, if given, gets the time spent on the way. */
static bool settle(Walk *w, const double *start, double tolerance, double *dwell)
{
    double mixing = mixing_steps(w);
    if (mixing == 0)
        return false;
    size_t n = w->chain->n;
    double noise = w->resolvent ? 1e-4 * tolerance : CHAIN_ROUNDING;
    vector_copy(w->x, start, n);
    if (dwell)
        vector_clear(dwell, n);
    for (long steps = 1; (double)steps < 3 * w->max_steps && (double)steps * noise < tolerance / 2;
         steps++) {
        if (!step(w, noise))
            return false;
        if (dwell) /* exponential steps count the state at their end; those of P, at their start */
            vector_add(dwell, w->duration, w->resolvent ? w->x : w->y, n);
        if (!w->resolvent && steps % CHECK_EVERY)
            continue;
        report_progress("steps to the limit", (double)steps, 0);
        double error = 2 * mixing * (vector_distance(w->x, w->y, n) + noise + transient_mass(w));
        if (error <= tolerance / 2) {
            report_note(
                "limit after %ld steps of %.3g; mixing checked in %.0f; estimated error %.1e",
                steps, w->duration, mixing, error);
            return true;
        }
    }
    return false;
}

static bool settle_implicitly(Walk *w, const double *start, double tolerance, double *dwell)
{
    bool done = false;
    w->resolvent = resolvent_new(w->chain);
    w->max_steps = IMPLICIT_STEPS;
    if (!w->resolvent)
        return false;
    for (int power = 3; !done && pow(10, power) <= RESOLVENT_MAX_SPAN; power += 2) {
        w->duration = pow(10, power) / w->chain->rate;
        resolvent_set_step(w->resolvent, w->duration);
        done = settle(w, start, tolerance, dwell);
    }
    resolvent_free(w->resolvent);
    w->resolvent = NULL;
    return done;
}

/* With one closed class, all ends there however slowly it gets there, so the search starts inside.
 */
static void enter_only_class(const Chain *chain, Classes classes, double *p)
{
    for (size_t i = 0; i < chain->n; i++) {
        classes.of[i] = classes.of[i] == CLASS_FIRST ? CLASS_FIRST : CLASS_UNREACHED;
        p[i] = classes.of[i] == CLASS_FIRST ? fmax(p[i], 1e-200) : 0;
    }
    vector_scale(p, 1 / vector_sum(p, chain->n), chain->n);
}

/* Replaces `start` by the limit, unless the dwell is what is wanted. */
static bool iterate(const Chain *chain, double tolerance, double *start, double *dwell)
{
    double product = operator_cost(chain->op), most = tolerance / CHAIN_ROUNDING / 8;
    double affordable = fmax(IMPLICIT_CYCLES * resolvent_cycle_cost(chain) / product, 1000);
    Walk w = {chain,
              classes_find(chain, start),
              NULL,
              1 / chain->rate,
              fmin(affordable, most),
              vector_new(chain->op),
              vector_new(chain->op)};
    if (!dwell && w.classes.count == CLASS_FIRST + 1)
        enter_only_class(chain, w.classes, start);
    bool done = settle(&w, start, tolerance, dwell);
    if (!done)
        done = settle_implicitly(&w, start, tolerance, dwell);
    if (!done && most > affordable) { /* by P again, with more patience */
        w.duration = 1 / chain->rate;
        w.max_steps = fmin(most, 100 * affordable);
        done = settle(&w, start, tolerance, dwell);
    }
    if (done && !dwell)
        for (size_t i = 0; i < chain->n; i++)
            start[i] = w.classes.of[i] >= CLASS_FIRST ? fmax(w.x[i], 0) : 0;
    walk_free(&w);
    return done;
}

bool limit_mixes(const Chain *chain, double max_steps)
{
    Walk w = {chain, .max_steps = max_steps, vector_new(chain->op), vector_new(chain->op)};
    for (size_t i = 0; i < chain->n; i++)
        w.x[i] = 1;
    w.classes = classes_find(chain, w.x);
    bool mixes = mixing_steps(&w) > 0;
    walk_free(&w);
    return mixes;
}

/* Elimination is exact but cubic: the first choice for a small chain, the last for a larger. */
static bool solve_by_gth(const Chain *chain, const double *start, double *limit, double *dwell,
                         double *recurrent)
{
    if (!isfinite(gth_cost(chain)))
        return false;
    double *unwanted = NEW(double, chain->n);
    gth_solve(chain, start, limit ? limit : unwanted, dwell ? dwell : unwanted,
              recurrent ? recurrent : unwanted);
    free(unwanted);
    report_note("limit of %zu states by elimination", chain->n);
    return true;
}

bool limit_law(const Chain *chain, double tolerance, double *p)
{
    bool done = chain->op->n > SMALL_CHAIN && iterate(chain, tolerance, p, NULL);
    if (!done)
        done = solve_by_gth(chain, p, p, NULL, NULL);
    if (done)
        vector_scale(p, 1 / vector_sum(p, chain->n), chain->n);
    return done;
}

/* The closed classes are merged into the sink, as how they mix is of no concern here. */
static bool iterate_dwell(const Chain *chain, double tolerance, const double *start, double *dwell,
                          double *recurrent)
{
    size_t n = chain->op->n;
    Classes classes = classes_find(chain, start);
    char *transient = NEW(char, n);
    for (size_t i = 0; i < chain->n; i++)
        recurrent[i] = classes.of[i] >= CLASS_FIRST;
    for (size_t i = 0; i < n; i++)
        transient[i] = (char)(classes.of[i] == CLASS_TRANSIENT);
    Chain passing = chain_make(chain->op, transient);
    double *p = vector_new(chain->op);
    vector_copy(p, start, n);
    chain_confine(&passing, p);
    p[n] = 0; /* what is there from the start takes no time, and only hides the rest */
    double mass = vector_sum(p, n);
    vector_scale(p, mass > 0 ? 1 / mass : 0, n);
    bool done = mass == 0 || iterate(&passing, tolerance, p, dwell);
    for (size_t i = 0; i <= n; i++)
        dwell[i] = i < n && transient[i] ? mass * fmax(dwell[i], 0) : 0;
    vector_free(chain->op, p);
    free(transient);
    free(classes.of);
    return done;
}

bool limit_dwell(const Chain *chain, double tolerance, const double *start, double *dwell,
                 double *recurrent)
{
    if (chain->op->n > SMALL_CHAIN && iterate_dwell(chain, tolerance, start, dwell, recurrent))
        return true;
    return solve_by_gth(chain, start, NULL, dwell, recurrent);
}
