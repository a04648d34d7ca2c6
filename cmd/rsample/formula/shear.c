#include "base/alloc.h"
#include "formula/rewrite.h"

/* A node as the sum of part[d] times each variable d, and part[REST]. A part that is NONE is 0. */
enum { REST = MAX_DIMS };
typedef struct {
    int node, part[REST + 1];
} Linear;

static int join(Dag *g, int a, Op op, int b)
{
    if (a == NONE || b == NONE)
        return b == NONE ? a : op == OP_ADD ? b : dag_call(g, OP_NEGATE, b);
    return dag_join(g, a, op, b);
}

static int gather(Dag *g, const int *part)
{
    int sum = part[REST];
    for (int d = 0; d < MAX_DIMS; d++) {
        if (part[d] == NONE)
            continue;
        int x = dag_add(g, (Instruction){.op = OP_SYMBOL, .symbol = d}, (int[3]){0});
        bool alone = dag_node(g, part[d])->constant == 1;
        sum = join(g, sum, OP_ADD, alone ? x : dag_join(g, part[d], OP_MULTIPLY, x));
    }
    return sum;
}

static Linear combine(Dag *g, Instruction step, Linear a, Linear b, Linear c)
{
    Op op = step.op;
    int node = dag_add(g, step, (int[3]){a.node, b.node, c.node});
    Linear own = {.node = node, .part = {NONE, NONE, NONE, node}};
    if (!(dag_node(g, node)->section & BY_VARIABLE))
        return own;
    if (op == OP_MULTIPLY && !(dag_node(g, a.node)->section & BY_VARIABLE))
        SWAP(a, b);
    bool scales = op == OP_NEGATE || ((op == OP_MULTIPLY || op == OP_DIVIDE) &&
                                      !(dag_node(g, b.node)->section & BY_VARIABLE));
    bool adds = op == OP_ADD || op == OP_SUBTRACT, twice = false;
    for (int d = 0; d <= REST && (scales || adds); d++) {
        twice |= adds && d < REST && a.part[d] != NONE && b.part[d] != NONE;
        own.part[d] = adds                ? join(g, a.part[d], op, b.part[d])
                      : a.part[d] == NONE ? NONE
                                          : dag_add(g, step, (int[3]){a.part[d], b.node});
    }
    own.node = twice ? gather(g, own.part) : node;
    return own;
}

int rewrite_sheared(Dag *dag, int result, const Shear *shear)
{
    Linear *now = NEW(Linear, (size_t)result + 1);
    for (int k = 0; k <= result; k++) {
        const Node *n = dag_node(dag, k);
        if (n->step.op != OP_SYMBOL || n->section != BY_VARIABLE) {
            const int *from = n->argument;
            now[k] = combine(dag, n->step, now[from[0]], now[from[1]], now[from[2]]);
            continue;
        }
        now[k].part[REST] = NONE;
        for (int d = 0; d < MAX_DIMS; d++) {
            double by = d == n->step.symbol ? 1 : shear->by[n->step.symbol][d];
            now[k].part[d] = by == 0 ? NONE : dag_number(dag, by);
        }
        now[k].node = gather(dag, now[k].part);
    }
    result = now[result].node;
    free(now);
    return result;
}
