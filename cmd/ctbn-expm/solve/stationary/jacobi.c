#include "solve/stationary/jacobi.h"

#include "base/alloc.h"
#include "matrix/parallel.h"
#include "matrix/vector.h"
#include "solve/stationary/iterate.h"

enum { PRODUCTS = 8 }; /* in a step, beside which an extrapolation costs little */
#define DAMPING 0.9    /* without it, the weights of a periodic chain would swing for ever */

typedef struct {
    const Subchain *sub;
    Operator *op;
    size_t tiles;
    double *x, *y;
    double *gain;   /* by state of the chain: DAMPING over its exit rate; 0 outside the subchain */
    double *leak;   /* by state: its rate out of the subchain, if that restarts */
    double mass;    /* of the start, within the subchain */
    double restart; /* the weight of the last state */
} Jacobi;

VECTORISED static void relax(const Jacobi *j, IndexRange range, const double *restrict x,
                             double *restrict y)
{
    const double *restrict gain = j->gain, *restrict start = j->sub->start;
    if (j->leak)
        for (size_t i = range.from; i < range.to; i++)
            y[i] += j->restart * start[i];
    for (size_t i = range.from; i < range.to; i++)
        y[i] = (1 - DAMPING) * x[i] + gain[i] * y[i];
}

static void step_tile(const void *jacobi, size_t tile)
{
    const Jacobi *j = jacobi;
    IndexRange range = operator_tile(j->op, FORWARD, tile);
    operator_multiply(j->op, FORWARD, range, j->x, j->y + range.from);
    relax(j, range, j->x, j->y);
}

static bool step(void *jacobi, double *x)
{
    Jacobi *j = jacobi;
    const Subchain *sub = j->sub;
    for (size_t i = 0; i < sub->count; i++)
        j->x[sub->state[i]] = x[i];
    for (int product = 0; product <= PRODUCTS; product++) {
        if (j->leak)
            x[sub->count] = j->restart = vector_dot(j->x, j->leak, j->op->n) / j->mass;
        if (product == PRODUCTS)
            break;
        parallel_for(j->tiles, j->op->nonzeros, step_tile, j);
        SWAP(j->x, j->y);
    }
    for (size_t i = 0; i < sub->count; i++)
        x[i] = j->x[sub->state[i]];
    return true;
}

static void find_leaks(Jacobi *j)
{
    j->leak = vector_new(j->op);
    for (size_t i = 0; i < j->op->n; i++)
        j->y[i] = j->gain[i] == 0;
    operator_weigh_exits(j->op, j->y, j->leak);
}

bool jacobi_solve(const Subchain *sub, double tolerance, double budget, Wide *weight)
{
    Operator *op = sub->chain->op;
    Jacobi j = {.sub = sub,
                .op = op,
                .tiles = operator_prepare(op, FORWARD),
                .x = vector_new(op),
                .y = vector_new(op),
                .gain = vector_new(op)};
    double *x = NEW(double, subchain_size(sub));
    for (size_t i = 0; i < sub->count; i++) {
        j.gain[sub->state[i]] = DAMPING / op->exit[sub->state[i]];
        j.mass += x[i] = sub->start[sub->state[i]];
    }
    x[0] += j.mass == 0;
    if (sub->restarts)
        find_leaks(&j);
    Iteration iteration = {.name = "Jacobi's iteration",
                           .n = subchain_size(sub),
                           .step = step,
                           .context = &j,
                           .cost = PRODUCTS * operator_cost(op)};
    bool solved = iterate_solve(&iteration, tolerance, budget, x, weight);
    vector_free(op, j.x);
    vector_free(op, j.y);
    vector_free(op, j.gain);
    vector_free(op, j.leak);
    free(x);
    return solved;
}
