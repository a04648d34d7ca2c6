/* An observed variable has its own clock. Moves out of its leg's viable states are withheld, which
 * multiplies the weight by exp(-rate * time). While it is not in the leg's goal, its wait is drawn
 * given that it ends before the deadline, and the weight takes the chance of that,
 * 1 - exp(-rate * time left); if a parent moves first, the chance that remained is divided out. */
#include "guide.h"

#include <math.h>

#include "alloc.h"

typedef struct {
    int var;
    const Leg *leg; /* NULL after the last observation */
    const Row *row;
    double since, open_rate, withheld_rate;
    bool forced;
    double clock;
} Pilot;

struct Guide {
    Walker *walker;
    const Network *net;
    int count;
    Pilot *pilots;
    int *pilot_of; /* by variable */
    struct {
        int count, *pilot;
    } *watchers;   /* by variable: the pilots of its children */
    int *earliest; /* a tournament of the clocks; the winner is at 1 */
    double factor; /* of the weight, not yet in its logarithm */
};

Guide *guide_new(Walker *walker)
{
    const Model *model = walker->plan->model;
    Guide *g = NEW(Guide, 1);
    *g = (Guide){walker, walker->plan->steered, .pilot_of = NEW(int, (size_t)model->count),
                 .watchers = alloc_zeroed((size_t)model->count, sizeof *g->watchers)};
    for (int v = 0; v < model->count; v++) {
        if (!walker->plan->route->observed[v])
            continue;
        const Rule *cim = &model->vars[v].cim;
        for (int i = 0; i < cim->parents; i++)
            PUSH(g->watchers[cim->parent[i]].pilot, g->watchers[cim->parent[i]].count, g->count);
        g->pilot_of[v] = g->count;
        PUSH(g->pilots, g->count, (Pilot){v});
    }
    g->earliest = NEW(int, 2 * (size_t)g->count);
    for (int i = 0; i < g->count; i++)
        g->earliest[g->count + i] = i;
    return g;
}

static void weigh(Guide *g, double factor)
{
    if (factor < 1e-100 || factor > 1e100 || g->factor < 1e-100 || g->factor > 1e100) {
        g->walker->logweight += log(g->factor);
        g->factor = 1;
    }
    g->factor *= factor;
}

/* The model's own rates: those in the network are summed, which would lose the small ones. */
static const Move *moves_of(const Guide *g, const Pilot *p)
{
    const Variable *var = &g->net->model->vars[p->var];
    const Row *first = &g->net->rows[g->net->first_row[g->net->nodes[p->var].table]];
    return var->moves + var->first[p->row - first + (long)var->cim.block[0] * var->states.count];
}

static double rate_into(const Guide *g, const Pilot *p, StateSet set, double *rest)
{
    const Move *moves = moves_of(g, p);
    double inside = 0, outside = 0;
    for (int m = 0; m < p->row->count; m++) {
        double share = set ? set[moves[m].to] : 1;
        inside += share * moves[m].rate;
        outside += (1 - share) * moves[m].rate;
    }
    *rest = outside;
    return inside;
}

static double chance_in_time(const Pilot *p, double now)
{
    return -expm1(-p->open_rate * (p->leg->seen->time - now));
}

/* Brings the weight up to now. */
static void settle(Guide *g, Pilot *p, double now, bool interrupted)
{
    g->walker->logweight -= p->withheld_rate * (now - p->since);
    if (p->forced && interrupted)
        weigh(g, 1 / fmax(chance_in_time(p, now), 1e-200));
}

static void wind(Guide *g, Pilot *p, double now)
{
    Walker *w = g->walker;
    p->since = now;
    p->row = network_row(g->net, w->state, p->var);
    p->open_rate = rate_into(g, p, p->leg ? p->leg->viable : NULL, &p->withheld_rate);
    p->forced = p->leg && !p->leg->goal[w->state[p->var]] && p->open_rate > 0;
    if (p->forced) {
        double chance = chance_in_time(p, now);
        weigh(g, chance);
        p->clock = now - log1p(-chance * random_uniform(&w->random)) / p->open_rate;
        p->clock = fmax(now, fmin(p->clock, nextafter(p->leg->seen->time, 0)));
    } else {
        p->clock = now + random_exponential(&w->random) / p->open_rate;
    }
    for (int i = (g->count + (int)(p - g->pilots)) / 2; i > 0; i /= 2) {
        int a = g->earliest[2 * i], b = g->earliest[2 * i + 1];
        g->earliest[i] = g->pilots[a].clock <= g->pilots[b].clock ? a : b;
    }
}

static void tell_children(Guide *g, int v, double now)
{
    for (int i = 0; i < g->watchers[v].count; i++) {
        Pilot *child = &g->pilots[g->watchers[v].pilot[i]];
        if (child->row != network_row(g->net, g->walker->state, child->var)) {
            settle(g, child, now, true);
            wind(g, child, now);
        }
    }
}

/* Takes one of the moves into `set`, whose rates sum to `rate`. */
static void jump(Guide *g, const Pilot *p, StateSet set, double rate, double now)
{
    Walker *w = g->walker;
    const Move *moves = moves_of(g, p);
    double u = p->row->count > 1 ? rate * random_uniform(&w->random) : 0;
    int to = 0;
    for (int m = 0; m < p->row->count && u >= 0; m++)
        if (!set || set[moves[m].to]) {
            to = (int)moves[m].to;
            u -= moves[m].rate;
        }
    walker_record(w, (Stay){now, p->var, w->state[p->var]});
    w->events++;
    engine_set(w->steered, p->var, to);
    tell_children(g, p->var, now);
}

static void run_until(Guide *g, double until)
{
    Walker *w = g->walker;
    Engine *engine = w->steered;
    while (engine->time < until) {
        Pilot *p = &g->pilots[g->earliest[1]];
        walker_advance(w, engine, fmin(p->clock, until));
        if (engine->stopped) {
            tell_children(g, w->stays[w->count - 1].var, engine->time);
        } else if (engine->time == p->clock && p->clock < until) {
            settle(g, p, engine->time, false);
            jump(g, p, p->leg ? p->leg->viable : NULL, p->open_rate, engine->time);
            wind(g, p, engine->time);
        }
    }
}

static bool arrive(Guide *g, const Leg *leg)
{
    Pilot *p = &g->pilots[g->pilot_of[leg->seen->var]];
    double now = leg->seen->time, others;
    g->walker->missed = leg;
    if (!leg->goal[g->walker->state[p->var]])
        return false;
    settle(g, p, now, false);
    if (leg->seen->jump) {
        double rate = rate_into(g, p, leg->landing, &others);
        if (rate == 0)
            return false;
        weigh(g, rate);
        jump(g, p, leg->landing, rate, now);
    }
    p->leg = leg->next;
    wind(g, p, now);
    return true;
}

bool guide_run(Guide *g)
{
    Walker *w = g->walker;
    const Route *route = w->plan->route;
    g->factor = 1;
    for (int i = g->count - 1; i > 0; i--)
        g->earliest[i] = g->earliest[2 * i];
    for (Pilot *p = g->pilots; p < g->pilots + g->count; p++) {
        w->missed = p->leg = route->first[p->var];
        if (!p->leg->viable[w->state[p->var]])
            return false;
        wind(g, p, 0);
    }
    for (const Leg *leg = route->legs; leg < route->legs + route->count; leg++) {
        run_until(g, leg->seen->time);
        if (!arrive(g, leg))
            return false;
    }
    run_until(g, w->plan->horizon);
    w->logweight += log(g->factor);
    return isfinite(w->logweight);
}
