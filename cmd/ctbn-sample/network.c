#include "network.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "math/alias.h"

/* About how many refused proposals cost as much as one update of the tree. */
#define AFFORDABLE 5

typedef struct {
    Network *net;
    int configs, rows, sums, others;
    InternTable
        laws; /* variables with the same rates share their tables, which then stay in cache */
    int *law_table;
    Text key;
} Builder;

static void add_row(Builder *b, const Variable *var, int r, StateSet within)
{
    Row row = {.first = b->sums};
    double withheld = 0;
    Rates rates = rates_of_row(var, r);
    for (const Move *m = rates.moves; m < rates.moves + rates.count; m++) {
        if (within && !within[m->to]) {
            withheld += m->rate;
            continue;
        }
        row.exit += m->rate;
        PUSH(b->net->sums, b->sums, (Move){m->to, row.exit});
        if (row.count++ == 0)
            row = (Row){row.exit, m->rate, {(int)m->to}, row.first, 1};
        row.to[1] = (int)m->to;
    }
    GROW(b->net->withheld, b->rows);
    b->net->withheld[b->rows] = withheld;
    PUSH(b->net->rows, b->rows, row);
}

/* The rates of the moves into `within`, or of all. The key says what they are. */
static int add_tables(Builder *b, const Variable *var, StateSet within)
{
    int count = b->laws.count, law = intern_add_bytes(&b->laws, b->key.data, b->key.length);
    if (law == count) {
        PUSH(b->law_table, count, b->configs);
        for (int config = 0; config < var->cim.configs; config++)
            PUSH(b->net->first_row, b->configs, b->rows + rates_first_row(var, config));
        for (int r = 0; r < rates_table_rows(var); r++)
            add_row(b, var, r, within);
    }
    return b->law_table[law];
}

static int add_variable(Builder *b, const Variable *var)
{
    b->key.length = 0;
    text_append(&b->key, (int[]){var->states.count, var->cim.configs}, 2 * sizeof(int));
    text_append(&b->key, var->cim.block, (size_t)var->cim.configs * sizeof(int));
    for (int r = 0; r < rates_table_rows(var); r++) {
        Rates rates = rates_of_row(var, r);
        text_append(&b->key, &rates.count, sizeof rates.count);
        for (const Move *m = rates.moves; m < rates.moves + rates.count; m++)
            text_append(&b->key, (double[]){m->to, m->rate}, 2 * sizeof(double));
    }
    return add_tables(b, var, NULL);
}

static void add_leg(Builder *b, Leg *leg)
{
    const Variable *var = &b->net->model->vars[leg->seen->var];
    size_t size = (size_t)var->states.count;
    leg->table = b->net->nodes[leg->seen->var].table;
    if (leg->seen->time == 0 || !memchr(leg->viable, 0, size))
        return;
    b->key.length = 0;
    text_append(&b->key, (int[]){-1, leg->table}, 2 * sizeof(int));
    text_append(&b->key, leg->viable, size);
    leg->table = add_tables(b, var, leg->viable);
}

static void add_nodes(Network *net, Route *route)
{
    Builder b = {net};
    PUSH(net->others, b.others, -1);
    for (int v = 0; v < net->model->count; v++) {
        const Rule *cim = &net->model->vars[v].cim;
        Node *node = &net->nodes[v];
        *node = (Node){{v, v},
                       .table = add_variable(&b, &net->model->vars[v]),
                       .more = cim->parents > 2 ? b.others : 0};
        for (int i = 0; i < MIN(cim->parents, 2); i++) {
            node->parent[i] = cim->parent[i];
            node->stride[i] = cim->stride[i];
        }
        for (int i = 2; i < cim->parents; i++) {
            PUSH(net->others, b.others, cim->parent[i]);
            PUSH(net->others, b.others, cim->stride[i]);
        }
        if (node->more)
            PUSH(net->others, b.others, -1);
    }
    for (size_t i = 0; route && i < route->count; i++)
        add_leg(&b, &route->legs[i]);
    intern_free(&b.laws);
    free(b.law_table);
    free(b.key.data);
}

static void build_pool(Network *net, const int *vars, const double *bounds)
{
    Alias *alias = alias_build(bounds, (size_t)net->pooled);
    net->slots = NEW(Slot, (size_t)net->pooled);
    for (int i = 0; i < net->pooled; i++) {
        double cut = alias[i].cut;
        uint32_t other = alias[i].other;
        net->slots[i] =
            (Slot){cut, {bounds[i] / cut, bounds[other] / (1 - cut)}, {vars[i], vars[other]}};
        net->pool_rate += bounds[i];
    }
    free(alias);
}

/* A leaf is updated when its variable or one of that variable's parents moves. */
static void link_leaves(Network *net)
{
    const Model *model = net->model;
    for (int leaf = 0; leaf < net->leaf_count; leaf++) {
        const Rule *cim = &model->vars[net->leaf_var[leaf]].cim;
        for (int i = -1; i < cim->parents; i++)
            net->nodes[i < 0 ? net->leaf_var[leaf] : cim->parent[i]].affects++;
    }
    for (int v = 1; v <= model->count; v++)
        net->nodes[v].affects += net->nodes[v - 1].affects;
    net->leaves = NEW(int, (size_t)net->nodes[model->count].affects);
    for (int leaf = net->leaf_count; leaf-- > 0;) {
        const Rule *cim = &model->vars[net->leaf_var[leaf]].cim;
        for (int i = -1; i < cim->parents; i++)
            net->leaves[--net->nodes[i < 0 ? net->leaf_var[leaf] : cim->parent[i]].affects] = leaf;
    }
}

/* Thinning a variable is affordable if its proposals cannot far outnumber the events that are
 * certain to come: its own, its parents', and its share of all. So no state of the network wastes
 * much time, and a network that can come to rest has no pool. */
static void assign_variables(Network *net, const Route *route)
{
    const Model *model = net->model;
    size_t count = (size_t)model->count;
    double *least = NEW(double, count), *bounds = NEW(double, count), certain = 0;
    int *pool = NEW(int, count);
    for (int v = 0; v < model->count; v++) {
        RateBounds own = rates_bounds(&model->vars[v]);
        least[v] = own.least;
        for (const Leg *leg = route ? route->first[v] : NULL; leg; leg = leg->next)
            least[v] = leg->table == net->nodes[v].table ? least[v] : 0;
        net->typical_rate += own.typical;
        certain += least[v];
    }
    for (int v = 0; v < model->count; v++) {
        VarSet parents = rates_parents(&model->vars[v]);
        double most = rates_bounds(&model->vars[v]).most, cover = least[v] + certain / model->count;
        for (int i = 0; i < parents.count; i++)
            cover += least[parents.var[i]];
        if (most == 0)
            continue;
        if (most <= AFFORDABLE * cover) {
            bounds[net->pooled] = most;
            pool[net->pooled++] = v;
        } else {
            PUSH(net->leaf_var, net->leaf_count, v);
        }
    }
    build_pool(net, pool, bounds);
    link_leaves(net);
    free(least);
    free(bounds);
    free(pool);
}

Network *network_build(const Model *model, Route *route)
{
    Network *net = NEW(Network, 1);
    net->model = model;
    net->watching = route != NULL;
    net->nodes = NEW(Node, (size_t)model->count + 1);
    add_nodes(net, route);
    assign_variables(net, route);
    report_note("%d variables by thinning, %d by a sum tree", net->pooled, net->leaf_count);
    return net;
}
