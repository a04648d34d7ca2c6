#include "solve/squaring.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/blas.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "solve/series.h"

/* Entries are stored times SCALE: one that starts below the range of a double may grow to matter.
 */
#define SCALE 0x1p500
#define ACCURACY 1e-17

typedef struct {
    double *move; /* exp(Qt) */
    double *mean; /* its average over [0,t], if wanted */
} Rung;

struct Ladder {
    const Chain *chain;
    Compact compact;
    bool integrals, complete; /* complete: squaring the top changes nothing */
    int base, count;          /* rung j is for the time 2^(base + j) */
    Rung *rungs;
    double *x, *y;
};

Ladder *ladder_new(const Chain *chain, bool integrals)
{
    Ladder *l = NEW(Ladder, 1);
    *l = (Ladder){chain,
                  chain_compact(chain),
                  integrals,
                  .base = -ilogb(chain->rate) - 1,
                  .x = NEW(double, chain->n),
                  .y = NEW(double, chain->n)};
    return l;
}

void ladder_free(Ladder *l)
{
    if (!l)
        return;
    for (int j = 0; j < l->count; j++) {
        free(l->rungs[j].move);
        free(l->rungs[j].mean);
    }
    compact_free(&l->compact);
    free(l->rungs);
    free(l->x);
    free(l->y);
    free(l);
}

double ladder_cost(const Chain *chain, double time)
{
    double n = (double)chain->n, rungs = fmax(log2(chain->rate) + log2(time), 0) + 4;
    if (n > LADDER_MAX_STATES || !budget_fits(16 * n * n * rungs))
        return INFINITY;
    return 2000 + (n > 48 ? 1.5e6 : 0) + rungs * n * n * (0.04 * n + 5) +
           4 * n * chain->op->nonzeros;
}

static void step_matrix(const void *context, double factor, const double *term, double *next,
                        double *sum)
{
    const Ladder *l = context;
    const Sparse *rows = &l->compact.rows;
    size_t n = rows->n;
    for (size_t i = 0; i < n; i++) {
        double *row = next + i * n, stay = 1;
        vector_clear(row, n);
        for (size_t k = rows->start[i]; k < rows->start[i + 1]; k++) {
            vector_add(row, factor * (rows->rate[k] / l->chain->rate), term + rows->index[k] * n,
                       n);
            stay -= rows->rate[k] / l->chain->rate;
        }
        vector_add(row, factor * stay, term + i * n, n);
        vector_add(sum + i * n, 1, row, n);
    }
}

static void rescale_rows(double *matrix, size_t n)
{
    for (size_t i = 0; matrix && i < n; i++)
        vector_scale(matrix + i * n, SCALE / vector_sum(matrix + i * n, n), n);
}

static void first_rung(const Ladder *l, Rung *rung)
{
    size_t n = l->compact.n;
    Series series = {n * n, step_matrix, l, NEW(double, n *n), NEW(double, n *n), ACCURACY};
    for (size_t i = 0; i < n; i++)
        rung->move[i * n + i] = SCALE;
    series_sum(&series, ldexp(l->chain->rate, l->base), rung->move, rung->mean);
    free(series.term);
    free(series.next);
}

/* Entry by entry, which a slow leak cannot pass: its small entries double with each squaring. */
static bool same(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fabs(a[i] - b[i]) > 1e-13 * a[i])
            return false;
    return true;
}

static void add_rung(Ladder *l)
{
    size_t n = l->compact.n;
    Rung rung = {NEW(double, n *n), l->integrals ? NEW(double, n *n) : NULL};
    const Rung *below = l->count ? &l->rungs[l->count - 1] : NULL;
    if (below)
        blas_multiply(n, 1 / SCALE, below->move, below->move, rung.move);
    else
        first_rung(l, &rung);
    if (below && rung.mean) {
        blas_multiply(n, 1 / SCALE, below->move, below->mean, rung.mean);
        vector_add(rung.mean, 1, below->mean, n * n);
    }
    rescale_rows(rung.move, n);
    rescale_rows(rung.mean, n);
    l->complete = below && !rung.mean && same(rung.move, below->move, n * n);
    PUSH(l->rungs, l->count, rung);
    report_progress("squarings", l->count, 0);
}

static void apply(Ladder *l, const double *matrix, Direction direction)
{
    size_t n = l->compact.n;
    vector_clear(l->y, n);
    for (size_t i = 0; i < n; i++) {
        if (direction == BACKWARD)
            l->y[i] = vector_dot(matrix + i * n, l->x, n);
        else if (l->x[i] != 0)
            vector_add(l->y, l->x[i], matrix + i * n, n);
    }
    vector_scale(l->y, 1 / SCALE, n);
}

/* One rung for each binary digit of the time, and the series for what is left. */
void ladder_advance(Ladder *l, Direction direction, double time, double *v, double *integral)
{
    const Compact *c = &l->compact;
    for (size_t i = 0; i < c->n; i++)
        l->x[i] = v[c->state[i]];
    while (time > 0 && ilogb(time) >= l->base) {
        int j = ilogb(time) - l->base;
        double stride = ldexp(1, ilogb(time));
        while (l->count <= j && !l->complete)
            add_rung(l);
        if (integral) {
            apply(l, l->rungs[j].mean, direction);
            for (size_t i = 0; i < c->n; i++)
                integral[c->state[i]] += stride * l->y[i];
        }
        apply(l, l->rungs[MIN(j, l->count - 1)].move, direction);
        SWAP(l->x, l->y);
        time -= stride;
    }
    for (size_t i = 0; i < c->n; i++)
        v[c->state[i]] = l->x[i];
    series_advance(l->chain, direction, time, ACCURACY, v, integral);
}
