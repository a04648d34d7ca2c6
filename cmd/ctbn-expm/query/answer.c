#include "query/answer.h"

#include "base/alloc.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "model/joint.h"
#include "query/event.h"
#include "query/subnet_plan.h"
#include "query/subnet_solve.h"

typedef struct {
    const Query *query;
    Answer answer;
    size_t *column; /* by variable: where its marginal starts, or its stride in the joint law */
    bool *pending;  /* by variable: chosen, and in no subnet so far */
    Outcomes outcomes;
    double tolerance; /* for each subnet */
} Assembly;

static size_t size_of(const Query *query, int v)
{
    return (size_t)query->source.model->vars[v].states.count;
}

static void take_marginals(Assembly *a, VarSet set, Projection projection)
{
    projection.kind = PROJECT_MARGINALS;
    for (int i = 0; i < set.count; i++)
        projection.size += size_of(a->query, set.var[i]);
    Answer subnet = subnet_solve(a->query, set, &projection, NULL, a->tolerance);
    const double *from = subnet.values;
    for (size_t row = 0; row < subnet.rows; row++)
        for (int i = 0; i < set.count; from += size_of(a->query, set.var[i++]))
            if (joint_position(projection.vars, i) >= 0)
                vector_copy(a->answer.values + row * a->answer.width + a->column[set.var[i]], from,
                            size_of(a->query, set.var[i]));
    free(subnet.values);
}

/* The cell of the joint law of some of the variables, within that of all. */
static size_t own_cell(const Assembly *a, VarSet own, size_t cell)
{
    size_t index = 0;
    for (int i = own.count; i-- > 0;) {
        size_t size = size_of(a->query, own.var[i]);
        index = index * size + cell / a->column[own.var[i]] % size;
    }
    return index;
}

static void take_joint(Assembly *a, VarSet set, Projection projection, VarSet own)
{
    projection.size = 1;
    for (int i = 0; i < own.count; i++)
        projection.size *= size_of(a->query, own.var[i]);
    Answer subnet = subnet_solve(a->query, set, &projection, NULL, a->tolerance);
    for (size_t cell = 0; cell < a->answer.width; cell++) {
        size_t index = subnet.width == a->answer.width ? cell : own_cell(a, own, cell);
        for (size_t row = 0; row < subnet.rows; row++)
            a->answer.values[row * a->answer.width + cell] *=
                subnet.values[row * subnet.width + index];
    }
    free(subnet.values);
}

static void take_event(Assembly *a, VarSet set, Projection projection, VarSet own)
{
    Outcomes more = {0};
    uint32_t *label = event_label(a->query, own, &more.masks);
    projection.label = label;
    projection.size = (size_t)more.masks.count;
    more.law = subnet_solve(a->query, set, &projection, NULL, a->tolerance);
    event_combine(a->query, &a->outcomes, &more, a->pending);
    free(label);
    free(more.law.values);
    intern_free(&more.masks);
}

static void take_passage(Assembly *a, VarSet set, Projection projection, bool first)
{
    projection.kind = PROJECT_PASSAGE;
    projection.size = 2;
    char *alive = event_avoided(a->query, projection.space, set);
    Answer subnet = subnet_solve(a->query, set, &projection, alive, a->tolerance);
    for (size_t row = 0; row < subnet.rows; row++) {
        double *so_far = a->answer.values + 2 * row, *more = subnet.values + 2 * row;
        so_far[1] = first ? more[1] : so_far[1] + so_far[0] * more[1];
        so_far[0] = first ? more[0] : so_far[0] * more[0];
    }
    free(alive);
    free(subnet.values);
}

static void take_subnet(Assembly *a, VarSet set, bool first)
{
    const Query *query = a->query;
    Model *model = query->source.model;
    StateSpace space =
        statespace_product(query->source.matrix.n ? model : joint_part(model, set, NULL));
    Projection projection = {PROJECT_JOINT, &space};
    VarSet own = {0};
    for (int i = 0; i < set.count; i++)
        if (a->pending[set.var[i]]) {
            a->pending[set.var[i]] = false;
            PUSH(projection.vars.var, projection.vars.count, i);
            PUSH(own.var, own.count, set.var[i]);
        }
    if (!own.count) { /* only the evidence needs this subnet: for its likelihood, which may be 0 */
        Answer subnet = subnet_solve(query, set, &projection, NULL, a->tolerance);
        if (query->ask == ASK_LOGLIK)
            vector_add(a->answer.values, 1, subnet.values, subnet.rows);
        free(subnet.values);
    } else if (query->ask == ASK_MARGINALS) {
        take_marginals(a, set, projection);
    } else if (query->ask == ASK_JOINT) {
        take_joint(a, set, projection, own);
    } else if (query->ask == ASK_EVENT) {
        take_event(a, set, projection, own);
    } else {
        take_passage(a, set, projection, first);
    }
    free(own.var);
    free(projection.vars.var);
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
    memory_require(query->ask == ASK_JOINT ? width : 0, 8 * width * (double)rows);
    a.answer = (Answer){rows, (size_t)width, NEW(double, rows *(size_t)width)};
    if (query->ask == ASK_JOINT)
        for (size_t i = 0; i < rows * a.answer.width; i++)
            a.answer.values[i] = 1;
    if (query->ask == ASK_EVENT)
        a.outcomes = event_open(query, rows);
    return a;
}

Answer query_answer(const Query *query)
{
    Subnets subnets = subnet_plan(query);
    Assembly a = start_assembly(query);
    a.tolerance = query->tolerance / (query->ask == ASK_MARGINALS ? 1 : subnets.count);
    report_note("%d subnet%s to solve", subnets.count, subnets.count == 1 ? "" : "s");
    for (int i = 0; i < subnets.count; i++)
        take_subnet(&a, subnets.item[i], i == 0);
    return query->ask == ASK_EVENT ? event_answer(query, &a.outcomes) : a.answer;
}
