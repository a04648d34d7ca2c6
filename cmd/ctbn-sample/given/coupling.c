#include "given/coupling.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "math/random.h"
#include "model/graph.h"

enum { TRIALS = 24, MAX_ARCS = 1 << 24 };
#define ZERO_RATIO 12.0     /* the logarithm that stands for the ratio of a rate to 0 */
#define SENSOR_COUPLING 2.0 /* between variables that one sensor reads */

static void add_coupling(CouplingGraph *graph, int a, int b, double strength)
{
    PUSH(graph->couplings[a].item, graph->couplings[a].count, (Coupling){b, strength});
    PUSH(graph->couplings[b].item, graph->couplings[b].count, (Coupling){a, strength});
}

/* Adds a row of rates to a vector by target. */
static void scatter(Rates rates, double *by_target)
{
    for (int m = 0; m < rates.count && !isnan(rates.exit); m++)
        by_target[rates.moves[m].to] = rates.moves[m].rate;
}

/* How well a path of this length tells two rows apart: by each move, and by their number. */
static double contrast(const double *a, const double *b, int size, double span)
{
    double ratio = 0, hellinger = 0;
    for (int s = 0; s < size; s++)
        if (a[s] != b[s]) {
            ratio = MAX(ratio, MIN(fabs(log(a[s] / b[s])), ZERO_RATIO));
            hellinger += pow(sqrt(a[s]) - sqrt(b[s]), 2);
        }
    return ratio + log1p(hellinger * span);
}

static int any_state(const Model *model, int v, Random *random)
{
    return (int)(random_uniform(random) * model->vars[v].states.count);
}

/* Changes one parent at a time, in random states. Some trials put most parents in their first
 * state, and some in their last, as a gate of many inputs is sensitive only there. */
static void measure(CouplingGraph *graph, const Findings *findings, Evaluator *evaluator, int v,
                    Random *random)
{
    const Model *model = &findings->initial.model;
    VarSet parents = graph->parents[v];
    int size = model->vars[v].states.count;
    double *row = NEW(double, 2 * (size_t)size), *other = row + size;
    double *mean = NEW(double, 2 * (size_t)parents.count), *most = mean + parents.count;
    for (int trial = 0; trial < TRIALS; trial++) {
        evaluator_enter(evaluator, findings->phases.phase[trial % findings->phases.count].setting);
        double lean = 2.0 * (trial + 0.5) / TRIALS - 1;
        for (const int *p = parents.var; p < parents.var + parents.count; p++)
            evaluator_set(evaluator, *p,
                          random_uniform(random) > fabs(lean)
                              ? any_state(model, *p, random)
                              : (lean > 0) * (model->vars[*p].states.count - 1));
        evaluator_set(evaluator, v, size <= TRIALS ? trial % size : any_state(model, v, random));
        scatter(evaluator_rates(evaluator, v), memset(row, 0, (size_t)size * sizeof *row));
        for (int i = 0; i < parents.count; i++) {
            int p = parents.var[i], was = evaluator->state[p], states = model->vars[p].states.count;
            evaluator_set(evaluator, p,
                          (was + 1 + (int)(random_uniform(random) * (states - 1))) % states);
            scatter(evaluator_rates(evaluator, v), memset(other, 0, (size_t)size * sizeof *other));
            evaluator_set(evaluator, p, was);
            double strength = contrast(row, other, size, findings->timeline.end - findings->begin);
            mean[i] += strength / TRIALS;
            most[i] = MAX(most[i], strength);
        }
    }
    for (int i = 0; i < parents.count; i++)
        graph->tightest = MAX(graph->tightest, most[i]);
    VarSet starters = {model->vars[v].initial.parents, model->vars[v].initial.parent};
    for (int i = 0; i < parents.count; i++)
        add_coupling(graph, v, parents.var[i],
                     mean[i] + most[i] / 2 +
                         (varset_position(starters, parents.var[i]) >= 0) * ZERO_RATIO);
    free(row);
    free(mean);
}

static void couple_sensed(CouplingGraph *graph, const Findings *findings)
{
    bool *done = NEW(bool, (size_t)findings->initial.model.sensors.names.count);
    const Timeline *t = &findings->timeline;
    for (Step *step = t->step; step < t->step + t->observed; step++) {
        if (step->kind != STEP_READ || done[step->row->sensor])
            continue;
        done[step->row->sensor] = true;
        VarSet read = step_variables(findings->evidence, step);
        for (int i = 1; i < read.count && varset_position(graph->vars, *read.var) >= 0; i++) {
            add_coupling(graph, read.var[i - 1], read.var[i], SENSOR_COUPLING);
            graph->most_sensed = MAX(graph->most_sensed, read.count);
        }
    }
    free(done);
}

static int compare_others(const void *a, const void *b)
{
    const Coupling *x = a, *y = b;
    return x->other != y->other ? x->other - y->other : COMPARE(x->strength, y->strength);
}

static int compare_strengths(const void *a, const void *b)
{
    const Coupling *x = a, *y = b;
    return x->strength != y->strength ? COMPARE(y->strength, x->strength) : x->other - y->other;
}

static void add_up(Couplings *couplings)
{
    if (!couplings->count)
        return;
    qsort(couplings->item, (size_t)couplings->count, sizeof(Coupling), compare_others);
    int distinct = 1;
    for (const Coupling *coupling = couplings->item + 1;
         coupling < couplings->item + couplings->count; coupling++)
        if (coupling->other == couplings->item[distinct - 1].other)
            couplings->item[distinct - 1].strength += coupling->strength;
        else
            couplings->item[distinct++] = *coupling;
    qsort(couplings->item, (size_t)(couplings->count = distinct), sizeof(Coupling),
          compare_strengths);
}

CouplingGraph coupling_graph_new(const Findings *findings, VarSet vars)
{
    const Model *model = &findings->initial.model;
    size_t count = (size_t)model->count, arcs = 0;
    CouplingGraph graph = {.vars = vars,
                           .parents = NEW(VarSet, count),
                           .children = NEW(VarSet, count),
                           .couplings = NEW(Couplings, count)};
    for (const int *v = vars.var; v < vars.var + vars.count; v++) {
        VarSet *parents = &graph.parents[*v], own = graph_parents(model, *v);
        const Rule *initial = &model->vars[*v].initial;
        varset_append(parents, own);
        varset_append(parents, (VarSet){.count = initial->parents, .var = initial->parent});
        free(own.var);
        varset_sort(parents);
        if ((arcs += (size_t)parents->count) > MAX_ARCS)
            fail("the observed variables and their ancestors have over 2^24 arcs among them, which "
                 "is past the limit for sampling given evidence");
        for (const int *p = parents->var; p < parents->var + parents->count; p++)
            PUSH(graph.children[*p].var, graph.children[*p].count, *v);
    }
    return graph;
}

void coupling_measure(CouplingGraph *graph, const Findings *findings, Evaluator *evaluator)
{
    VarSet vars = graph->vars;
    Random random;
    random_start(&random, 0, 0);
    for (int i = 0; i < vars.count; i++)
        graph->couplings[vars.var[i]].count = 0;
    for (int i = 0; i < vars.count; i++)
        measure(graph, findings, evaluator, vars.var[i], &random);
    couple_sensed(graph, findings);
    for (int i = 0; i < vars.count; i++)
        add_up(&graph->couplings[vars.var[i]]);
}

void coupling_graph_free(CouplingGraph *graph)
{
    for (const int *v = graph->vars.var; v < graph->vars.var + graph->vars.count; v++) {
        free(graph->parents[*v].var);
        free(graph->children[*v].var);
        free(graph->couplings[*v].item);
    }
    free(graph->parents);
    free(graph->children);
    free(graph->couplings);
    free(graph->vars.var);
}
