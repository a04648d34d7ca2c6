/* What depends on what, in a whole model. The nodes are its variables, and after them its symbols:
 * so a let that many variables share costs each of them one arc. */
#ifndef MODEL_GRAPH_H
#define MODEL_GRAPH_H

#include "model/model.h"

static inline int graph_size(const Model *model)
{
    return model->count + (model->symbols ? model->symbols->count : 0);
}

/* The i-th node that a node depends on, through cim lines, initial lines or a formula; or -1. */
int graph_input(const Model *model, int node, int i);
/* The seeds and all nodes above them, in rising order. `seen` has a false for each node, and is
 * left so. */
VarSet graph_closure(const Model *model, VarSet seeds, bool *seen);
/* The variables among those. */
VarSet graph_ancestors(const Model *model, VarSet seeds, bool *seen);
/* The other variables that a variable's rates depend on, in order, in a new array. */
VarSet graph_parents(const Model *model, int v);

#endif
