#include "solve/stiff/resolvent.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "solve/stiff/multigrid.h"

enum { RESTART = 30, MAX_ROUNDS = 40, MAX_IDLE_ROUNDS = 4 };

struct Resolvent {
    size_t n;
    Level *grid;
    double shift, cycles;
    double *basis, *residual, *low, *correction, *scratch;
};

double resolvent_cycle_cost(const Chain *chain)
{
    return 5 * chain->op->nonzeros + 40 * (double)chain->n;
}

Resolvent *resolvent_new(const Chain *chain)
{
    size_t n = chain->n;
    if (!budget_fits(100 * chain->op->nonzeros + 8.0 * (RESTART + 40) * (double)n))
        return NULL;
    Resolvent *r = NEW(Resolvent, 1);
    double *room = NEW(double, (RESTART + 5) * n);
    *r = (Resolvent){n,
                     multigrid_new(chain_rows(chain)),
                     .residual = room,
                     .low = room + n,
                     .correction = room + 2 * n,
                     .scratch = room + 3 * n,
                     .basis = room + 4 * n};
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

static double normalise(double *v, size_t n)
{
    double norm = sqrt(vector_dot(v, v, n));
    vector_scale(v, norm > 0 ? 1 / norm : 0, n);
    return norm;
}

/* GMRES, preconditioned on the left, so that what it reduces is close to the error itself. */
static void find_correction(Resolvent *r, double reduction)
{
    size_t n = r->n;
    double h[RESTART][RESTART + 1], g[RESTART + 1], cosine[RESTART], sine[RESTART];
    multigrid_cycle(r->grid, r->shift, r->residual, r->basis);
    g[0] = normalise(r->basis, n);
    int k = 0;
    for (double goal = reduction * g[0]; k < RESTART && fabs(g[k]) > goal; k++) {
        double *v = r->basis + (size_t)(k + 1) * n, *column = h[k];
        multigrid_apply(r->grid, r->shift, v - n, r->scratch);
        multigrid_cycle(r->grid, r->shift, r->scratch, v);
        for (int i = 0; i <= k; i++) {
            column[i] = vector_dot(v, r->basis + (size_t)i * n, n);
            vector_add(v, -column[i], r->basis + (size_t)i * n, n);
        }
        column[k + 1] = normalise(v, n);
        for (int i = 0; i < k; i++) {
            double upper = cosine[i] * column[i] + sine[i] * column[i + 1];
            column[i + 1] = cosine[i] * column[i + 1] - sine[i] * column[i];
            column[i] = upper;
        }
        double radius = hypot(column[k], column[k + 1]);
        cosine[k] = column[k] / radius;
        sine[k] = column[k + 1] / radius;
        column[k] = radius;
        g[k + 1] = -sine[k] * g[k];
        g[k] *= cosine[k];
    }
    r->cycles += k + 1;
    vector_clear(r->correction, n);
    for (int i = k - 1; i >= 0; i--) {
        for (int j = i + 1; j < k; j++)
            g[i] -= h[j][i] * g[j];
        g[i] /= h[i][i];
        vector_add(r->correction, g[i], r->basis + (size_t)i * n, n);
    }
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

bool resolvent_solve(Resolvent *r, const double *b, double *x, double tolerance)
{
    vector_clear(x, r->n);
    vector_clear(r->residual, r->n);
    vector_add(r->residual, r->shift, b, r->n);
    double best = INFINITY;
    for (int round = 0, idle = 0; round < MAX_ROUNDS && idle < MAX_IDLE_ROUNDS; round++) {
        double error = vector_distance(r->residual, NULL, r->n) / r->shift;
        if (error <= tolerance || !isfinite(error))
            return error <= tolerance;
        /* The first correction may raise the residual: its rounding alone is step * rate * 1e-16.
         */
        idle = error < 0.5 * best ? 0 : idle + 1;
        best = round ? fmin(best, error) : best;
        find_correction(r, fmax(fmin(0.3 * tolerance / error, 0.1), 1e-9));
        vector_add(x, 1, r->correction, r->n);
        update_residual(r);
    }
    return false;
}
