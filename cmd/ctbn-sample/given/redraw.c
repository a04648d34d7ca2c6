#include "given/redraw.h"

#include <string.h>

#include "base/alloc.h"
#include "given/progressive.h"
#include "math/wide.h"

/* The rate of the Poisson process is so many times the fastest exit rate, and so many points for
 * each gap between the variable's own steps. */
#define RATE_FACTOR 2.0
#define GAP_POINTS 2.0
/* A variable that seldom moves may have a fast rate, as a gate has. That counts in full only for a
 * few stays after its parents move, and otherwise as so many points in the span. */
#define BURST_STAYS 3.0
#define SPAN_POINTS 12.0
enum { MAX_POINTS = 1 << 22 };

struct Redrawer {
    const Sites *sites;
    Evaluator *evaluator;
    bool met_invalid;
    double work;
    Events events;
    Pieces pieces;
    /* Of the site at hand, at the time reached. */
    double *rate;       /* by transition */
    int *terms;         /* by transition: the influences that are not 0 */
    double *potential;  /* by state: the rate at which its weight falls */
    double *drain;      /* by state: the part of that from its children */
    double *exits;      /* by child that is not additive, and state */
    double *log_weight; /* by state: what has gathered since the last point */
    Wide *weight;       /* by state */
    /* By point: its time, the weights before it, and the factor of each transition. */
    size_t points, point_room;
    double *time, *factor;
    Wide *before;
};

typedef struct {
    Redrawer *r;
    const Site *site;
    const Stays *paths;
    Temper temper;
    bool alone; /* the other variables have no paths yet */
    Random *random;
    double now, fastest; /* the latter of its exit rates */
    double intensity, gap_intensity, burst_end, clock;
    const Stay *own; /* its next move */
    StateSet held;
} Filter;

Redrawer *redrawer_new(const Sites *sites, Evaluator *evaluator)
{
    size_t states = 0, transitions = 0, exits = 0;
    for (int i = 0; i < sites->vars.count; i++) {
        const Site *site = &sites->site[sites->vars.var[i]];
        states = MAX(states, (size_t)site->size);
        transitions = MAX(transitions, (size_t)site->count);
        exits = MAX(exits, (size_t)site->size * (size_t)site->children.count);
    }
    Redrawer *r = NEW(Redrawer, 1);
    *r = (Redrawer){.sites = sites,
                    .evaluator = evaluator,
                    .rate = NEW(double, transitions),
                    .terms = NEW(int, transitions),
                    .potential = NEW(double, states),
                    .drain = NEW(double, states),
                    .exits = NEW(double, exits),
                    .log_weight = NEW(double, states),
                    .weight = NEW(Wide, states)};
    return r;
}

void redrawer_free(Redrawer *r)
{
    void *arrays[] = {
        r->events.item, r->pieces.piece, r->rate, r->terms,  r->potential, r->drain, r->exits,
        r->log_weight,  r->weight,       r->time, r->factor, r->before,    r};
    for (size_t i = 0; i < LENGTH(arrays); i++)
        free(arrays[i]);
}

bool redraw_met_invalid(const Redrawer *r)
{
    return r->met_invalid;
}

/* Of a variable, while the site is in a state. */
static Rates rates_given(Filter *f, int v, int state)
{
    Redrawer *r = f->r;
    evaluator_set(r->evaluator, f->site->var, state);
    Rates rates = evaluator_rates(r->evaluator, v);
    r->work += r->evaluator->tracker ? 20 : 10;
    if (!isnan(rates.exit))
        return rates;
    r->met_invalid = true;
    return (Rates){0};
}

/* The site's own rates if asked, and the exit rates of the children at some places: the
 * first so many, if there is no list. Each state is set once, as that may compute long formulas
 * anew. */
static void evaluate(Filter *f, bool own, VarSet places)
{
    Redrawer *r = f->r;
    const Site *site = f->site;
    for (int s = 0; s < site->size && (own || places.count); s++) {
        if (own)
            site_take_rates(site, s, rates_given(f, site->var, s), r->rate);
        for (int i = 0; i < places.count; i++) {
            int place = places.var ? places.var[i] : i;
            double now = rates_given(f, site->children.var[place], s).exit;
            r->drain[s] += temper_share(f->temper, &r->sites->site[site->children.var[place]]) *
                           (now - r->exits[place * site->size + s]);
            r->exits[place * site->size + s] = now;
        }
        r->work += r->evaluator->plan->move_work;
    }
}

/* Adds what a neighbour does in a state, or with a sign of -1 takes it away. A rate without terms
 * is set anew, so that rounding cannot leave a 0 positive. */
static inline void add_neighbour(Filter *f, const Neighbour *n, int state, int sign)
{
    Redrawer *r = f->r;
    const Site *site = f->site;
    for (int m = 0; n->adds && m < site->count; m++) {
        double term = n->adds[state * site->count + m];
        r->terms[m] += sign * (term > 0);
        r->rate[m] = r->terms[m] ? r->rate[m] + sign * term : site->base[m];
    }
    if (!n->drains)
        return;
    double share =
        f->temper.beta < 1 ? sign * temper_share(f->temper, &r->sites->site[n->var]) : sign;
    for (int s = 0; s < site->size; s++)
        r->drain[s] += share * n->drains[state * site->size + s];
}

static inline void renew_potential(Filter *f)
{
    Redrawer *r = f->r;
    const Site *site = f->site;
    double share = temper_share(f->temper, site), fastest = 0;
    for (int s = 0; s < site->size; s++) {
        double exit = 0;
        for (int m = site->first[s]; m < site->first[s + 1]; m++)
            exit += r->rate[m];
        exit = share * exit + (1 - f->temper.beta) * site->reference_exit[s];
        fastest = MAX(fastest, exit);
        r->potential[s] = exit + r->drain[s];
    }
    f->fastest = fastest;
}

static inline void renew_intensity(Filter *f, bool parents_moved)
{
    const Findings *findings = f->r->sites->findings;
    double usual = 2 * f->site->pace + SPAN_POINTS / (findings->timeline.end - findings->begin);
    if (parents_moved)
        f->burst_end = f->fastest > usual ? f->now + BURST_STAYS / f->fastest : INFINITY;
    f->intensity = f->gap_intensity +
                   RATE_FACTOR * (f->burst_end < INFINITY ? f->fastest : MIN(f->fastest, usual));
}

static inline void pass_time(Filter *f, double time)
{
    for (int s = 0; s < f->site->size; s++)
        f->r->log_weight[s] -= f->r->potential[s] * (time - f->now);
    f->now = time;
}

/* Only the ratios of the weights matter. */
static inline void gather_weights(Filter *f)
{
    Redrawer *r = f->r;
    double unit = NAN;
    for (int s = 0; s < f->site->size; s++) {
        if (r->log_weight[s] == -INFINITY)
            r->weight[s] = (Wide){0};
        else if (r->weight[s].m > 0 && isnan(unit))
            unit = r->log_weight[s];
        else if (r->weight[s].m > 0)
            r->weight[s] = wide_multiply(r->weight[s], wide_exp(r->log_weight[s] - unit));
        r->log_weight[s] = 0;
    }
}

static void make_room(Redrawer *r, size_t entries)
{
    if (entries <= r->point_room)
        return;
    r->point_room = 2 * entries;
    r->time = alloc_resize(r->time, r->point_room, sizeof *r->time);
    r->factor = alloc_resize(r->factor, r->point_room, sizeof *r->factor);
    r->before = alloc_resize(r->before, r->point_room, sizeof *r->before);
}

/* A time at which the variable may move; or with `landing`, at which it was seen to enter that. The
 * factor after those of the transitions is that of staying. */
static inline void take_point(Filter *f, StateSet landing)
{
    Redrawer *r = f->r;
    const Site *site = f->site;
    size_t stride = (size_t)MAX(site->size, site->count + 1);
    gather_weights(f);
    make_room(r, (r->points + 1) * stride);
    Wide *before = r->before + r->points * stride;
    double *factor = r->factor + r->points * stride, share = landing ? 1 : 1 / f->intensity;
    r->time[r->points++] = f->now;
    factor[site->count] = !landing;
    for (int s = 0; s < site->size; s++) {
        before[s] = r->weight[s];
        r->weight[s] = landing ? (Wide){0} : before[s];
    }
    for (int m = 0; m < site->count; m++) {
        const Transition *move = &site->transition[m];
        bool allowed =
            landing ? landing[move->to] && !landing[move->from] : !f->held || f->held[move->to];
        factor[m] = allowed && before[move->from].m > 0 ? r->rate[m] * share : 0;
        if (f->temper.penalty < INFINITY && allowed && before[move->from].m > 0)
            factor[m] =
                share * temper_factor(f->temper, r->rate[m], reference_rate(site, m, r->rate[m]));
        if (factor[m] > 0)
            r->weight[move->to] =
                wide_add(r->weight[move->to], wide_multiply(before[move->from], wide(factor[m])));
    }
}

/* Through the points before a time, up to which no neighbour moves. */
static inline void run_to(Filter *f, double time)
{
    while (f->now < time && f->r->points < MAX_POINTS) {
        double stop = MIN(MIN(time, f->burst_end), f->own->until);
        double needed = (stop - f->now) * f->intensity;
        if (f->clock < needed) {
            pass_time(f, MIN(f->now + f->clock / f->intensity, stop));
            f->clock = random_exponential(f->random);
            if (f->now < stop && (!f->r->points || f->now > f->r->time[f->r->points - 1]))
                take_point(f, NULL);
            continue;
        }
        f->clock -= needed;
        pass_time(f, stop);
        if (stop == f->own->until && stop < time) {
            take_point(f, NULL);
            f->own++;
        }
        if (stop == f->burst_end) {
            f->burst_end = INFINITY;
            renew_intensity(f, false);
        }
    }
}

/* A child's move has a rate that depends on the site's state. */
static inline void weigh_move(Filter *f, const Event *event)
{
    const Neighbour *n = event->neighbour;
    const Site *child = &f->r->sites->site[n->var];
    int m = site_transition(child, event->from, event->to), size = f->site->size;
    if (n->gives && !event_matters(f->site, child, event, m))
        return;
    double others = n->gives ? event_rate_from_others(f->site, child, event, m, f->paths) : 0;
    f->r->work +=
        size * 8 + (n->gives ? 2 * child->influences : size * f->r->evaluator->plan->move_work);
    for (int s = 0; s < size; s++) {
        double rate = n->gives ? others + n->gives[s * child->count + m]
                               : rates_to(rates_given(f, n->var, s), event->to);
        f->r->log_weight[s] += temper_log_factor(f->temper, rate, reference_rate(child, m, rate));
    }
}

static inline void take_event(Filter *f, const Event *event)
{
    const Neighbour *n = event->neighbour;
    if (n->gives || n->child >= 0)
        weigh_move(f, event);
    add_neighbour(f, n, event->to, 1);
    add_neighbour(f, n, event->from, -1);
    if (n->evaluated)
        evaluator_set(f->r->evaluator, n->var, event->to);
    evaluate(f, n->is_parent, n->readers);
    renew_potential(f);
    renew_intensity(f, n->is_parent || n->adds);
}

static void evaluate_rates(Filter *f)
{
    if (!f->alone)
        evaluate(f, !f->site->additive, (VarSet){.count = f->site->children.count});
    renew_potential(f);
    renew_intensity(f, true);
}

static void take_reading(Filter *f, const Step *step)
{
    Evaluator *evaluator = f->r->evaluator;
    for (int s = 0; s < f->site->size; s++) {
        evaluator_set(evaluator, f->site->var, s);
        double chance = evaluator_log_chance(evaluator, step->row);
        if (isnan(chance))
            fail_at(findings_place(f->r->sites->findings, step),
                    "the law of the sensor '%.80s' is not valid in every state",
                    evaluator->model->sensors.item[step->row->sensor].name);
        f->r->log_weight[s] += chance > -INFINITY ? f->temper.beta * chance : -f->temper.penalty;
    }
    f->r->work += (80 + evaluator->plan->move_work) * f->site->size;
}

static void take_step(Filter *f, size_t number)
{
    const Findings *findings = f->r->sites->findings;
    const Step *step = &findings->timeline.step[number];
    if (step->kind == STEP_SWITCH) {
        evaluator_enter(f->r->evaluator, step->setting);
        evaluate_rates(f);
    } else if (number >= findings->applied) {
        return;
    } else if (step->kind == STEP_JUMP) {
        take_point(f, step->states);
        f->own += f->own->until == step->time;
    } else if (step->kind == STEP_SEE) {
        double penalty = f->site->follows ? f->temper.penalty : INFINITY;
        for (int s = 0; step->states && s < f->site->size; s++)
            f->r->log_weight[s] -= step->states[s] ? 0 : penalty;
        f->held = step->held_after;
    } else if (!f->alone) {
        take_reading(f, step);
    }
}

static double weigh_start(const Filter *f, int v)
{
    const int *state = f->r->evaluator->state;
    double chance = model_start(&f->r->sites->findings->initial.model, v, state, state[v]);
    return temper_log_factor(f->temper, chance,
                             reference_start(&f->r->sites->site[v], state[v], chance));
}

static void weigh_starts(Filter *f)
{
    Redrawer *r = f->r;
    const Site *site = f->site;
    const Model *model = &r->sites->findings->initial.model;
    for (int s = 0; s < site->size; s++) {
        double chance = f->alone ? 0 : model_start(model, site->var, r->evaluator->state, s);
        double reference = reference_start(site, s, chance);
        r->weight[s] = wide(f->alone ? reference : temper_factor(f->temper, chance, reference));
        r->log_weight[s] = 0;
        for (int i = 0; i < site->starters.count && !f->alone; i++) {
            evaluator_set(r->evaluator, site->var, s);
            r->log_weight[s] += weigh_start(f, site->starters.var[i]);
        }
    }
}

static inline void open_filter(Filter *f)
{
    Redrawer *r = f->r;
    const Site *site = f->site;
    r->points = 0;
    for (int m = 0; m < site->count; m++) {
        r->rate[m] = f->alone ? site->transition[m].reference : site->additive ? site->base[m] : 0;
        r->terms[m] = 0;
    }
    for (int s = 0; s < site->size; s++)
        r->drain[s] = 0;
    for (int i = 0; i < site->size * site->children.count; i++)
        r->exits[i] = 0;
    evaluator_enter(r->evaluator, r->sites->findings->timeline.setting);
    for (const Neighbour *n = site->neighbour; n < site->neighbour + site->neighbours && !f->alone;
         n++) {
        const Stays *path = &f->paths[n->var];
        add_neighbour(f, n, path->item->state, 1);
        if (n->evaluated)
            evaluator_set(r->evaluator, n->var, path->item->state);
    }
    evaluate_rates(f);
    weigh_starts(f);
}

/* A neighbour's move at the time of a step is an observed jump, which the timeline has first. */
static void filter_forward(Filter *f)
{
    const Timeline *t = &f->r->sites->findings->timeline;
    VarSet steps = f->site->steps;
    open_filter(f);
    const Event *event = f->r->events.item, *end = event + f->r->events.count;
    for (int i = 0; i <= steps.count; i++) {
        double time = i < steps.count ? t->step[steps.var[i]].time : t->end;
        if (time > f->now) {
            f->gap_intensity = GAP_POINTS / (time - f->now);
            renew_intensity(f, false);
        }
        for (; event < end && event->time <= time; event++) {
            run_to(f, event->time);
            take_event(f, event);
        }
        run_to(f, time);
        if (i < steps.count)
            take_step(f, (size_t)steps.var[i]);
    }
    gather_weights(f);
}

/* -1 if no state has any weight. */
static inline int draw_last_state(const Wide *weight, int size, Random *random)
{
    Wide sum = {0};
    for (int s = 0; s < size; s++)
        sum = wide_add(sum, weight[s]);
    double height = random_uniform(random);
    int state = -1;
    for (int s = 0; s < size && height >= 0; s++)
        if (weight[s].m > 0) {
            state = s;
            height -= wide_to_double(wide_divide(weight[s], sum));
        }
    return state;
}

static inline int draw_earlier_state(Filter *f, const Wide *before, const double *factor, int state)
{
    const Site *site = f->site;
    Wide *chance = f->r->weight;
    bool may_move = false;
    for (int m = 0; m < site->count; m++)
        may_move |= site->transition[m].to == state && factor[m] > 0;
    if (!may_move)
        return state;
    for (int s = 0; s < site->size; s++)
        chance[s] = s == state && factor[site->count] > 0 ? before[s] : (Wide){0};
    for (int m = 0; m < site->count; m++)
        if (site->transition[m].to == state)
            chance[site->transition[m].from] =
                wide_multiply(before[site->transition[m].from], wide(factor[m]));
    return draw_last_state(chance, site->size, f->random);
}

/* Leaves the path as it is, and returns false, if none has any weight. */
static bool draw_backward(Filter *f, Stays *path)
{
    Redrawer *r = f->r;
    const Site *site = f->site;
    size_t stride = (size_t)MAX(site->size, site->count + 1);
    int state = draw_last_state(r->weight, site->size, f->random);
    if (state < 0)
        return false;
    path->count = 0;
    stays_add(path, (Stay){.until = INFINITY, .var = site->var, .state = state});
    for (size_t k = r->points; k-- > 0;) {
        int earlier = draw_earlier_state(f, r->before + k * stride, r->factor + k * stride, state);
        if (earlier != state)
            stays_add(path, (Stay){.until = r->time[k], .var = site->var, .state = earlier});
        state = earlier;
    }
    for (size_t i = 0; i < path->count / 2; i++)
        SWAP(path->item[i], path->item[path->count - 1 - i]);
    return true;
}

static bool redraw(Redrawer *r, int v, Stays *paths, Temper temper, bool alone, Random *random)
{
    const Site *site = &r->sites->site[v];
    r->events.count = 0;
    if (!alone)
        events_gather(&r->events, site, paths);
    if (site->progressive &&
        progressive_redraw(r->sites, site, &r->events, paths, temper, random, &r->pieces)) {
        r->work += 30 + 5 * site->neighbours + 35 * (double)r->events.count;
        return true;
    }
    Filter f = {.r = r,
                .site = site,
                .paths = paths,
                .temper = temper,
                .alone = alone,
                .random = random,
                .now = r->sites->findings->begin,
                .clock = random_exponential(random),
                .own = paths[v].item};
    filter_forward(&f);
    double entries = f.site->size + f.site->count;
    r->work += 60 + 5 * f.site->neighbours +
               entries * (8 * (double)r->events.count + 10 * (double)r->points);
    if (r->points >= MAX_POINTS)
        r->work = INFINITY;
    return r->points < MAX_POINTS && draw_backward(&f, &paths[v]);
}

/* Times enough for any way through the states, in each gap between a variable's steps. */
static void lay_times(const Findings *findings, const Site *site, Stays *path)
{
    path->count = 0;
    double from = findings->begin;
    for (int i = 0; i < site->steps.count; i++) {
        double to = findings->timeline.step[site->steps.var[i]].time;
        for (int k = 1; k < site->size && to > from; k++) {
            double time = from + (to - from) * k / site->size;
            if (time < to && time > (path->count ? path->item[path->count - 1].until : -INFINITY))
                stays_add(path, (Stay){.until = time});
        }
        from = to;
    }
    stays_add(path, (Stay){.until = INFINITY});
}

bool redraw_start(Redrawer *r, VarSet vars, Stays *paths, Random *random)
{
    enum { ROUNDS = 4 }; /* which forget those times */
    for (const int *v = vars.var; v < vars.var + vars.count; v++) {
        if (r->sites->site[*v].follows)
            continue;
        lay_times(r->sites->findings, &r->sites->site[*v], &paths[*v]);
        for (int round = 0; round < ROUNDS; round++)
            if (!redraw(r, *v, paths, (Temper){0}, true, random) && !round)
                return false;
    }
    return true;
}

double redraw_sweep(Redrawer *r, VarSet vars, Stays *paths, Temper temper, Random *random,
                    int *fastest)
{
    r->work = 0;
    for (const int *v = vars.var; v < vars.var + vars.count && isfinite(r->work); v++) {
        redraw(r, *v, paths, temper, false, random);
        *fastest = *v;
    }
    return r->work;
}
