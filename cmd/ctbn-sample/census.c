#include "census.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "model/joint.h"
#include "paths/observer.h"

enum { PROPOSALS_PER_LOOK = 2, VARIABLES_PER_PROPOSAL = 4 }; /* what a look at the state costs */

struct Census {
    Study *study;
    Walker *walker;
    const double *times;
    size_t windows, cells;
    VarSet read;
    int *offset;     /* by variable: its first cell, or its stride in a joint law; -1 if not read */
    int64_t *change; /* by window and cell, with one more window */
    int64_t *seen;   /* for marginals: the same, counted in single windows */
    double *sums;    /* for means: by mean, the values in each window, then their squares */
    double trajectories;
    Observer observer;
    int *state; /* as of the last move that was counted */
    Stay stays[ENGINE_MAX_RUN];

    /* Of the trajectory at hand. */
    size_t window; /* the first that is not past */
    bool open;     /* its state has been added from some window on, and not yet taken away */
    int cell;      /* of a joint law or an event */
};

bool census_suits(const Study *study)
{
    bool has_all_cells = study->totals->cells.count > CELL_FIRST_STATE;
    return study->totals->mode == TOTALS_INSTANTS && has_all_cells;
}

Census *census_new(Study *study, Walker *walker)
{
    const Model *model = study->model;
    const Totals *totals = study->totals;
    Census *c = NEW(Census, 1);
    *c = (Census){study,
                  walker,
                  totals->times.sorted,
                  totals->windows,
                  (size_t)totals->cells.count - CELL_FIRST_STATE,
                  study_variables(study),
                  memset(NEW(int, (size_t)model->count), 0xff, (size_t)model->count * sizeof(int)),
                  .state = NEW(int, (size_t)model->count)};
    for (int i = 0, next = totals->joint; i < c->read.count; i++) {
        int size = model->vars[c->read.var[i]].states.count;
        c->offset[c->read.var[i]] = next;
        next = study->formulas ? 0 : totals->joint ? next * size : next + size;
    }
    if (totals->means)
        c->sums = NEW(double, 2 * c->cells * c->windows);
    else
        c->change = NEW(int64_t, c->cells * (c->windows + 1));
    if (!study->formulas && !totals->joint)
        c->seen = NEW(int64_t, c->cells * c->windows);
    if (study->formulas)
        c->observer = observer_new(study, c->state);
    return c;
}

static inline bool has_lanes(const Census *c)
{
    return c->seen != NULL;
}

static void add_means(Census *c, size_t end)
{
    for (size_t i = 0; i < c->cells; i++) {
        double value = (int)i < c->study->question->means.count
                           ? observer_mean(&c->observer, (int)i)
                           : c->observer.entries;
        double *sums = c->sums + 2 * i * c->windows;
        for (size_t window = c->window; window < end; window++) {
            sums[window] += value;
            sums[c->windows + window] += value * value;
        }
    }
}

/* For all but marginals: the state has held through the windows before `end`. */
static void hold(Census *c, size_t end)
{
    if (end == c->window)
        return;
    if (c->study->formulas) {
        observer_settle(&c->observer);
        c->cell = c->observer.inside;
    }
    if (c->sums) {
        add_means(c, end);
    } else {
        c->change[c->window * c->cells + (size_t)c->cell]++;
        c->change[end * c->cells + (size_t)c->cell]--;
    }
    c->window = end;
}

static inline void add_lanes(Census *c, int64_t *restrict counts, int sign)
{
    const int *state = c->walker->state;
    counts += c->window * c->cells;
    for (const int *v = c->read.var, *end = v + c->read.count; v < end; v++)
        counts[c->offset[*v] + state[*v]] += sign;
}

/* Takes in the whole of the walker's state. */
static void look(Census *c, int phase, bool anew)
{
    const int *state = c->walker->state;
    c->cell = 0;
    for (const int *v = c->read.var; v < c->read.var + c->read.count; v++) {
        c->state[*v] = state[*v];
        c->cell += c->offset[*v] * state[*v];
    }
    if (c->study->formulas)
        observer_look(&c->observer, phase, anew);
}

static inline size_t first_window_from(const Census *c, double time)
{
    size_t window = c->window, steps = 0;
    while (window < c->windows && c->times[window] < time && steps++ < 8)
        window++;
    return steps > 8 ? count_below(c->times, c->windows, sizeof *c->times, time) : window;
}

static void count_moves(Census *c, size_t count, const int *entered)
{
    const Question *q = c->study->question;
    bool lanes = has_lanes(c);
    for (size_t i = 0; i < count; i++) {
        const Stay *stay = &c->stays[i];
        int offset = c->offset[stay->var];
        if (offset < 0)
            continue;
        size_t window = first_window_from(c, stay->until);
        if (lanes) {
            int64_t *change = c->change + (c->window = window) * c->cells + offset;
            change[stay->state]--;
            change[entered[i]]++;
            continue;
        }
        hold(c, window);
        c->state[stay->var] = entered[i];
        c->cell += offset * (entered[i] - stay->state);
        if (c->study->formulas)
            tracker_move(c->observer.tracker, stay->var, entered[i]);
        if (q->passage || q->entries)
            observer_settle(&c->observer);
    }
}

/* Move by move. */
static void follow(Census *c, double until)
{
    Engine *engine = c->walker->engine;
    if (!c->open && has_lanes(c))
        add_lanes(c, c->change, 1);
    else if (!c->open)
        look(c, -1, false);
    c->open = true;
    size_t count = engine_run(engine, until, c->stays,
                              c->study->question->passage ? ENGINE_PROPOSALS : ENGINE_MAX_RUN);
    c->walker->events += (double)count;
    count_moves(c, count, engine->entered);
    if (count == ENGINE_MAX_RUN)
        walker_show_progress(c->walker, engine->time);
}

/* Brings the windows up to a time, in the state as it is. */
static void catch_up(Census *c, double time)
{
    size_t window = first_window_from(c, time);
    if (has_lanes(c))
        c->window = window;
    else
        hold(c, window);
}

/* From window to window, with only a look at the state in each. */
static void skip(Census *c, double until)
{
    Engine *engine = c->walker->engine;
    if (c->open) {
        catch_up(c, engine->time);
        if (has_lanes(c))
            add_lanes(c, c->change, -1);
    }
    c->open = false;
    while (engine->pool_only && c->window < c->windows && engine->time < until) {
        c->walker->events += engine_skip(engine, MIN(until, c->times[c->window]));
        if (engine->time < c->times[c->window] || engine->time == walker_phase_end(c->walker))
            continue;
        if (has_lanes(c)) {
            add_lanes(c, c->seen, 1);
            c->window++;
        } else {
            look(c, -1, false);
            hold(c, c->window + 1);
        }
    }
    walker_show_progress(c->walker, engine->time);
}

static bool may_skip(const Census *c)
{
    const Engine *engine = c->walker->engine;
    const Question *q = c->study->question;
    double proposals = engine->pool->rate * c->times[c->windows - 1] / (double)c->windows;
    return engine->pool_only && !q->passage && !q->entries &&
           proposals > PROPOSALS_PER_LOOK + (double)c->read.count / VARIABLES_PER_PROPOSAL;
}

void census_draw(Census *c, uint64_t id)
{
    Walker *w = c->walker;
    double last = c->times[c->windows - 1];
    walker_open_stream(w, id);
    walker_start(w);
    c->window = 0;
    c->open = !has_lanes(c);
    if (c->open)
        look(c, 0, true);
    while (!(c->study->question->passage && c->observer.inside)) {
        if (w->engine->time == walker_phase_end(w)) {
            if (c->open)
                catch_up(c, w->engine->time);
            walker_next_phase(w);
            if (!has_lanes(c))
                look(c, w->phase, false);
        }
        if (w->engine->time >= last)
            break;
        if (may_skip(c))
            skip(c, MIN(last, walker_phase_end(w)));
        else
            follow(c, MIN(last, walker_phase_end(w)));
    }
    if (!has_lanes(c))
        hold(c, c->windows);
    else if (!c->open)
        add_lanes(c, c->change, 1);
    c->trajectories++;
}

void census_flush(Census *c)
{
    Totals *totals = c->study->totals;
    double n = c->trajectories;
    for (size_t window = 0; window < c->windows; window++) {
        for (int cell = 0; cell < CELL_FIRST_STATE; cell++)
            totals_add(totals, cell, window, 0, (Moments){n, n, n}, 1);
        for (size_t i = 0; i < c->cells; i++) {
            double sum, squares;
            if (c->sums) {
                sum = c->sums[2 * i * c->windows + window];
                squares = c->sums[(2 * i + 1) * c->windows + window];
            } else {
                sum = squares = (double)(c->change[window * c->cells + i] +
                                         (c->seen ? c->seen[window * c->cells + i] : 0));
                c->change[(window + 1) * c->cells + i] += c->change[window * c->cells + i];
            }
            totals_add(totals, CELL_FIRST_STATE + (int)i, window, 0, (Moments){sum, squares, sum},
                       1);
        }
    }
    if (c->sums)
        memset(c->sums, 0, 2 * c->cells * c->windows * sizeof *c->sums);
    else
        memset(c->change, 0, c->cells * (c->windows + 1) * sizeof *c->change);
    if (c->seen)
        memset(c->seen, 0, c->cells * c->windows * sizeof *c->seen);
    totals->trajectories += n;
    totals->latest = c->walker->plan->horizon;
    c->trajectories = 0;
}
