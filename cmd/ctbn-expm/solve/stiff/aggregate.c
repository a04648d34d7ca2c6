/* Pairwise aggregation, after Notay (2010). A state pairs with a likely next state, or failing that
 * joins its pair. A group is then a tree with one root, so it never holds two states that only a
 * slow move connects. */
#include "solve/stiff/aggregate.h"

#include <math.h>

#include "base/alloc.h"

#define STRONG 0.5   /* of a state's fastest move */
enum { SWEEPS = 6 }; /* each way: only the ratios within a group are needed, and they settle fast */
#define FREE UINT32_MAX

/* Gauss-Seidel on weight (shift - Q) = shift * source, which keeps the weights positive. */
static void relax_weights(Level *level, double shift, const double *source)
{
    const Sparse *in = &level->in;
    for (int sweep = 0; sweep < 2 * SWEEPS; sweep++)
        for (size_t k = 0; k < in->n; k++) {
            size_t j = sweep % 2 ? in->n - 1 - k : k;
            double inflow = sparse_dot(in, in->start[j], in->start[j + 1], level->weight);
            level->weight[j] = fmin((shift * source[j] + inflow) / (shift + level->exit[j]), 1e100);
        }
}

/* The fastest of a state's strong moves into a state that is free (or is not), or FREE. */
static uint32_t partner(const Sparse *out, const uint32_t *group, size_t i, bool free_one)
{
    double fastest = 0, best = 0;
    uint32_t found = FREE;
    for (size_t k = out->start[i]; k < out->start[i + 1]; k++) {
        fastest = MAX(fastest, out->rate[k]);
        if ((group[out->index[k]] == FREE) == free_one && out->rate[k] > best) {
            best = out->rate[k];
            found = out->index[k];
        }
    }
    return best >= STRONG * fastest ? found : FREE;
}

size_t aggregate_pairs(const Sparse *out, const double *exit, double shift, uint32_t *group)
{
    uint32_t *pair = NEW(uint32_t, out->n), count = 0;
    for (size_t i = 0; i < out->n; i++)
        pair[i] = FREE;
    for (size_t i = 0; i < out->n; i++) {
        bool seeks = pair[i] == FREE && (!exit || exit[i] > shift);
        uint32_t j = seeks ? partner(out, pair, i, true) : FREE;
        if (j != FREE)
            pair[i] = pair[j] = count++;
    }
    bool idle = false; /* states that the shift outweighs need no help, and share one group */
    for (size_t i = 0; i < out->n; i++) {
        bool seeks = pair[i] == FREE && (!exit || exit[i] > shift);
        uint32_t j = seeks ? partner(out, pair, i, false) : FREE;
        group[i] = pair[i] != FREE ? pair[i] : j != FREE ? pair[j] : count;
        idle |= group[i] == count;
    }
    free(pair);
    return count ? count + idle : 0;
}

Sparse aggregate_level(Level *level, double shift, const double *source)
{
    const Sparse *out = &level->out;
    size_t groups = aggregate_pairs(out, level->exit, shift, level->group), count = 0;
    if (!groups)
        return (Sparse){0};
    relax_weights(level, shift, source);
    double *total = NEW(double, groups), *rate = NEW(double, sparse_count(out));
    uint32_t *from = NEW(uint32_t, sparse_count(out)), *to = NEW(uint32_t, sparse_count(out));
    for (size_t i = 0; i < out->n; i++)
        total[level->group[i]] += level->weight[i];
    for (size_t i = 0; i < out->n; i++) {
        level->share[i] = level->weight[i] / total[level->group[i]];
        for (size_t k = out->start[i]; k < out->start[i + 1]; k++) {
            from[count] = level->group[i];
            to[count] = level->group[out->index[k]];
            rate[count] = level->share[i] * out->rate[k];
            count += from[count] != to[count] && rate[count] > 0;
        }
    }
    free(total);
    return sparse_from_entries(groups, count, from, to, rate);
}
