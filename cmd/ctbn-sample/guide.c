/* The observed variables, and any that are tilted, each have a pilot. They move by the engine like
 * any other, with two changes.
 *
 * Moves that would leave a leg's viable states are withheld, by a table without them. The weight
 * takes exp(-their rate * time).
 *
 * A variable that is outside its leg's goal as the deadline nears is urged on: to its rate q comes
 * an extra 1 / (time left), which is to say a second clock, uniform over the time left. The weight
 * takes (time left at first) / (time left at the move), and q / (q + extra) for the move. Unlike a
 * truncated exponential this clock does not depend on the parents, so their moves cost nothing. */
#include "guide.h"

#include <math.h>

#include "base/alloc.h"
#include "tilt.h"

typedef struct {
    int var;
    const Leg *leg; /* NULL after the last observation */
    bool tilted;
    bool withholding; /* or tilted, which withholds a negative rate */
    double withheld_rate, since;
    bool near;         /* the deadline */
    double urged_from; /* or NaN */
    double clock;      /* when it comes near, or is moved by force */
} Pilot;

struct Guide {
    Walker *walker;
    Network *net; /* the walker's own, whose nodes change as legs do */
    int count;
    Pilot *pilots;
    int *pilot_of; /* by variable, or -1 */
    struct {
        int count, *pilot;
    } * family;    /* by variable: its own pilot and its children's */
    int *earliest; /* a tournament of the clocks; the winner is at 1 */
    double factor; /* of the weight, not yet in its logarithm */
};

Guide *guide_new(Walker *walker, Network *net)
{
    const Model *model = net->model;
    Guide *g = NEW(Guide, 1);
    *g = (Guide){walker, net, .pilot_of = NEW(int, (size_t)model->count),
                 .family = alloc_zeroed((size_t)model->count, sizeof *g->family)};
    for (int v = 0; v < model->count; v++) {
        const Rule *cim = &model->vars[v].cim;
        bool tilted = model->vars[v].table.moves != walker->plan->model->vars[v].table.moves;
        g->pilot_of[v] = walker->plan->route->first[v] || tilted ? g->count : -1;
        for (int i = -1; g->pilot_of[v] >= 0 && i < cim->parents; i++) {
            int member = i < 0 ? v : cim->parent[i];
            PUSH(g->family[member].pilot, g->family[member].count, g->count);
        }
        if (g->pilot_of[v] >= 0)
            PUSH(g->pilots, g->count, (Pilot){v, .tilted = tilted});
    }
    g->earliest = NEW(int, 2 * (size_t)g->count);
    for (int i = 2 * g->count - 1; i > 0; i--)
        g->earliest[i] = i >= g->count ? i - g->count : g->earliest[2 * i];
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

static void set_clock(Guide *g, Pilot *p, double clock)
{
    if (clock == p->clock)
        return;
    p->clock = clock;
    for (size_t i = (size_t)(g->count + (p - g->pilots)) / 2; i > 0; i /= 2) {
        const int *pair = g->earliest + 2 * i;
        g->earliest[i] = pair[g->pilots[pair[1]].clock < g->pilots[pair[0]].clock];
    }
}

static void settle_withheld(Guide *g, Pilot *p, double now)
{
    g->walker->logweight -= p->withheld_rate * (now - p->since);
    p->since = now;
    p->withheld_rate =
        p->withholding
            ? g->net->withheld[network_row(g->net, g->walker->state, p->var) - g->net->rows]
            : 0;
    if (p->tilted)
        p->withheld_rate +=
            tilt_exit_gap(g->walker->plan->model, g->net->model, p->var, g->walker->state);
}

static void urge(Guide *g, Pilot *p, double now)
{
    double deadline = p->leg->seen->time;
    bool there = p->leg->goal[g->walker->state[p->var]];
    p->urged_from = there ? NAN : now;
    set_clock(g, p, there ? INFINITY : now + (deadline - now) * random_uniform(&g->walker->random));
}

static void watch(Guide *g, Pilot *p, bool withholding, bool near)
{
    const Rule *cim = &g->net->model->vars[p->var].cim;
    g->net->nodes[p->var].watchers += withholding + near - p->withholding - p->near;
    for (int i = 0; withholding != p->withholding && i < cim->parents; i++)
        g->net->nodes[cim->parent[i]].watchers += withholding - p->withholding;
    p->withholding = withholding;
    p->near = near;
}

static void enter_leg(Guide *g, Pilot *p, const Leg *leg, double now)
{
    int free_table = g->walker->plan->steered->nodes[p->var].table;
    int table = leg ? leg->table : free_table;
    p->leg = leg;
    p->urged_from = NAN;
    watch(g, p, table != free_table || p->tilted, leg && leg->near <= now);
    if (g->net->nodes[p->var].table != table) {
        g->net->nodes[p->var].table = table;
        engine_set(g->walker->steered, p->var, g->walker->state[p->var]);
    }
    settle_withheld(g, p, now);
    if (p->near)
        urge(g, p, now);
    else
        set_clock(g, p, leg ? leg->near : INFINITY);
}

static void after_move(Guide *g, Stay stay)
{
    for (int i = 0; i < g->family[stay.var].count; i++)
        if (g->pilots[g->family[stay.var].pilot[i]].withholding)
            settle_withheld(g, &g->pilots[g->family[stay.var].pilot[i]], stay.until);
    Pilot *p = g->pilot_of[stay.var] < 0 ? NULL : &g->pilots[g->pilot_of[stay.var]];
    if (p && p->tilted)
        weigh(g, tilt_move_ratio(g->walker->plan->model, g->net->model, p->var, g->walker->state,
                                 stay.state));
    if (!p || !p->near)
        return;
    if (!isnan(p->urged_from)) {
        const int *state = g->walker->state;
        double q = network_row(g->net, state, p->var)[stay.state - state[p->var]].exit;
        double deadline = p->leg->seen->time;
        weigh(g, q * (deadline - p->urged_from) / (1 + q * (deadline - stay.until)));
    }
    urge(g, p, stay.until);
}

static void force(Guide *g, int v, int to)
{
    Walker *w = g->walker;
    Stay stay = {w->steered->time, v, w->state[v]};
    walker_record(w, stay);
    w->events++;
    engine_set(w->steered, v, to);
    after_move(g, stay);
}

/* Returns false if the variable must move and its parents do not let it. */
static bool ring_clock(Guide *g, Pilot *p)
{
    Walker *w = g->walker;
    if (!p->near) {
        watch(g, p, p->withholding, true);
        urge(g, p, p->clock);
        return true;
    }
    const Row *row = network_row(g->net, w->state, p->var);
    if (row->exit > 0)
        force(g, p->var, network_move(g->net, row, row->exit * random_uniform(&w->random)));
    else
        w->missed = p->leg;
    return row->exit > 0;
}

static bool run_until(Guide *g, double until)
{
    Walker *w = g->walker;
    Engine *engine = w->steered;
    while (engine->time < until) {
        Pilot *p = &g->pilots[g->earliest[1]];
        walker_advance(w, engine, MIN(p->clock, until));
        if (engine->stopped)
            after_move(g, w->stays[w->count - 1]);
        else if (engine->time == p->clock && p->clock < until && !ring_clock(g, p))
            return false;
    }
    return true;
}

/* An observed jump, whose rate joins the weight. */
static bool land(Guide *g, Pilot *p)
{
    const Variable *var = &g->net->model->vars[p->var];
    int row = rates_row_of(g->net->model, p->var, g->walker->state), to = -1;
    double rate = 0;
    for (const Move *m = var->table.moves + var->table.first[row];
         m < var->table.moves + var->table.first[row + 1]; m++)
        if (p->leg->landing[m->to]) {
            rate += m->rate;
            to = random_uniform(&g->walker->random) * rate <= m->rate ? (int)m->to : to;
        }
    if (to < 0)
        return false;
    weigh(g, rate);
    watch(g, p, p->withholding, false);
    force(g, p->var, to);
    return true;
}

bool guide_run(Guide *g)
{
    Walker *w = g->walker;
    const Route *route = w->plan->route;
    g->factor = 1;
    for (Pilot *p = g->pilots; p < g->pilots + g->count; p++) {
        w->missed = route->first[p->var];
        if (w->missed && !w->missed->viable[w->state[p->var]])
            return false;
        p->withheld_rate = 0;
        enter_leg(g, p, w->missed, 0);
    }
    for (const Leg *leg = route->legs; leg < route->legs + route->count; leg++) {
        Pilot *p = &g->pilots[g->pilot_of[leg->seen->var]];
        w->missed = leg;
        if (!run_until(g, leg->seen->time) || !leg->goal[w->state[p->var]] ||
            (leg->seen->jump && !land(g, p)))
            return false;
        enter_leg(g, p, leg->next, leg->seen->time);
    }
    for (Pilot *p = g->pilots; p < g->pilots + g->count; p++)
        settle_withheld(g, p, w->steered->time);
    w->logweight += log(g->factor);
    return isfinite(w->logweight);
}
