#include "route.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

/* Further than this many mean waits from a deadline, a variable gets there as well by itself. */
#define NEAR_WAITS 2

/* The moves that a variable has in any configuration of its parents, listed by target. */
typedef struct {
    int size;
    int *first, *source;
    double slowest; /* of its exit rates that are not 0 */
} Graph;

static Graph reversed_moves(const Variable *var)
{
    const RateTable *table = rates_are_tabulated(var) ? &var->table : &var->formulas->moves;
    Graph g = {var->states.count, NEW(int, (size_t)var->states.count + 1),
               NEW(int, (size_t)table->move_count), INFINITY};
    for (int row = 0; row < table->rows; row++)
        g.slowest = table->exit[row] > 0 ? MIN(g.slowest, table->exit[row]) : g.slowest;
    for (int m = 0; m < table->move_count; m++)
        g.first[table->moves[m].to]++;
    for (int s = 1; s <= g.size; s++)
        g.first[s] += g.first[s - 1];
    for (int row = 0; row < table->rows; row++)
        for (int m = table->first[row]; m < table->first[row + 1]; m++)
            g.source[--g.first[table->moves[m].to]] = row % g.size;
    return g;
}

static bool admits(StateSet set, int state)
{
    return !set || set[state];
}

/* The states of `within` that can reach `goal` without leaving it. */
static char *lead_to(const Graph *g, StateSet goal, StateSet within)
{
    char *found = alloc_copy(goal, (size_t)g->size);
    int *queue = NEW(int, (size_t)g->size), count = 0;
    for (int s = 0; s < g->size; s++)
        if (found[s])
            queue[count++] = s;
    for (int i = 0; i < count; i++)
        for (int m = g->first[queue[i]]; m < g->first[queue[i] + 1]; m++)
            if (!found[g->source[m]] && admits(within, g->source[m])) {
                found[g->source[m]] = 1;
                queue[count++] = g->source[m];
            }
    free(queue);
    return found;
}

static void plan_leg(Leg *leg, const Graph *g, StateSet held)
{
    char *landing = NEW(char, (size_t)g->size), *goal = NEW(char, (size_t)g->size);
    for (int s = 0; s < g->size; s++) {
        landing[s] = (char)(admits(leg->seen->at, s) && (!leg->next || leg->next->viable[s]));
        if (!leg->seen->jump)
            goal[s] = (char)(landing[s] && admits(held, s));
        for (int m = g->first[s]; leg->seen->jump && landing[s] && m < g->first[s + 1]; m++)
            goal[g->source[m]] = (char)(admits(held, g->source[m]) && !leg->seen->at[g->source[m]]);
    }
    leg->landing = landing;
    leg->goal = goal;
    leg->near = leg->seen->time - NEAR_WAITS / g->slowest;
    leg->viable = leg->seen->time > 0 ? lead_to(g, goal, held) : goal;
    if (!memcmp(leg->viable, goal, (size_t)g->size))
        leg->near = INFINITY;
}

Route *route_plan(const Model *model, const Evidence *evidence)
{
    const Subject *subject = evidence->subjects;
    size_t vars = (size_t)model->count;
    Route *route = NEW(Route, 1);
    *route =
        (Route){evidence->file, subject->count, NEW(Leg, subject->count), NEW(const Leg *, vars)};
    Graph *graphs = NEW(Graph, vars);
    StateSet *holding = NEW(StateSet, vars), *held = NEW(StateSet, subject->count);
    for (size_t i = 0; i < subject->count; i++) {
        int v = subject->seen[i].var;
        if (!graphs[v].size)
            graphs[v] = reversed_moves(&model->vars[v]);
        held[i] = holding[v];
        holding[v] = subject->seen[i].after;
    }
    for (size_t i = subject->count; i-- > 0;) {
        int v = subject->seen[i].var;
        Leg *leg = &route->legs[i];
        *leg = (Leg){&subject->seen[i], .next = route->first[v]};
        plan_leg(leg, &graphs[v], held[i]);
        route->first[v] = leg;
        if (memchr(leg->goal, 1, (size_t)graphs[v].size))
            continue;
        bool lands = memchr(leg->landing, 1, (size_t)graphs[v].size);
        const Observation *culprit = lands || !leg->next ? leg->seen : leg->next->seen;
        fail_at((Place){evidence->file, culprit->line},
                "impossible evidence: no moves of '%.80s' lead here from the observations before",
                model->vars[v].name);
    }
    for (size_t v = 0; v < vars; v++) {
        free(graphs[v].first);
        free(graphs[v].source);
    }
    free(graphs);
    free(holding);
    free(held);
    return route;
}
