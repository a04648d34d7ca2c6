#include "solve/stiff/resolvent.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "solve/stiff/gmres.h"
#include "solve/stiff/multigrid.h"

/* Of iterative refinement; a round is idle if it does not halve the error. */
enum { MAX_ROUNDS = 40, MAX_IDLE_ROUNDS = 4 };

struct Resolvent {
    size_t n;
    Level *grid;
    double shift, cycles;
    double *residual, *low, *correction, *gmres_room;
};

double resolvent_cycle_cost(const Chain *chain)
{
    return 5 * chain->op->nonzeros + 40 * (double)chain->n;
}

Resolvent *resolvent_new(const Chain *chain)
{
    size_t n = chain->n;
    if (!memory_fits(100 * chain->op->nonzeros + 8.0 * (GMRES_RESTART + 40) * (double)n))
        return NULL;
    Resolvent *r = NEW(Resolvent, 1);
    double *room = NEW(double, (GMRES_RESTART + 5) * n);
    *r = (Resolvent){n,
                     multigrid_new(chain_rows(chain)),
                     .residual = room,
                     .low = room + n,
                     .correction = room + 2 * n,
                     .gmres_room = room + 3 * n};
    return r;
}

void resolvent_free(Resolvent *r)
{
    if (!r)
        return;
    multigrid_free(r->grid);
    free(r->residual);
    free(r);
}

void resolvent_set_step(Resolvent *r, double step)
{
    if (r->shift != 1 / step)
        multigrid_set_shift(r->grid, r->shift = 1 / step);
}

double resolvent_cycles(const Resolvent *r)
{
    return r->cycles;
}

static void multiply(const void *resolvent, const double *x, double *y)
{
    const Resolvent *r = resolvent;
    multigrid_apply(r->grid, r->shift, x, y);
}

static void precondition(const void *resolvent, const double *x, double *y)
{
    const Resolvent *r = resolvent;
    multigrid_cycle(r->grid, r->shift, x, y);
}

/* Knuth's two-sum: *high + *low gains x with no error but that of *low. */
static inline void accumulate(double *high, double *low, double x)
{
    double sum = *high + x, part = sum - *high;
    *low += (*high - (sum - part)) + (x - part);
    *high = sum;
}

/* Each flow leaves one state and enters another as the same double, and is summed exactly. Rounding
 * then acts like a change of the rates in their last bit, and never makes or loses probability,
 * which over a long step would swamp the slow moves. */
static void update_residual(Resolvent *r)
{
    const Sparse *out = &r->grid->out;
    vector_clear(r->low, r->n);
    for (size_t i = 0; i < r->n; i++) {
        double high = r->residual[i], low = r->low[i];
        accumulate(&high, &low, -r->shift * r->correction[i]);
        for (size_t k = out->start[i]; k < out->start[i + 1]; k++) {
            double flow = r->correction[i] * out->rate[k];
            accumulate(&high, &low, -flow);
            accumulate(&r->residual[out->index[k]], &r->low[out->index[k]], flow);
        }
        r->residual[i] = high;
        r->low[i] = low;
    }
    vector_add(r->residual, 1, r->low, r->n);
}

/* Iterative refinement: GMRES finds each correction in doubles, and the residual is kept exactly.
 */
bool resolvent_solve(Resolvent *r, const double *b, double *x, double tolerance)
{
    vector_clear(x, r->n);
    vector_clear(r->residual, r->n);
    vector_add(r->residual, r->shift, b, r->n);
    Gmres gmres = {r->n, multiply, precondition, r, r->gmres_room};
    double best = INFINITY;
    for (int round = 0, idle = 0; round < MAX_ROUNDS && idle < MAX_IDLE_ROUNDS; round++) {
        double error = vector_distance(r->residual, NULL, r->n) / r->shift;
        if (error <= tolerance || !isfinite(error))
            return error <= tolerance;
        /* The first correction may raise the residual: its rounding alone is step * rate * 1e-16.
         */
        idle = error < 0.5 * best ? 0 : idle + 1;
        best = round ? fmin(best, error) : best;
        /* Aim somewhat under the tolerance, but no further than one cycle's rounding allows. */
        double reduction = fmax(fmin(0.3 * tolerance / error, 0.1), 1e-9);
        r->cycles += gmres_cycle(&gmres, r->residual, r->correction, reduction);
        vector_add(x, 1, r->correction, r->n);
        update_residual(r);
    }
    return false;
}
