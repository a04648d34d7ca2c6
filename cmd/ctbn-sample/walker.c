#include "walker.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "guide.h"

/* With evidence a trajectory is held back until it is known to count, and with what weight. One
 * that outgrows HELD_STAYS is drawn a second time instead. */
enum { LIVE_STAYS = 1 << 10, HELD_STAYS = 1 << 20, MIN_ATTEMPTS = 30 };
#define MAX_WORK 2e8 /* in events, for one trajectory: some seconds */

Walker *walker_new(const Plan *plan, TrajectorySink sink)
{
    size_t vars = (size_t)plan->model->count;
    Walker *w = NEW(Walker, 1);
    *w = (Walker){plan, sink, .state = NEW(int, vars), .opening = NEW(int, vars),
                  .room = plan->route ? HELD_STAYS : LIVE_STAYS + 1};
    w->stays = NEW(Stay, w->room);
    w->engines = NEW(Engine *, (size_t)plan->settings->values.count);
    if (plan->steered) {
        Network *own = alloc_copy(plan->steered, sizeof *own);
        own->nodes = alloc_copy(own->nodes, vars * sizeof(Node));
        w->steered = engine_new(own, &w->random, w->state);
        w->guide = guide_new(w, own);
    } else if (plan->route) {
        w->held = NEW(StateSet, vars);
    }
    return w;
}

void walker_show_progress(const Walker *w, double time)
{
    const Plan *plan = w->plan;
    report_progress("trajectories",
                    (double)(w->id - plan->first) + time / fmax(plan->horizon, 1e-300),
                    (double)plan->count);
}

static void spill(Walker *w)
{
    walker_show_progress(w, w->stays[w->count - 1].until);
    if (w->live)
        w->sink.stays(w->sink.context, w->stays, w->count);
    w->overflowed = true;
    w->count = 0;
}

void walker_record(Walker *w, Stay stay)
{
    if (w->count == w->room)
        spill(w);
    w->stays[w->count++] = stay;
}

static void keep_remainder(Walker *w, const Engine *engine)
{
    Stay stay = w->stays[w->count - 1];
    const Variable *var = &w->plan->model->vars[stay.var];
    if (!w->plan->study)
        fail("at time %.6g, '%.80s' leaves '%.80s' after a wait too short for the digits of a "
             "written time: use --totals, or more trajectories with a shorter -T",
             stay.until, var->name, var->states.key[stay.state]);
    w->stays[w->count - 1] = (Stay){engine->low, CLOCK_REMAINDER};
    w->stays[w->count++] = stay;
}

static void enter_phase(Walker *w, int phase)
{
    const Phase *next = &w->plan->schedule.phase[w->phase = phase];
    if (!w->engines[next->setting])
        w->engines[next->setting] =
            engine_new(w->plan->networks[next->setting], &w->random, w->state);
    w->plain = w->engines[next->setting];
    engine_start(w->plain);
    w->plain->time = w->plain->since = next->from;
}

double walker_phase_end(const Walker *w)
{
    const Schedule *schedule = &w->plan->schedule;
    return w->phase + 1 < schedule->count ? schedule->phase[w->phase + 1].from : INFINITY;
}

void walker_next_phase(Walker *w)
{
    enter_phase(w, w->phase + 1);
}

const Stay *walker_advance(Walker *w, Engine *engine, double until)
{
    if (w->count + 1 >= w->room)
        spill(w);
    Stay *first = w->stays + w->count;
    size_t count = engine_run(engine, until, first, MIN(w->room - 1 - w->count, LIVE_STAYS));
    w->count += count;
    w->events += (double)count;
    if (engine->brief)
        keep_remainder(w, engine);
    return first;
}

static const Stay *advance_freely(Walker *w, double until)
{
    if (w->plain->time == walker_phase_end(w))
        walker_next_phase(w);
    return walker_advance(w, w->plain, MIN(until, walker_phase_end(w)));
}

/* Draws from an initial law, within `viable` if given. Returns the probability of that set. */
static double draw_start(Walker *w, const Model *model, int v, StateSet viable)
{
    const Variable *var = &model->vars[v];
    int size = var->states.count;
    double u = random_uniform(&w->random), mass = viable ? 0 : 1;
    w->state[v] = (int)(u * size);
    if (!var->start && !viable)
        return 1;
    if (viable)
        for (int s = 0; s < size; s++)
            mass += viable[s] * model_start(model, v, w->state, s);
    u *= mass;
    for (int s = 0; s < size; s++) {
        double p = viable && !viable[s] ? 0 : model_start(model, v, w->state, s);
        w->state[v] = p > 0 ? s : w->state[v];
        u -= p;
        if (u < 0)
            break;
    }
    return mass;
}

static void burn_in(Walker *w)
{
    enter_phase(w, 0);
    Engine *engine = w->plain;
    for (size_t left = (size_t)w->plan->burn_in; left && engine->time < INFINITY;)
        left -= engine_run(engine, INFINITY, w->stays, MIN(left, LIVE_STAYS));
    for (engine->time = engine->since = 0; engine->time < w->plan->burn_in_time;)
        w->events += (double)engine_run(engine, w->plan->burn_in_time, w->stays, LIVE_STAYS);
}

static bool start(Walker *w)
{
    const Plan *plan = w->plan;
    bool burning = plan->burn_in || plan->burn_in_time > 0;
    bool steered = plan->route && plan->steered && !burning;
    const Model *model = steered ? plan->steered->model : plan->model;
    w->logweight = 0;
    for (int i = 0; i < plan->active.count; i++) {
        int v = plan->start_order[i];
        w->missed = steered ? plan->route->first[v] : NULL;
        double weight = draw_start(w, model, v, w->missed ? w->missed->viable : NULL);
        if (weight == 0)
            return false;
        if (model->vars[v].start != plan->model->vars[v].start)
            weight *= model_start(plan->model, v, w->state, w->state[v]) /
                      model_start(model, v, w->state, w->state[v]);
        if (weight != 1)
            w->logweight += log(weight);
    }
    if (burning)
        burn_in(w);
    if (!plan->study)
        memcpy(w->opening, w->state, (size_t)plan->model->count * sizeof(int));
    return true;
}

/* Rejection: runs freely up to the last observation, and stops at the first disagreement. */
static bool agrees(Walker *w)
{
    const Route *route = w->plan->route;
    memset(w->held, 0, (size_t)w->plan->model->count * sizeof *w->held);
    for (const Leg *leg = route->legs; leg < route->legs + route->count; leg++) {
        w->missed = leg;
        while (w->plain->time < leg->seen->time) {
            const Stay *stay = advance_freely(w, leg->seen->time);
            for (; stay < w->stays + w->count; stay++)
                if (stay->var != CLOCK_REMAINDER && w->held[stay->var] &&
                    !w->held[stay->var][stay->state])
                    return false;
        }
        if (!leg->goal[w->state[leg->seen->var]])
            return false;
        w->held[leg->seen->var] = leg->seen->after;
    }
    return true;
}

/* With `logweight`, the trajectory is known to count, and streams to the sink. */
static bool attempt(Walker *w, const double *logweight)
{
    const Plan *plan = w->plan;
    w->live = logweight != NULL;
    w->count = 0;
    w->overflowed = false;
    if (!start(w))
        return false;
    if (logweight)
        w->sink.begin(w->sink.context, 0, *logweight);
    if (plan->steered) {
        engine_start(w->steered);
        if (!guide_run(w->guide))
            return false;
    }
    enter_phase(w, 0);
    if (plan->steered) /* past the evidence, all runs freely */
        w->plain->time = w->plain->since = w->steered->time;
    else if (plan->route && !agrees(w))
        return false;
    while (w->plain->time < plan->horizon)
        advance_freely(w, plan->horizon);
    for (const int *v = plan->active.var; v < plan->active.var + plan->active.count; v++)
        walker_record(w, (Stay){plan->horizon, *v, w->state[*v]});
    return true;
}

/* Leaves the random stream where the attempt that succeeded began. */
static void find_agreement(Walker *w)
{
    const Plan *plan = w->plan;
    const Leg *furthest = plan->route->legs;
    double events = w->events, overhead = 20.0 + plan->model->count + (double)plan->burn_in;
    for (int64_t attempts = 1;; attempts++) {
        Random before = w->random;
        w->attempts++;
        if (attempt(w, NULL)) {
            w->random = before;
            return;
        }
        if (w->missed && w->missed > furthest)
            furthest = w->missed;
        if (attempts >= MIN_ATTEMPTS && w->events - events + overhead * (double)attempts > MAX_WORK)
            fail_at((Place){plan->route->file, furthest->seen->line},
                    "none of %.0f draws got past this row: the evidence is impossible, or "
                    "acceptance is hopeless; try %sctbn-expm --evidence",
                    (double)attempts, plan->steered ? "" : "--method importance or ");
    }
}

static void open_stream(Walker *w, uint64_t id)
{
    w->id = id;
    random_start(&w->random, w->plan->seed, id);
    if (id % 256 == 0)
        walker_show_progress(w, 0);
}

void walker_begin(Walker *w, uint64_t id)
{
    open_stream(w, id);
    start(w);
    enter_phase(w, 0);
}

void walker_draw(Walker *w, uint64_t id)
{
    open_stream(w, id);
    double logweight = 0;
    if (w->plan->route) {
        find_agreement(w);
        logweight = w->logweight;
    }
    if (!w->plan->route || w->overflowed)
        attempt(w, &logweight);
    else
        w->sink.begin(w->sink.context, 0, logweight);
    w->sink.stays(w->sink.context, w->stays, w->count);
    w->sink.end(w->sink.context, w->plan->horizon);
}
