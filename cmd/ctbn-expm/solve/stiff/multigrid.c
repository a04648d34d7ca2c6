#include "solve/stiff/multigrid.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/vector.h"

/* A level smooths once it has shrunk this much; each that does is visited twice as often. */
enum { SHRINKAGE = 3 };

Level *multigrid_new(Sparse rows)
{
    size_t n = rows.n;
    Level *level = NEW(Level, 1);
    double *room = NEW(double, 8 * n);
    *level = (Level){.in = sparse_transpose(&rows),
                     .exit = room,
                     .weight = room + n,
                     .share = room + 2 * n,
                     .inverse_pivot = room + 3 * n,
                     .r = room + 4 * n,
                     .x = room + 5 * n,
                     .residual = room + 6 * n,
                     .correction = room + 7 * n,
                     .group = NEW(uint32_t, n),
                     .split = NEW(size_t, n)};
    sparse_free(&rows);
    const Sparse *in = &level->in;
    level->out = sparse_transpose(in);
    for (size_t j = 0; j < n; j++) {
        level->weight[j] = 1;
        level->split[j] = in->start[j];
        for (size_t k = in->start[j]; k < in->start[j + 1]; k++) {
            level->exit[in->index[k]] += in->rate[k];
            level->split[j] += in->index[k] < j;
        }
    }
    return level;
}

void multigrid_free(Level *level)
{
    if (!level)
        return;
    multigrid_free(level->coarser);
    sparse_free(&level->in);
    sparse_free(&level->out);
    free(level->exit);
    free(level->group);
    free(level->split);
    free(level);
}

/* The incomplete LU factorisation that changes only the diagonal (D-ILU). It is exact on a
 * birth-death chain. */
static void factorise(Level *level, double shift)
{
    const Sparse *in = &level->in, *out = &level->out;
    level->smooths = true;
    for (size_t j = 0; j < in->n; j++) {
        double pivot = shift + level->exit[j];
        for (size_t k = in->start[j], back = out->start[j]; k < level->split[j]; k++) {
            while (back < out->start[j + 1] && out->index[back] < in->index[k])
                back++;
            if (back < out->start[j + 1] && out->index[back] == in->index[k])
                pivot -= in->rate[k] * level->inverse_pivot[in->index[k]] * out->rate[back];
        }
        level->inverse_pivot[j] = 1 / fmax(pivot, shift);
    }
}

void multigrid_set_shift(Level *level, double shift)
{
    multigrid_free(level->coarser);
    level->coarser = NULL;
    double *source = level->r, smoothed = INFINITY;
    for (size_t i = 0; i < level->in.n; i++)
        source[i] = 1;
    for (;; level = level->coarser, source = level->r) {
        Sparse rows = aggregate_level(level, shift, source);
        double size = (double)(sparse_count(&level->in) + level->in.n);
        if (SHRINKAGE * size <= smoothed || !rows.n) {
            factorise(level, shift);
            smoothed = size;
        }
        if (!rows.n)
            return;
        Level *next = level->coarser = multigrid_new(rows);
        vector_clear(next->weight, rows.n);
        for (size_t i = 0; i < level->in.n; i++) {
            next->weight[level->group[i]] += level->weight[i];
            next->r[level->group[i]] += source[i];
        }
    }
}

void multigrid_apply(const Level *level, double shift, const double *x, double *y)
{
    const Sparse *in = &level->in;
    for (size_t j = 0; j < in->n; j++)
        y[j] = (shift + level->exit[j]) * x[j] - sparse_dot(in, in->start[j], in->start[j + 1], x);
}

/* x = r M^-1 for the incomplete factorisation M: a forward sweep, then a backward one. */
static void smooth(const Level *level, const double *r, double *x)
{
    const Sparse *in = &level->in;
    for (size_t j = 0; j < in->n; j++)
        x[j] = (r[j] + sparse_dot(in, in->start[j], level->split[j], x)) * level->inverse_pivot[j];
    for (size_t j = in->n; j-- > 0;)
        x[j] += sparse_dot(in, level->split[j], in->start[j + 1], x) * level->inverse_pivot[j];
}

static void find_residual(const Level *level, double shift, const double *r, const double *x)
{
    multigrid_apply(level, shift, x, level->residual);
    for (size_t j = 0; j < level->in.n; j++)
        level->residual[j] = r[j] - level->residual[j];
}

static void improve(const Level *level, double shift, const double *r, double *x);

/* Adds the coarser levels' answer for r to x. */
static void correct(const Level *level, double shift, const double *r, double *x)
{
    const Level *next = level->coarser;
    /* Restrict: a group takes the residuals of its states. */
    vector_clear(next->r, next->in.n);
    for (size_t i = 0; i < level->in.n; i++)
        next->r[level->group[i]] += r[i];
    /* Solve there: twice over (a W-cycle) on a level that smooths; another only passes it on. */
    if (next->smooths) {
        multigrid_cycle(next, shift, next->r, next->x);
        if (next->coarser)
            improve(next, shift, next->r, next->x);
    } else {
        vector_clear(next->x, next->in.n);
        correct(next, shift, next->r, next->x);
    }
    /* Prolong: each state takes its share of its group's correction. */
    for (size_t i = 0; i < level->in.n; i++)
        x[i] += level->share[i] * next->x[level->group[i]];
}

/* Corrects x from the coarser levels, then smooths it. */
static void improve(const Level *level, double shift, const double *r, double *x)
{
    if (level->coarser) {
        find_residual(level, shift, r, x);
        correct(level, shift, level->residual, x);
    }
    find_residual(level, shift, r, x);
    smooth(level, level->residual, level->correction);
    vector_add(x, 1, level->correction, level->in.n);
}

void multigrid_cycle(const Level *level, double shift, const double *r, double *x)
{
    smooth(level, r, x);         /* pre-smoothing, from 0 */
    improve(level, shift, r, x); /* the coarse correction, and post-smoothing */
}
