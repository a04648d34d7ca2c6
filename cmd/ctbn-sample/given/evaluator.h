/* A state of the whole network, in which rates and the chances of readings can be asked for. */
#ifndef GIVEN_EVALUATOR_H
#define GIVEN_EVALUATOR_H

#include "evidence/observation.h"
#include "evidence/schedule.h"
#include "model/rates.h"
#include "model/tracker.h"

/* What a step in a parent's state adds to the number of a child's configuration. */
typedef struct {
    int child, stride;
} Stride;

/* What all threads share. */
typedef struct {
    Settings *settings;
    TrackerPlan *formulas; /* of the sensors, and of the rates that have no table; or NULL */
    size_t widest;         /* of the rows */
    double move_work;      /* for the formulas after a move, in about nanoseconds */
    /* The configurations of tables with many parents are kept up to date, and not summed anew. */
    bool *is_kept;     /* by variable */
    int *first_stride; /* by parent, and one more */
    Stride *stride;
} EvaluatorPlan;

typedef struct {
    const EvaluatorPlan *plan;
    int setting;
    const Model *model;  /* under that */
    int *state, *config; /* by variable; the latter where it is kept */
    Tracker *tracker;
    Move *room;
} Evaluator;

/* Tabulates what it can of these variables, under every setting that has been made. */
void evaluator_prepare(EvaluatorPlan *plan, VarSet vars);

Evaluator evaluator_new(const EvaluatorPlan *plan);
void evaluator_free(Evaluator *evaluator);
void evaluator_enter(Evaluator *evaluator, int setting);
/* The part of evaluator_rates that is no table. */
Rates evaluator_compute(Evaluator *evaluator, int v);
double evaluator_log_chance(Evaluator *evaluator, const Observation *reading);

static inline void evaluator_set(Evaluator *evaluator, int v, int state)
{
    const EvaluatorPlan *plan = evaluator->plan;
    int step = state - evaluator->state[v];
    if (!step)
        return;
    if (evaluator->tracker)
        tracker_move(evaluator->tracker, v, state);
    for (int i = plan->first_stride[v]; i < plan->first_stride[v + 1]; i++)
        evaluator->config[plan->stride[i].child] += step * plan->stride[i].stride;
    evaluator->state[v] = state;
}

/* The exit rate is NaN where a rate is invalid. */
static inline Rates evaluator_rates(Evaluator *evaluator, int v)
{
    const Variable *var = &evaluator->model->vars[v];
    if (evaluator->plan->is_kept[v])
        return rates_of_row(var, rates_first_row(var, evaluator->config[v]) + evaluator->state[v]);
    return rates_are_tabulated(var) ? rates_in_state(evaluator->model, v, evaluator->state)
                                    : evaluator_compute(evaluator, v);
}

#endif
