#include "model/tracker.h"

#include <math.h>

#include "base/alloc.h"

/* Counts the readers of each node into `first`, or, counting down again, lists them. */
static void link_readers(TrackerPlan *plan, const int *place)
{
    const Program *program = &plan->program;
    for (int i = program->symbols.count; i-- > 0;) {
        VarSet uses = plan->model->symbols->item[program->symbols.var[i]].uses;
        for (int k = program->var[i] < 0 ? 0 : -1; k < uses.count; k++) {
            int node = k < 0 ? program->var[i] : plan->model->count + place[uses.var[k]];
            if (plan->reader)
                plan->reader[--plan->first[node]] = i;
            else
                plan->first[node]++;
        }
    }
}

TrackerPlan *tracker_plan(const Model *model, VarSet roots)
{
    TrackerPlan *plan = NEW(TrackerPlan, 1);
    *plan = (TrackerPlan){model, program_make(model, roots, INFINITY)};
    int nodes = model->count + plan->program.symbols.count;
    int *place = NEW(int, (size_t)model->symbols->count);
    for (int i = 0; i < plan->program.symbols.count; i++)
        place[plan->program.symbols.var[i]] = i;
    plan->first = NEW(int, (size_t)nodes + 1);
    link_readers(plan, place);
    for (int node = 0; node < nodes; node++)
        plan->first[node + 1] += plan->first[node];
    plan->reader = NEW(int, (size_t)plan->first[nodes]);
    link_readers(plan, place);
    free(place);
    return plan;
}

Tracker *tracker_new(const TrackerPlan *plan, bool lists_changes)
{
    const Symbols *s = plan->model->symbols;
    size_t places = (size_t)plan->program.symbols.count;
    Tracker *t = NEW(Tracker, 1);
    *t = (Tracker){plan, alloc_copy(s->value, (size_t)s->count * sizeof *s->value),
                   NEW(bool, places), .heap = NEW(int, places + 1),
                   .changed = lists_changes ? NEW(int, places) : NULL};
    return t;
}

void tracker_free(Tracker *t)
{
    free(t->value);
    free(t->queued);
    free(t->heap);
    free(t->changed);
    free(t);
}

void tracker_reset(Tracker *t, const int *state)
{
    for (; t->waiting; t->waiting--)
        t->queued[t->heap[t->waiting]] = false;
    t->changes = 0;
    program_run(t->plan->model, &t->plan->program, state, t->value);
}

/* The heap gives the earliest place first, so each symbol is computed once, after all it uses. */
static inline void enqueue(Tracker *t, int place)
{
    if (t->queued[place])
        return;
    t->queued[place] = true;
    int i = ++t->waiting;
    for (; i > 1 && t->heap[i / 2] > place; i /= 2)
        t->heap[i] = t->heap[i / 2];
    t->heap[i] = place;
}

static inline int dequeue(Tracker *t)
{
    int top = t->heap[1], last = t->heap[t->waiting--], i = 1;
    for (int child; (child = 2 * i) <= t->waiting; i = child) {
        child += child < t->waiting && t->heap[child + 1] < t->heap[child];
        if (t->heap[child] > last)
            break;
        t->heap[i] = t->heap[child];
    }
    t->heap[i] = last;
    t->queued[top] = false;
    return top;
}

static inline void assign(Tracker *t, int place, double value)
{
    const TrackerPlan *plan = t->plan;
    double *old = &t->value[plan->program.symbols.var[place]];
    if (*old == value)
        return;
    *old = value;
    if (t->changed)
        t->changed[t->changes++] = place;
    const int *first = plan->first + plan->model->count + place;
    for (int k = first[0]; k < first[1]; k++)
        enqueue(t, plan->reader[k]);
}

static inline const Symbol *symbol_at(const TrackerPlan *plan, int place)
{
    return &plan->model->symbols->item[plan->program.symbols.var[place]];
}

void tracker_move(Tracker *t, int v, int to)
{
    const TrackerPlan *plan = t->plan;
    for (int k = plan->first[v]; k < plan->first[v + 1]; k++)
        assign(t, plan->reader[k], symbol_in_state(symbol_at(plan, plan->reader[k]), to));
}

void tracker_settle(Tracker *t)
{
    while (t->waiting) {
        int place = dequeue(t);
        assign(t, place, expr_evaluate(symbol_at(t->plan, place)->expr, t->value));
    }
}
