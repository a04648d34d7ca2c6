/* Solves each part that a query needs, and puts their results together. */
#include "base/alloc.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "query/event.h"
#include "query/subnet_plan.h"
#include "query/subnet_solve.h"

typedef struct {
    const Query *query;
    Answer answer;
    size_t *column; /* by variable: where its marginal starts, or its stride in the joint law */
    bool *pending;  /* by variable: chosen, and in no part so far */
    Outcomes outcomes;
    double tolerance; /* for each part */
} Assembly;

static size_t size_of(const Query *query, int v)
{
    return (size_t)query->source.model->vars[v].states.count;
}

static void take_marginals(Assembly *a, VarSet set, View view)
{
    view.kind = VIEW_MARGINALS;
    for (int i = 0; i < set.count; i++)
        view.size += size_of(a->query, set.var[i]);
    Answer part = part_solve(a->query, set, &view, NULL, a->tolerance);
    const double *from = part.values;
    for (size_t row = 0; row < part.rows; row++)
        for (int i = 0; i < set.count; from += size_of(a->query, set.var[i++]))
            if (joint_position(view.vars, i) >= 0)
                vector_copy(a->answer.values + row * a->answer.width + a->column[set.var[i]], from,
                            size_of(a->query, set.var[i]));
    free(part.values);
}

static void take_joint(Assembly *a, VarSet set, View view, VarSet own)
{
    view.size = 1;
    for (int i = 0; i < own.count; i++)
        view.size *= size_of(a->query, own.var[i]);
    Answer part = part_solve(a->query, set, &view, NULL, a->tolerance);
    for (size_t cell = 0; cell < a->answer.width; cell++) {
        size_t index = part.width == a->answer.width ? cell : 0;
        for (int i = own.count; part.width < a->answer.width && i-- > 0;) {
            size_t size = size_of(a->query, own.var[i]);
            index = index * size + cell / a->column[own.var[i]] % size;
        }
        for (size_t row = 0; row < part.rows; row++)
            a->answer.values[row * a->answer.width + cell] *= part.values[row * part.width + index];
    }
    free(part.values);
}

static void take_event(Assembly *a, VarSet set, View view, VarSet own)
{
    Outcomes more = {0};
    uint32_t *label = event_label(a->query, own, &more.masks);
    view.label = label;
    view.size = (size_t)more.masks.count;
    more.law = part_solve(a->query, set, &view, NULL, a->tolerance);
    event_combine(a->query, &a->outcomes, &more, a->pending);
    free(label);
    free(more.law.values);
    names_free(&more.masks);
}

static void take_passage(Assembly *a, VarSet set, View view, bool first)
{
    view.kind = VIEW_PASSAGE;
    view.size = 2;
    char *alive = event_avoided(a->query, view.model, set);
    Answer part = part_solve(a->query, set, &view, alive, a->tolerance);
    for (size_t row = 0; row < part.rows; row++) {
        double *so_far = a->answer.values + 2 * row, *more = part.values + 2 * row;
        so_far[1] = first ? more[1] : so_far[1] + so_far[0] * more[1];
        so_far[0] = first ? more[0] : so_far[0] * more[0];
    }
    free(alive);
    free(part.values);
}

static void take_part(Assembly *a, VarSet set, bool first)
{
    const Query *query = a->query;
    Model *model = query->source.model;
    View view = {VIEW_JOINT, query->source.matrix.n ? model : joint_part(model, set, NULL)};
    VarSet own = {0};
    for (int i = 0; i < set.count; i++)
        if (a->pending[set.var[i]]) {
            a->pending[set.var[i]] = false;
            PUSH(view.vars.var, view.vars.count, i);
            PUSH(own.var, own.count, set.var[i]);
        }
    if (!own.count) { /* only the evidence needs this part: for its likelihood, which may be 0 */
        Answer part = part_solve(query, set, &view, NULL, a->tolerance);
        if (query->ask == ASK_LOGLIK)
            vector_add(a->answer.values, 1, part.values, part.rows);
        free(part.values);
    } else if (query->ask == ASK_MARGINALS) {
        take_marginals(a, set, view);
    } else if (query->ask == ASK_JOINT) {
        take_joint(a, set, view, own);
    } else if (query->ask == ASK_EVENT) {
        take_event(a, set, view, own);
    } else {
        take_passage(a, set, view, first);
    }
    free(own.var);
    free(view.vars.var);
}

static Assembly start_assembly(const Query *query)
{
    size_t vars = (size_t)query->source.model->count, rows = (size_t)MAX(query->evidence.count, 1);
    Assembly a = {query, .column = NEW(size_t, vars), .pending = NEW(bool, vars)};
    rows *= query->ask == ASK_LOGLIK ? 1 : query->times.distinct;
    double width = query->ask == ASK_MARGINALS ? 0 : query->events ? 2 : 1;
    for (int i = 0; i < query->chosen.count; i++) {
        int v = query->chosen.var[i];
        a.pending[v] = true;
        a.column[v] = (size_t)MIN(width, JOINT_MAX_STATES);
        if (query->ask == ASK_MARGINALS)
            width += (double)size_of(query, v);
        else if (query->ask == ASK_JOINT)
            width *= (double)size_of(query, v);
    }
    budget_require(query->ask == ASK_JOINT ? width : 0, 8 * width * (double)rows);
    a.answer = (Answer){rows, (size_t)width, NEW(double, rows *(size_t)width)};
    for (size_t i = 0; query->ask == ASK_JOINT && i < rows * a.answer.width; i++)
        a.answer.values[i] = 1;
    if (query->ask == ASK_EVENT)
        a.outcomes = event_open(query, rows);
    return a;
}

Answer query_answer(const Query *query)
{
    Parts parts = parts_plan(query);
    Assembly a = start_assembly(query);
    a.tolerance = query->tolerance / (query->ask == ASK_MARGINALS ? 1 : parts.count);
    report_note("%d part%s to solve", parts.count, parts.count == 1 ? "" : "s");
    for (int i = 0; i < parts.count; i++)
        take_part(&a, parts.item[i], i == 0);
    return query->ask == ASK_EVENT ? event_answer(query, &a.outcomes) : a.answer;
}
