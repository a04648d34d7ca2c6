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

typedef struct {
    double *move; /* exp(Qt) */
    double *mean; /* its average over [0,t], if wanted */
} Power;

struct Squaring {
    const Chain *chain;
    Compact compact;
    bool integrals, complete; /* complete: squaring the top changes nothing */
    int base, count;          /* power j is for the time 2^(base + j) */
    Power *powers;
    double *x, *y;
};

Squaring *squaring_new(const Chain *chain, bool integrals)
{
    Squaring *l = NEW(Squaring, 1);
    *l = (Squaring){chain,
                    chain_compact(chain),
                    integrals,
                    .base = -ilogb(chain->rate) - 1,
                    .x = NEW(double, chain->n),
                    .y = NEW(double, chain->n)};
    return l;
}

void squaring_free(Squaring *l)
{
    if (!l)
        return;
    for (int j = 0; j < l->count; j++) {
        free(l->powers[j].move);
        free(l->powers[j].mean);
    }
    compact_free(&l->compact);
    free(l->powers);
    free(l->x);
    free(l->y);
    free(l);
}

double squaring_cost(const Chain *chain, double time)
{
    double n = (double)chain->n, powers = fmax(log2(chain->rate) + log2(time), 0) + 4;
    if (n > SQUARING_MAX_STATES || !memory_fits(16 * n * n * powers))
        return INFINITY;
    double start_up = n > BLAS_SMALL ? 1.5e6 : 2000, each_square = n * n * (0.04 * n + 5);
    return start_up + powers * each_square + 4 * n * chain->op->nonzeros;
}

static void step_matrix(const void *context, double factor, const double *term, double *next,
                        double *sum)
{
    const Squaring *l = context;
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
    for (size_t i = 0; i < n; i++)
        vector_scale(matrix + i * n, SCALE / vector_sum(matrix + i * n, n), n);
}

static void first_power(const Squaring *l, Power *power)
{
    size_t n = l->compact.n;
    Series series = {n * n, step_matrix, l, NEW(double, n *n), NEW(double, n *n), SERIES_EXACT};
    for (size_t i = 0; i < n; i++)
        power->move[i * n + i] = SCALE;
    series_sum(&series, ldexp(l->chain->rate, l->base), power->move, power->mean);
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

static void add_power(Squaring *l)
{
    size_t n = l->compact.n;
    Power power = {NEW(double, n *n), l->integrals ? NEW(double, n *n) : NULL};
    const Power *below = l->count ? &l->powers[l->count - 1] : NULL;
    if (below)
        blas_multiply(n, 1 / SCALE, below->move, below->move, power.move);
    else
        first_power(l, &power);
    if (below && power.mean) {
        blas_multiply(n, 1 / SCALE, below->move, below->mean, power.mean);
        vector_add(power.mean, 1, below->mean, n * n);
    }
    rescale_rows(power.move, n);
    if (power.mean)
        rescale_rows(power.mean, n);
    l->complete = below && !power.mean && same(power.move, below->move, n * n);
    PUSH(l->powers, l->count, power);
    report_progress("squarings", l->count, 0);
}

static void apply(Squaring *l, const double *matrix, Direction direction)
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

/* One power for each binary digit of the time, and the series for what is left. */
void squaring_advance(Squaring *l, Direction direction, double time, double *v, double *integral)
{
    const Compact *c = &l->compact;
    for (size_t i = 0; i < c->n; i++)
        l->x[i] = v[c->state[i]];
    while (time > 0 && ilogb(time) >= l->base) {
        int j = ilogb(time) - l->base;
        double stride = ldexp(1, ilogb(time));
        while (l->count <= j && !l->complete)
            add_power(l);
        if (integral) {
            apply(l, l->powers[j].mean, direction);
            for (size_t i = 0; i < c->n; i++)
                integral[c->state[i]] += stride * l->y[i];
        }
        apply(l, l->powers[MIN(j, l->count - 1)].move, direction);
        SWAP(l->x, l->y);
        time -= stride;
    }
    for (size_t i = 0; i < c->n; i++)
        v[c->state[i]] = l->x[i];
    series_advance(l->chain, direction, time, SERIES_EXACT, v, integral);
}
