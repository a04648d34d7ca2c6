#include "matrix/chain.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "math/underflow.h"
#include "matrix/parallel.h"
#include "matrix/vector.h"

Chain chain_make(Operator *op, const char *alive)
{
    Chain chain = {.op = op, .alive = alive, .n = op->n + (alive != NULL), .rate = UNDERFLOW_TINY};
    for (size_t i = 0; i < op->n; i++)
        if (!alive || alive[i])
            chain.rate = MAX(chain.rate, op->exit[i]);
    chain.rate *= CHAIN_HEADROOM;
    return chain;
}

typedef struct {
    const Chain *chain;
    Direction direction;
    const ChainStep *step;
    const double *x;
    double *y;
    double *lost, *norm; /* by tile, if they are wanted */
} Product;

/* Takes what flows out of the chain from a tile of the product, and returns it. */
VECTORISED static double confine_tile(const char *restrict alive, size_t count,
                                      double *restrict flow)
{
    double lost = 0;
    if (!memchr(alive, 0, count))
        return 0;
#pragma omp simd reduction(+ : lost) simdlen(32)
    for (size_t i = 0; i < count; i++) {
        double kept = flow[i] * alive[i];
        lost += flow[i] - kept;
        flow[i] = kept;
    }
    return lost;
}

/* Adds the diagonal to a tile of the product. Results below the normal range become 0, as some
 * processors are a hundred times slower on them. */
VECTORISED static void finish_tile(const Product *p, IndexRange range, const double *restrict flow)
{
    const double *restrict exit = p->chain->op->exit + range.from, *restrict x = p->x + range.from;
    double *restrict y = p->y + range.from;
    ChainStep step = *p->step;
    double rate = p->chain->rate, scale = step.factor / rate;
    size_t count = range.to - range.from;
    for (size_t i = 0; i < count; i++) {
        double value = flow[i] * scale + (rate - exit[i]) * scale * x[i];
        value = step.subtracts ? value - y[i] : value;
        y[i] = fabs(value) < DBL_MIN ? 0 : value;
    }
    double *restrict sum = step.sum ? step.sum + range.from : NULL;
    for (size_t i = 0; sum && i < count; i++)
        sum[i] += step.of_x * x[i] + step.of_y * y[i];
}

static void step_tile(const void *product, size_t tile)
{
    const Product *p = product;
    _Alignas(64) double flow[TILE_STATES];
    IndexRange range = operator_tile(p->chain->op, p->direction, tile);
    operator_multiply(p->chain->op, p->direction, range, p->x, flow);
    if (p->lost)
        p->lost[tile] = confine_tile(p->chain->alive + range.from, range.to - range.from, flow);
    finish_tile(p, range, flow);
    if (p->norm)
        p->norm[tile] = vector_distance(p->y + range.from, NULL, range.to - range.from);
}

/* Returns the norm, if it is wanted. */
static inline double multiply(const Chain *chain, Direction direction, const ChainStep *step,
                              const double *x, double *y, bool wants_norm)
{
    size_t tiles = operator_prepare(chain->op, direction), sink = chain->op->n;
    Product p = {.chain = chain,
                 .direction = direction,
                 .step = step,
                 .x = x,
                 .y = y,
                 .lost = chain->alive ? NEW(double, tiles) : NULL,
                 .norm = wants_norm ? NEW(double, tiles) : NULL};
    parallel_for(tiles, chain->op->nonzeros, step_tile, &p);
    double kept = 0, norm = 0;
    if (p.lost && direction == FORWARD)
        kept = step->factor * (x[sink] + vector_sum(p.lost, tiles) / chain->rate);
    y[sink] = step->subtracts ? kept - y[sink] : kept;
    if (step->sum && chain->alive)
        step->sum[sink] += step->of_x * x[sink] + step->of_y * y[sink];
    if (wants_norm) {
        norm = vector_sum(p.norm, tiles) + fabs(y[sink]);
        free(p.norm);
    }
    free(p.lost);
    return norm;
}

void chain_step(const Chain *chain, Direction direction, double factor, const double *x, double *y,
                double *sum)
{
    multiply(chain, direction, &(ChainStep){.factor = factor, .sum = sum, .of_y = 1}, x, y, false);
}

double chain_recur(const Chain *chain, ChainStep step, const double *x, double *y)
{
    return multiply(chain, FORWARD, &step, x, y, true);
}

size_t chain_row(const Chain *chain, size_t state, Move *moves)
{
    if (state == chain->op->n || !chain_has(chain, state))
        return 0;
    size_t count = operator_row(chain->op, state, moves), kept = 0;
    if (!chain->alive)
        return count;
    double lost = 0;
    for (size_t m = 0; m < count; m++) {
        if (chain->alive[moves[m].to])
            moves[kept++] = moves[m];
        else
            lost += moves[m].rate;
    }
    if (lost > 0)
        moves[kept++] = (Move){(uint32_t)chain->op->n, lost};
    return kept;
}

static size_t read_row(const void *chain, size_t state, Move *moves)
{
    return chain_row(chain, state, moves);
}

Sparse chain_rows(const Chain *chain)
{
    return rows_gather(chain->n, chain->op->nonzeros, chain->op->widest, read_row, chain);
}

void chain_confine(const Chain *chain, double *p)
{
    if (!chain->alive)
        return;
    long double lost = 0;
    for (size_t i = 0; i < chain->op->n; i++)
        if (!chain->alive[i]) {
            lost += p[i];
            p[i] = 0;
        }
    p[chain->op->n] += (double)lost;
}

Compact chain_compact(const Chain *chain)
{
    Compact c = {.state = NEW(uint32_t, chain->n), .rows = chain_rows(chain)};
    uint32_t *number = NEW(uint32_t, chain->n);
    for (uint32_t i = 0; i < chain->n; i++)
        if (chain_has(chain, i)) {
            number[i] = (uint32_t)c.n;
            c.state[c.n++] = i;
            c.rows.start[c.n] = c.rows.start[i + 1];
        }
    c.rows.n = c.n;
    for (size_t k = 0; k < sparse_count(&c.rows); k++)
        c.rows.index[k] = number[c.rows.index[k]];
    free(number);
    return c;
}

void compact_free(Compact *compact)
{
    free(compact->state);
    sparse_free(&compact->rows);
}
