#include "query/view.h"

#include <math.h>

#include "base/alloc.h"
#include "math/underflow.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "query/truth.h"
#include "solve/classes.h"

/* Weights that span more than this may owe their mean to shares that a double cannot hold. */
#define STEEP 1e-200

size_t view_width(const View *view)
{
    return view->kind == VIEW_MEANS                                ? (size_t)view->means.count
           : view->kind == VIEW_ENTRIES || view->kind == VIEW_LOST ? 1
           : view->kind == VIEW_EVENT                              ? 2
           : view->kind == VIEW_CLASSES ? (size_t)view->classifier.classes
                                        : view->projection.size;
}

bool view_varies(const View *view, const Query *query)
{
    bool varies = view->kind == VIEW_EVENT && settings_affect(query->settings, view->event);
    for (int k = 0; k < view->means.count; k++)
        varies |= settings_affect(query->settings, view->means.var[k]);
    return varies || classifier_reads_parameter(&view->classifier);
}

/* A value that is not finite is an error only in a state that is reached; elsewhere it is 0. */
static double *evaluate(const Question *q, const Stage *stage, int symbol, const double *start)
{
    double *value = vector_new(stage->chain.op);
    statespace_evaluate(&stage->space, symbol, value);
    value[statespace_known(&stage->space)] = 0;
    bool is_event = symbol == stage->view->event;
    Classes classes = {0};
    for (size_t i = 0; i < stage->space.size; i++) {
        if (!chain_has(&stage->chain, i) || (is_event ? !isnan(value[i]) : isfinite(value[i])))
            continue;
        if (!classes.of)
            classes = classes_find(&stage->chain, start);
        if (classes.of[i] != CLASS_UNREACHED && stage->view->undefined) {
            *stage->view->undefined = true;
        } else if (classes.of[i] != CLASS_UNREACHED) {
            int *state = NEW(int, (size_t)stage->space.model->count);
            statespace_values(&stage->space, i, state);
            question_refuse(q, stage->space.model, symbol, state);
        }
        value[i] = 0;
    }
    free(classes.of);
    return value;
}

static void confine(Stage *stage, double *start, bool *undefined)
{
    char *alive = statespace_mask(&stage->space);
    char *event = truth_mask(&stage->space, stage->view->event, undefined);
    for (size_t i = 0; i < stage->space.size; i++)
        alive[i] = (char)(alive[i] && !event[i]);
    stage->chain = chain_make(stage->chain.op, alive);
    chain_confine(&stage->chain, start);
    free(event);
}

typedef struct {
    const Operator *op;
    char *event;
} Stopping;

static size_t read_stopped_row(const void *stopping, size_t state, Move *moves)
{
    const Stopping *s = stopping;
    return s->event[state] ? 0 : operator_row(s->op, state, moves);
}

/* Bands need each row in order, which two transpositions give. */
static void stop(Stage *stage, bool *undefined)
{
    Operator *op = stage->chain.op;
    Stopping s = {.op = op, .event = truth_mask(&stage->space, stage->view->event, undefined)};
    stage->stopped = rows_gather(op->n, op->nonzeros, op->widest, read_stopped_row, &s);
    sparse_sort(&stage->stopped);
    stage->chain = chain_make(operator_new(&stage->space, &stage->stopped), NULL);
    free(s.event);
}

/* From each state outside the event, the rate into it. */
static double *entry_rates(const Question *q, Stage *stage, const double *start)
{
    Operator *op = stage->chain.op;
    double *event = evaluate(q, stage, stage->view->event, start), *rate = vector_new(op);
    for (size_t i = 0; i < op->n; i++)
        event[i] = event[i] != 0;
    operator_weigh_exits(op, event, rate);
    stage->inside = NEW(char, op->n);
    for (size_t i = 0; i < op->n; i++) {
        stage->inside[i] = (char)event[i];
        rate[i] = stage->inside[i] ? 0 : rate[i];
    }
    vector_free(op, event);
    return rate;
}

static double *lost_state(const Stage *stage)
{
    double *weight = vector_new(stage->chain.op);
    weight[stage->space.size - 1] = 1;
    return weight;
}

static void weigh(const Question *q, Stage *stage, const View *view, const double *start)
{
    size_t count = view_width(view), n = stage->space.size;
    memory_require((double)n, 8 * (double)n * (double)count);
    double **weight = NEW(double *, count);
    stage->unit = NEW(double, count);
    for (size_t k = 0; k < count; k++) {
        double *w = weight[k] = view->kind == VIEW_LOST ? lost_state(stage)
                                : view->kind == VIEW_ENTRIES
                                    ? entry_rates(q, stage, start)
                                    : evaluate(q, stage, view->means.var[k], start);
        double largest = UNDERFLOW_LOSS, smallest = INFINITY;
        for (size_t i = 0; i < n; i++) {
            w[i] = chain_has(&stage->chain, i) ? w[i] : 0;
            largest = fmax(largest, fabs(w[i]));
            smallest = w[i] != 0 ? fmin(smallest, fabs(w[i])) : smallest;
        }
        stage->unit[k] = fmin(ldexp(1, ilogb(largest * (double)count) + 2), 0x1p1023);
        stage->steep |= smallest < STEEP * largest;
        vector_scale(w, 1 / stage->unit[k], n);
    }
    stage->projection = (Projection){.kind = PROJECT_WEIGHTS,
                                     .size = 2 * count + 1,
                                     .weight = weight,
                                     .has_sink = stage->chain.alive != NULL};
}

static double *first_law(const Subnet *subnet, const Stage *stage)
{
    double *start = vector_new(stage->chain.op);
    statespace_start(&stage->space, start);
    subnet_check_start(subnet, start);
    return start;
}

void stage_open(Stage *stage, const Subnet *subnet, const View *view, int setting, Operator *op,
                double **start)
{
    *stage = (Stage){
        .view = view, .space = subnet_space(subnet, setting), .projection = view->projection};
    stage->chain = chain_make(op, NULL);
    if (!*start)
        *start = first_law(subnet, stage);
    const Question *q = &subnet->query->question;
    bool undefined = false;
    if (view->stopped)
        stop(stage, &undefined);
    else if (q->passage && view->event >= 0)
        confine(stage, *start, &undefined);
    if (view->kind == VIEW_EVENT)
        stage->projection = q->passage ? (Projection){.kind = PROJECT_PASSAGE, .size = 2}
                                       : truth_projection(&stage->space, view->event, &undefined);
    if (view->kind == VIEW_CLASSES)
        stage->projection = classifier_projection(&view->classifier, &stage->space);
    if (undefined) /* which fails if such a state is reached */
        vector_free(stage->chain.op, evaluate(q, stage, view->event, *start));
    if (view->kind == VIEW_MEANS || view->kind == VIEW_ENTRIES || view->kind == VIEW_LOST)
        weigh(q, stage, view, *start);
    stage->projection.space = &stage->space;
}

void stage_close(Stage *stage, const View *view)
{
    for (size_t k = 0; stage->unit && k < view_width(view); k++)
        vector_free(stage->chain.op, stage->projection.weight[k]);
    if (view->kind == VIEW_EVENT || view->kind == VIEW_CLASSES) {
        free((void *)stage->projection.label);
        free(stage->projection.vars.var);
    }
    free((void *)stage->projection.weight);
    free((void *)stage->chain.alive);
    free(stage->unit);
    free(stage->inside);
    if (view->stopped) {
        operator_free(stage->chain.op);
        sparse_free(&stage->stopped);
    }
}

void stage_read(const Stage *stage, const View *view, const double *cells, double *out)
{
    for (size_t k = 0; k < view_width(view); k++) {
        out[k] = stage->unit ? stage->unit[k] * (cells[2 * k] - cells[2 * k + 1]) : cells[k];
        double share = stage->steep ? cells[2 * k] + cells[2 * k + 1] : 1;
        if (stage->unit && share < UNDERFLOW_LOSS && stage->unit[k] > 1 / STEEP)
            fail("a --mean is under 1e-290 of its formula's largest value, about %.0e, so doubles "
                 "cannot follow it: narrow the variable's range, or cap the formula with min",
                 stage->unit[k]);
        if (isnan(out[k]))
            fail("a --mean gains and loses without end, so it has no total at inf: ask for "
                 "--average");
    }
}
