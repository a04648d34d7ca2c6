#include "engine.h"

#include <math.h>

#include "base/alloc.h"

enum {
    FAN = 8,        /* children of a node of the sum tree: a cache line of doubles */
    IN_CACHE = 2000 /* variables whose nodes are at hand without prefetching */
};
/* Past this time * rate, a mean wait is under about a hundred units of the clock's last digit. A
 * pool never gets there: its rate is constant, so that would take as many proposals. */
#define COARSE_CLOCK 5e13

Engine *engine_new(const Network *net, Random *random, int *state)
{
    Engine *e = NEW(Engine, 1);
    *e = (Engine){net, random, state, .leaf_row = NEW(const Row *, (size_t)net->leaf_count)};
    size_t width = (size_t)net->leaf_count;
    do {
        width = (width + FAN - 1) / FAN;
        e->tree[e->levels++] = NEW(double, MAX(width, 1) * FAN);
    } while (width > 1);
    return e;
}

static inline void update_leaf(Engine *e, const Network *net, int leaf)
{
    const Row *row = e->leaf_row[leaf] = network_row(net, e->state, net->leaf_var[leaf]);
    e->tree[0][leaf] = row->exit;
    for (int level = 1; level < e->levels; level++) {
        leaf /= FAN;
        const double *w = e->tree[level - 1] + (size_t)leaf * FAN;
        e->tree[level][leaf] = ((w[0] + w[1]) + (w[2] + w[3])) + ((w[4] + w[5]) + (w[6] + w[7]));
    }
}

static inline void move(Engine *e, const Network *net, int v, int to)
{
    e->state[v] = to;
    for (int i = net->nodes[v].affects; i < net->nodes[v + 1].affects; i++)
        update_leaf(e, net, net->leaves[i]);
}

void engine_set(Engine *e, int v, int to)
{
    move(e, e->net, v, to);
}

void engine_start(Engine *e)
{
    e->time = e->low = 0;
    e->used = ENGINE_PROPOSALS;
    for (int leaf = 0; leaf < e->net->leaf_count; leaf++)
        update_leaf(e, e->net, leaf);
}

/* One uniform picks a slot, then a side of its cut, and its distance from the cut gives the height.
 */
VECTORISED static void propose(Engine *e)
{
    const Network *net = e->net;
    const Slot *slots = net->slots;
    double count = net->pooled;
    random_fill_uniform(e->random, e->height, ENGINE_PROPOSALS);
    random_fill_exponential(e->random, e->wait, ENGINE_PROPOSALS);
    for (int i = 0; i < ENGINE_PROPOSALS; i++) {
        double x = e->height[i] * count;
        const Slot *slot = &slots[(int)x];
        x -= floor(x);
        size_t side = x >= slot->cut;
        e->var[i] = slot->var[side];
        e->height[i] = fabs(x - slot->cut) * slot->scale[side];
    }
    if (net->pooled > IN_CACHE)
        for (int i = 0; i < ENGINE_PROPOSALS; i++) {
            __builtin_prefetch(&net->nodes[e->var[i]]);
            __builtin_prefetch(&e->state[e->var[i]]);
        }
    e->used = 0;
}

/* With no tree the total rate is constant, and the loop need not branch on what it accepts. */
static size_t thin(Engine *e, double until, Stay *restrict out, size_t room)
{
    const Network net = *e->net;
    int *restrict state = e->state;
    double time = e->time, mean = 1 / net.pool_rate;
    Stay proposed[ENGINE_PROPOSALS];
    bool kept[ENGINE_PROPOSALS];
    size_t first = e->used, i = first, end = MIN(ENGINE_PROPOSALS, first + room), count = 0;
    for (; i < end; i++) {
        time += mean * e->wait[i];
        if (time >= until)
            break;
        int v = e->var[i], from = state[v];
        const Row *row = network_row(&net, state, v);
        kept[i] = e->height[i] < row->exit;
        proposed[i] = (Stay){time, v, from};
        state[v] = from ^ ((from ^ network_move(&net, row, e->height[i])) & -kept[i]);
        if (net.watching && (net.nodes[v].watchers & -kept[i])) {
            e->stopped = true;
            end = i + 1;
        }
    }
    for (size_t k = first; k < i; count += kept[k++])
        out[count] = proposed[k];
    e->used = i + (i < end);
    e->time = MIN(time, until);
    return count;
}

static size_t run_pool(Engine *e, double until, Stay *out, size_t room)
{
    size_t count = 0;
    while (count < room && e->time < until && !e->stopped) {
        if (e->used == ENGINE_PROPOSALS)
            propose(e);
        count += thin(e, until, out + count, room - count);
    }
    return count;
}

/* The sums of the first 0 to 8 of eight weights. */
static inline void add_up(const double *w, double *below)
{
    double pair = w[4] + w[5];
    below[0] = 0;
    below[1] = w[0];
    below[2] = w[0] + w[1];
    below[3] = below[2] + w[2];
    below[4] = below[2] + (w[2] + w[3]);
    below[5] = below[4] + w[4];
    below[6] = below[4] + pair;
    below[7] = below[4] + (pair + w[6]);
    below[8] = below[4] + (pair + (w[6] + w[7]));
}

/* The leaf whose share holds *height, which becomes the height within it. Rounding can give one
 * that is empty or past the last; the caller then refuses it like any other proposal. */
static inline int descend(const Engine *e, double *below, double *height)
{
    int index = 0;
    for (int level = e->levels - 1;; level--) {
        int k = 0;
        for (int i = 1; i < FAN; i++)
            k += below[i] <= *height;
        *height -= below[k];
        index = FAN * index + k;
        if (e->tree[level][index] == 0)
            return -1;
        if (level == 0)
            return index;
        add_up(e->tree[level - 1] + (size_t)index * FAN, below);
    }
}

/* The clock as the sum of two doubles, which keeps a wait that the first alone would round away. */
static double add_brief_wait(Engine *e, double time, double wait)
{
    double gain = e->low + wait, later = time + gain;
    e->low = gain - (later - time);
    return later;
}

static size_t run_both(Engine *e, double until, Stay *restrict out, size_t room)
{
    const Network net = *e->net;
    size_t count = 0;
    double time = e->time;
    while (count < room && !e->stopped && !e->brief) {
        double below[FAN + 1];
        add_up(e->tree[e->levels - 1], below);
        double total = below[FAN] + net.pool_rate;
        double wait = random_exponential(e->random) / total;
        bool brief = time * total > COARSE_CLOCK;
        if (__builtin_expect(brief, 0)) {
            time = add_brief_wait(e, time, wait);
        } else {
            time += wait;
            e->low = 0;
        }
        if (time >= until)
            break;
        double height = random_uniform(e->random) * total;
        const Row *row;
        int v;
        if (height < below[FAN] || !net.pooled) {
            int leaf = descend(e, below, &height);
            if (leaf < 0)
                continue;
            v = net.leaf_var[leaf];
            row = e->leaf_row[leaf];
        } else {
            if (e->used == ENGINE_PROPOSALS)
                propose(e);
            v = e->var[e->used];
            height = e->height[e->used++];
            row = network_row(&net, e->state, v);
        }
        if (height >= row->exit)
            continue;
        out[count++] = (Stay){time, v, e->state[v]};
        move(e, &net, v, network_move(&net, row, height));
        e->stopped = net.nodes[v].watchers > 0;
        e->brief = brief;
    }
    e->time = MIN(time, until);
    return count;
}

size_t engine_run(Engine *e, double until, Stay *out, size_t room)
{
    e->stopped = e->brief = false;
    if (!e->net->pooled || e->net->leaf_count)
        return run_both(e, until, out, room);
    return run_pool(e, until, out, room);
}
