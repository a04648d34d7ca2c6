#include "pool.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

enum { IN_CACHE = 20000 }; /* clocks whose nodes are at hand without prefetching */

/* Poisson laws, as tables. At the largest mean, under 1e-18 lies beyond the table. */
enum { POISSON_MEAN = 24, POISSON_TERMS = 80, POISSON_TABLES = 64 };

typedef struct Poisson {
    double mean, below[POISSON_TERMS];
} Poisson;

/* One uniform picks a slot, then a side of its cut, and its distance from the cut gives the height.
 */
VECTORISED void pool_propose(Engine *e)
{
    const Network *net = e->net;
    const Slot *slots = e->pool->slots;
    double count = e->pool->count;
    random_fill_uniform(e->random, e->height, ENGINE_PROPOSALS);
    if (e->pool->count > IN_CACHE)
        for (int i = 0; i < ENGINE_PROPOSALS; i++)
            __builtin_prefetch(&slots[(int)(e->height[i] * count)]);
    for (int i = 0; i < ENGINE_PROPOSALS; i++) {
        double x = e->height[i] * count;
        const Slot *slot = &slots[(int)x];
        x -= floor(x);
        size_t side = x >= slot->cut;
        e->node[i] = slot->node[side];
        e->height[i] = fabs(x - slot->cut) * slot->scale[side];
    }
    if (e->pool->count > IN_CACHE / 10)
        for (int i = 0; i < ENGINE_PROPOSALS; i++)
            __builtin_prefetch(&net->nodes[e->node[i]]);
    e->used = 0;
    e->timed = false;
}

/* The state that a proposal leaves its variable in. It does not branch on what it accepts. */
static inline int outcome(const Network *net, const int *state, int node, double height)
{
    int from = state[net->nodes[node].var];
    const Row *row = network_row(net, state, node);
    return from ^ ((from ^ network_move(net, row, height)) & -(height < row->exit));
}

size_t pool_run(Engine *e, double until, Stay *restrict out, int *restrict entered, size_t room)
{
    if (e->used == ENGINE_PROPOSALS)
        pool_propose(e);
    if (!e->timed)
        random_fill_exponential(e->random, e->wait, ENGINE_PROPOSALS);
    e->timed = true;
    const Network net = *e->net;
    int *restrict state = e->state, to[ENGINE_PROPOSALS];
    double time = e->time, mean = 1 / e->pool->rate;
    Stay proposed[ENGINE_PROPOSALS];
    size_t first = e->used, i = first, end = MIN(ENGINE_PROPOSALS, first + room), count = 0;
    for (; i < end; i++) {
        time += mean * e->wait[i];
        if (time >= until)
            break;
        int v = net.nodes[e->node[i]].var;
        proposed[i] = (Stay){time, v, state[v]};
        state[v] = to[i] = outcome(&net, state, e->node[i], e->height[i]);
        if (net.watching && net.nodes[v].watchers && to[i] != proposed[i].state) {
            e->stopped = true;
            end = i + 1;
        }
    }
    for (size_t k = first; k < i; k++) {
        out[count] = proposed[k];
        entered[count] = to[k];
        count += to[k] != proposed[k].state;
    }
    e->used = i + (i < end);
    e->time = MIN(time, until);
    e->proposals += (double)(i - first);
    e->kept += (double)count;
    return count;
}

/* The mean is cut to 40 bits, so that the steps of a grid share a table. */
static const Poisson *poisson_for(Engine *e, double mean)
{
    uint64_t bits;
    memcpy(&bits, &mean, sizeof bits);
    bits = (bits + (1 << 11)) >> 12 << 12;
    memcpy(&mean, &bits, sizeof bits);
    if (!e->poisson)
        e->poisson = NEW(Poisson, POISSON_TABLES);
    Poisson *law = &e->poisson[bits * 0x9e3779b97f4a7c15 >> 58];
    if (law->mean != mean || *law->below == 0) {
        law->mean = mean;
        double term = exp(-mean), sum = 0;
        for (int k = 0; k < POISSON_TERMS; k++) {
            law->below[k] = sum += term;
            term *= mean / (k + 1);
        }
    }
    return law;
}

VECTORISED void pool_skip(Engine *e, double length)
{
    double mean = e->pool->rate * length, pieces = ceil(mean / POISSON_MEAN);
    const Poisson *law = poisson_for(e, pieces > 1 ? mean / pieces : mean);
    size_t left = 0, kept = 0;
    for (int piece = 0; piece < (int)pieces; piece++) {
        double u = random_uniform(e->random) * law->below[POISSON_TERMS - 1];
        for (int k = 0; k < POISSON_TERMS; k++)
            left += law->below[k] < u;
    }
    e->proposals += (double)left;
    const Network net = {.nodes = e->net->nodes,
                         .others = e->net->others,
                         .rows = e->net->rows,
                         .sums = e->net->sums};
    int *restrict state = e->state;
    while (left) {
        if (e->used == ENGINE_PROPOSALS)
            pool_propose(e);
        size_t end = MIN(ENGINE_PROPOSALS, e->used + left);
        for (size_t i = e->used; i < end; i++) {
            int v = net.nodes[e->node[i]].var, to = outcome(&net, state, e->node[i], e->height[i]);
            kept += to != state[v];
            state[v] = to;
        }
        left -= end - e->used;
        e->used = end;
    }
    e->kept += (double)kept;
}
