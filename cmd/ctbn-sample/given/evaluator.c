#include "given/evaluator.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/buckets.h"
#include "model/sensor.h"

#define MAX_TABLE 4096.0 /* rows */
#define ALL_TABLES 4e6

enum { MANY_PARENTS = 5 };

/* The variable under any setting, if it has a table of the same many parents under all. */
static const Variable *wide_table(const Settings *settings, int v)
{
    const Variable *found = NULL;
    for (int i = 0; i < settings->values.count; i++) {
        const Variable *var = settings->made[i] ? &settings->made[i]->vars[v] : NULL;
        if (!var)
            continue;
        VarSet own = rates_parents(var), first = rates_parents(found ? found : var);
        if (!rates_are_tabulated(var) || own.count < MANY_PARENTS || own.count != first.count ||
            memcmp(own.var, first.var, (size_t)own.count * sizeof *own.var) != 0)
            return NULL;
        found = var;
    }
    return found;
}

static void list_strides(EvaluatorPlan *plan, VarSet vars)
{
    int count = plan->settings->model->count;
    VarSet parents = {0};
    Stride *strides = NULL;
    plan->is_kept = NEW(bool, (size_t)count);
    for (const int *v = vars.var; v < vars.var + vars.count; v++) {
        const Variable *var = wide_table(plan->settings, *v);
        plan->is_kept[*v] = var != NULL;
        for (int i = 0; var && i < rates_parents(var).count; i++) {
            PUT(strides, parents.count, (Stride){.child = *v, .stride = rates_stride(var, i)});
            PUSH(parents.var, parents.count, rates_parents(var).var[i]);
        }
    }
    plan->stride = buckets_sort(strides, sizeof *strides, parents.var, parents.count, count,
                                &plan->first_stride);
    free(parents.var);
}

void evaluator_prepare(EvaluatorPlan *plan, VarSet vars)
{
    const Settings *settings = plan->settings;
    const Model *base = settings->model;
    double most = MIN(MAX_TABLE, ALL_TABLES / MAX(vars.count, 1) / settings->values.count);
    VarSet roots = {0};
    bool any = base->sensors.names.count > 0;
    for (const int *v = vars.var; v < vars.var + vars.count; v++) {
        bool evaluated = false;
        for (int i = 0; i < settings->values.count; i++) {
            Model *model = settings->made[i];
            if (model && !rates_are_tabulated(&model->vars[*v]))
                evaluated |= isinf(rates_count_rows(model, *v, most)) || !rates_tabulate(model, *v);
        }
        if (evaluated)
            varset_append(&roots, rates_symbols(&base->vars[*v]));
        plan->widest = MAX(plan->widest, (size_t)base->vars[*v].states.count);
        any |= evaluated;
    }
    for (int s = 0; s < base->sensors.names.count; s++)
        varset_append(&roots, base->sensors.item[s].uses);
    if (any)
        plan->formulas = tracker_plan(base, roots);
    VarSet tracked = any ? plan->formulas->program.symbols : (VarSet){0};
    for (int i = 0; i < tracked.count; i++)
        plan->move_work =
            MAX(plan->move_work, 10 + 1.2 * base->symbols->item[tracked.var[i]].expr.count);
    free(roots.var);
    list_strides(plan, vars);
}

Evaluator evaluator_new(const EvaluatorPlan *plan)
{
    return (Evaluator){.plan = plan,
                       .setting = -1,
                       .model = NULL,
                       .state = NEW(int, (size_t)plan->settings->model->count),
                       .config = NEW(int, (size_t)plan->settings->model->count),
                       .tracker = plan->formulas ? tracker_new(plan->formulas, false) : NULL,
                       .room = NEW(Move, plan->widest)};
}

void evaluator_free(Evaluator *evaluator)
{
    free(evaluator->state);
    free(evaluator->config);
    free(evaluator->room);
    if (evaluator->tracker)
        tracker_free(evaluator->tracker);
}

void evaluator_enter(Evaluator *evaluator, int setting)
{
    if (setting == evaluator->setting)
        return;
    evaluator->setting = setting;
    evaluator->model = evaluator->plan->settings->made[setting];
    ASSERT(evaluator->model);
    if (!evaluator->tracker)
        return;
    const Symbols *s = evaluator->model->symbols;
    memcpy(evaluator->tracker->value, s->value, (size_t)s->count * sizeof *s->value);
    tracker_reset(evaluator->tracker, evaluator->state);
}

Rates evaluator_compute(Evaluator *evaluator, int v)
{
    const Variable *var = &evaluator->model->vars[v];
    tracker_settle(evaluator->tracker);
    return rates_evaluate(var, evaluator->state[v], evaluator->tracker->value, evaluator->room);
}

double evaluator_log_chance(Evaluator *evaluator, const Observation *reading)
{
    tracker_settle(evaluator->tracker);
    return sensor_log_chance(evaluator->model, &evaluator->model->sensors.item[reading->sensor],
                             reading->labels, reading->reading, evaluator->tracker->value);
}
