/* A model laid out for simulation. Each variable is in one of two places.
 *
 * The pool holds those whose greatest rate is affordable. They are proposed at that rate, by the
 * alias method, and a proposal is kept in proportion to the actual rate (thinning: Lewis and
 * Shedler, 1979). Nothing is updated when their parents move, so an event costs the same in any
 * network.
 *
 * The others are leaves of a sum tree of actual rates, which a parent's move updates, as in
 * the direct method of Gillespie (1977). */
#ifndef NETWORK_H
#define NETWORK_H

#include "route.h"

typedef struct {
    double exit;
    double cut;       /* the rate of the first move */
    int to[2];        /* of the first and the last */
    int first, count; /* of all, in Network.sums */
} Row;

typedef struct {
    int parent[2], stride[2]; /* the first two parents; a stride of 0 stands for none */
    int table;                /* where its configurations start in Network.first_row */
    int more;                 /* where its other parents start in Network.others, or 0 */
    int affects;              /* where the leaves that its move updates start in Network.leaves */
    int watchers;             /* if it has any, its moves end a run of the engine */
} Node;

/* A slot of the pool's alias table: side 0 is below the cut. */
typedef struct {
    double cut, scale[2];
    int var[2];
} Slot;

typedef struct {
    const Model *model;
    Node *nodes; /* and one more, to end the last list of leaves */
    int *first_row;
    int *others; /* pairs of parent and stride; each list ends with -1 */
    Row *rows;
    double *withheld; /* by row: the rate of the moves that it leaves out */
    Move *sums;       /* moves with their rates added up along the row */
    bool watching;    /* any variable */
    int pooled;
    double pool_rate;
    Slot *slots;
    int leaf_count;
    int *leaf_var, *leaves;
    double typical_rate; /* of events in the whole network, roughly */
} Network;

/* With a route, it also has a table for each leg. */
Network *network_build(const Model *model, Route *route);

static inline const Row *network_row(const Network *net, const int *state, int v)
{
    const Node *node = &net->nodes[v];
    int config =
        node->stride[0] * state[node->parent[0]] + node->stride[1] * state[node->parent[1]];
    if (__builtin_expect(node->more, 0))
        for (const int *other = net->others + node->more; *other >= 0; other += 2)
            config += other[1] * state[other[0]];
    return &net->rows[net->first_row[node->table + config] + state[v]];
}

/* The move whose share of the row holds u, for u below the row's exit rate. */
static inline int network_move(const Network *net, const Row *row, double u)
{
    if (__builtin_expect(row->count <= 2, 1))
        return row->to[u >= row->cut];
    const Move *move = net->sums + row->first;
    for (int left = row->count; left > 1; left -= left / 2)
        move += u >= move[left / 2 - 1].rate ? left / 2 : 0;
    return (int)move->to;
}

#endif
