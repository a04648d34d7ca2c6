/* Keeps the leaves of an engine's sum trees in step with its state. */
#ifndef LEAVES_H
#define LEAVES_H

#include "engine.h"

void leaves_rebuild(Engine *engine);
/* The part of leaves_move that concerns formulas and common factors; `link` is the first such. */
void leaves_move_formulas(Engine *engine, int v, int step, const Link *link);
/* The row of a leaf that is a formula. */
Rates leaves_evaluate(Engine *engine, int leaf);

static inline void leaves_move(Engine *e, const Network *net, int v, int to)
{
    int step = to - e->state[v];
    e->state[v] = to;
    const Link *link = net->links + net->first_link[v], *end = net->links + net->first_link[v + 1];
    if (e->trees->levels > 3) /* so that the loads from memory overlap */
        for (const Link *ahead = link; ahead < end && ahead->leaf < net->first_formula; ahead++) {
            __builtin_prefetch(&net->rows[e->leaf_row[ahead->leaf] + ahead->stride * step]);
            __builtin_prefetch(&e->trees->level[0][ahead->leaf]);
        }
    for (; link < end && link->leaf < net->first_formula; link++) {
        int row = e->leaf_row[link->leaf] += link->stride * step;
        sumtree_set(e->trees, link->leaf, net->rows[row].exit);
    }
    if (net->formulas)
        leaves_move_formulas(e, v, step, link);
}

#endif
