#include "given/progressive.h"

#include "math/underflow.h"

enum { STATES = SITE_PROGRESSIVE_STATES };
#define CLOSE 1e-4 /* a difference between exponents under which a series replaces a quotient */

/* A time in which no neighbour moves. */
typedef struct Piece {
    double from, length;
    double decay[STATES];        /* of each state's weight over it, with the least taken off */
    double part[STATES][STATES]; /* of the weights at its end: by state then, and at its start */
} Piece;

typedef struct {
    const Sites *sites;
    const Site *site;
    Temper temper;
    double now, weight[STATES];
    double range; /* no weight has fallen by more than this factor */
    double rate[STATES - 1], drain[STATES];
    int terms[STATES - 1]; /* the influences that are not 0 */
    Piece *piece;          /* the next */
} Filter;

static inline void add_neighbour(Filter *f, const Neighbour *n, int state, int sign)
{
    const Site *site = f->site;
    for (int m = 0; n->adds && m < STATES - 1 && m < site->count; m++) {
        double term = n->adds[state * site->count + m];
        f->terms[m] += sign * (term > 0);
        f->rate[m] = f->terms[m] ? f->rate[m] + sign * term : site->base[m];
    }
    for (int s = 0; n->drains && s < STATES && s < site->size; s++)
        f->drain[s] += sign * n->drains[state * site->size + s];
}

/* The divided differences of exp(-x), without their signs, given its values e. */
static inline double divide_once(double x, double y, double ex, double ey)
{
    return fabs(x - y) < CLOSE ? (ex + ey) / 2 : (ex - ey) / (y - x);
}

static double divide_twice(const double *x, const double *e)
{
    int low = 0, middle = 1, high = 2;
    if (x[low] > x[middle])
        SWAP(low, middle);
    if (x[middle] > x[high])
        SWAP(middle, high);
    if (x[low] > x[middle])
        SWAP(low, middle);
    if (x[high] - x[low] < 100 * CLOSE)
        return (e[0] + e[1] + e[2]) / 24 + 3 * exp(-(x[0] + x[1] + x[2]) / 3) / 8;
    return (divide_once(x[low], x[middle], e[low], e[middle]) -
            divide_once(x[middle], x[high], e[middle], e[high])) /
           (x[high] - x[low]);
}

static inline void pass_time(Filter *f, double time)
{
    const Site *site = f->site;
    Piece *p = f->piece++;
    double length = time - f->now, *x = p->decay, *w = f->weight, move[STATES - 1], e[STATES];
    for (int s = 0; s < STATES; s++)
        x[s] = (f->drain[s] + (s < STATES - 1 ? f->rate[s] : 0)) * length;
    for (int m = 0; m < STATES - 1; m++)
        move[m] = f->rate[m] * length;
    for (int m = 0; f->temper.penalty < INFINITY && m < site->count; m++) {
        x[m] += (1 - f->temper.beta) * site->reference_exit[m] * length;
        move[m] =
            length * temper_factor(f->temper, f->rate[m], reference_rate(site, m, f->rate[m]));
    }
    x[2] = site->size < STATES ? x[1] : x[2];
    double least = MIN(MIN(x[0], x[1]), x[2]);
    for (int s = 0; s < STATES; s++) {
        x[s] -= least;
        e[s] = x[s] > 0 ? exp(-x[s]) : 1;
        p->part[s][s] = w[s] * e[s];
    }
    f->range *= MIN(MIN(e[0], e[1]), e[2]);
    double leaving = w[0] * move[0];
    p->part[1][0] = leaving > 0 ? leaving * divide_once(x[0], x[1], e[0], e[1]) : 0;
    p->part[2][0] = leaving > 0 ? leaving * move[1] * divide_twice(x, e) : 0;
    p->part[2][1] = w[1] * move[1] * divide_once(x[1], x[2], e[1], e[2]);
    w[0] = p->part[0][0];
    w[1] = p->part[1][0] + p->part[1][1];
    w[2] = p->part[2][0] + p->part[2][1] + p->part[2][2];
    p->from = f->now;
    p->length = length;
    f->now = time;
}

static inline void weigh(Filter *f, const double *factor)
{
    double most = MAX(MAX(factor[0], factor[1]), factor[2]), least = 1;
    for (int s = 0; s < STATES; s++) {
        double share = factor[s] > 0 ? factor[s] / most : 0;
        f->weight[s] *= share;
        least = share > 0 ? MIN(least, share) : least;
    }
    f->range *= least;
}

static inline double tempered(Temper temper, double model, double reference)
{
    return temper.penalty < INFINITY ? temper_factor(temper, model, reference) : model;
}

static inline void take_event(Filter *f, const Event *event, const Stays *paths)
{
    const Neighbour *n = event->neighbour;
    const Site *child = &f->sites->site[n->var];
    int m = n->gives ? site_transition(child, event->from, event->to) : 0;
    if (n->gives && event_matters(f->site, child, event, m)) {
        double others = event_rate_from_others(f->site, child, event, m, paths);
        double factor[STATES] = {0};
        for (int s = 0; s < f->site->size; s++) {
            double rate = others + n->gives[s * child->count + m];
            factor[s] = tempered(f->temper, rate, reference_rate(child, m, rate));
        }
        weigh(f, factor);
    }
    add_neighbour(f, n, event->to, 1);
    add_neighbour(f, n, event->from, -1);
}

static void take_sighting(Filter *f, const Step *step)
{
    double factor[STATES] = {0};
    for (int s = 0; s < f->site->size; s++)
        factor[s] = !step->states || step->states[s] ? 1 : tempered(f->temper, 0, 1);
    weigh(f, factor);
}

static inline void filter_forward(Filter *f, const Events *events, const Stays *paths)
{
    const Site *site = f->site;
    const Findings *findings = f->sites->findings;
    for (int s = 0; s < site->size; s++) {
        double chance = model_own_start(&findings->initial.model, site->var, s);
        f->weight[s] = tempered(f->temper, chance, reference_start(site, s, chance));
    }
    for (int m = 0; m < site->count; m++)
        f->rate[m] = site->base[m];
    for (const Neighbour *n = site->neighbour; n < site->neighbour + site->neighbours; n++)
        add_neighbour(f, n, paths[n->var].item->state, 1);
    const Event *event = events->item, *end = event + events->count;
    for (int i = 0; i <= site->steps.count; i++) {
        const Step *step =
            i < site->steps.count ? &findings->timeline.step[site->steps.var[i]] : NULL;
        double time = step ? step->time : findings->timeline.end;
        for (; event < end && event->time <= time; event++) {
            pass_time(f, event->time);
            take_event(f, event, paths);
        }
        pass_time(f, time);
        if (step && (size_t)site->steps.var[i] < findings->applied)
            take_sighting(f, step);
    }
}

/* Among the states up to `last`. The one that is mostly drawn is tried first. */
static inline int draw_state(const double *weight, int last, Random *random)
{
    double others = (last > 0 ? weight[0] : 0) + (last > 1 ? weight[1] : 0);
    if (others == 0)
        return last;
    double height = random_uniform(random) * (others + weight[last]);
    return height < weight[0] ? 0 : height < others ? 1 : last;
}

/* Shares out a piece among the states from `first` to `last`. The one that decays least has what
 * the others leave, which at least half of the tries allow. */
static void draw_shares(const Piece *p, int first, int last, double *share, Random *random)
{
    int slowest = first;
    for (int s = first; s <= last; s++)
        slowest = p->decay[s] < p->decay[slowest] ? s : slowest;
    do {
        share[slowest] = 1;
        for (int s = first; s <= last; s++)
            if (s != slowest) {
                share[s] = random_truncated_exponential(random, p->decay[s] - p->decay[slowest]);
                share[slowest] -= share[s];
            }
    } while (share[slowest] < 0);
}

/* Leaves the path as it is if rounding would put a move at the end of its piece. */
static inline void draw_backward(const Filter *f, const Piece *first, Stays *path, Random *random)
{
    int last = draw_state(f->weight, STATES - 1, random), state = last;
    double until[STATES] = {INFINITY, INFINITY, INFINITY};
    for (const Piece *p = f->piece; state > 0 && p-- > first;) {
        int earlier = draw_state(p->part[state], state, random);
        if (earlier == state)
            continue;
        double share[STATES], time = p->from;
        draw_shares(p, earlier, state, share, random);
        for (int s = earlier; s < state; s++) {
            until[s] = time + share[s] * p->length;
            if (!(until[s] > time && until[s] < p->from + p->length))
                return;
            time = until[s];
        }
        state = earlier;
    }
    path->count = 0;
    for (int s = state; s <= last; s++)
        stays_add(path, (Stay){.until = until[s], .var = f->site->var, .state = s});
}

bool progressive_redraw(const Sites *sites, const Site *site, const Events *events, Stays *paths,
                        Temper temper, Random *random, Pieces *pieces)
{
    ASSERT(site->progressive && site->size <= STATES);
    size_t count = events->count + (size_t)site->steps.count + 1;
    if (count > pieces->room)
        pieces->piece = alloc_resize(pieces->piece, pieces->room = 2 * count, sizeof(Piece));
    Filter f = {.sites = sites,
                .site = site,
                .temper = temper,
                .now = sites->findings->begin,
                .range = 1,
                .piece = pieces->piece};
    filter_forward(&f, events, paths);
    double sum = f.weight[0] + f.weight[1] + f.weight[2];
    if (!(f.range > sqrt(UNDERFLOW_FADED) && sum > sqrt(UNDERFLOW_FADED) && isfinite(sum)))
        return false;
    draw_backward(&f, pieces->piece, &paths[site->var], random);
    return true;
}
