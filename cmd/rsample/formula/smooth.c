/* Leaves only the operations that Taylor arithmetic has, and takes logarithms of products apart, so
 * that no exponential is expanded only to be undone. */
#include "base/alloc.h"
#include "formula/rewrite.h"

typedef struct {
    int value, logarithm;
    bool positive; /* or 0 */
    bool steep;    /* it is made of exponentials, so its logarithm is the tamer */
} Part;

static int with_number(Dag *g, int a, Op op, double number)
{
    return dag_join(g, a, op, dag_number(g, number));
}

static int value_of(Dag *g, const Node *n, Part a, Part b, Part c)
{
    Op op = n->section & BY_VARIABLE ? n->step.op : OP_NUMBER;
    if (op == OP_LOG)
        return a.logarithm;
    if (op == OP_SQRT)
        return with_number(g, a.value, OP_POWER, 0.5);
    if (op == OP_DIVIDE)
        return dag_join(g, a.value, OP_MULTIPLY, with_number(g, b.value, OP_POWER, -1));
    if (op == OP_POWER && isnan(dag_node(g, b.value)->constant))
        return dag_call(g, OP_EXP, dag_join(g, b.value, OP_MULTIPLY, a.logarithm));
    if (op == OP_MIN && n->step.symbol != EITHER)
        return dag_call(
            g, OP_NEGATE,
            dag_join(g, dag_call(g, OP_NEGATE, a.value), OP_MAX, dag_call(g, OP_NEGATE, b.value)));
    return dag_add(g, n->step, (int[3]){a.value, b.value, c.value});
}

static int logarithm_of(Dag *g, const Node *n, int value, Part a, Part b, Part c)
{
    Op op = n->section & BY_VARIABLE ? n->step.op : OP_NUMBER;
    if (op == OP_EXP)
        return a.value;
    if (op == OP_ERFC) {
        int tail = dag_call(g, OP_LOGPHI, with_number(g, a.value, OP_MULTIPLY, -M_SQRT2));
        return with_number(g, tail, OP_ADD, M_LN2);
    }
    if ((op == OP_MULTIPLY || op == OP_DIVIDE) && (a.positive || b.positive))
        return dag_join(g, a.logarithm, op == OP_DIVIDE ? OP_SUBTRACT : OP_ADD, b.logarithm);
    if ((op == OP_POWER && a.positive) || op == OP_SQRT)
        return dag_join(g, op == OP_SQRT ? dag_number(g, 0.5) : b.value, OP_MULTIPLY, a.logarithm);
    if (op == OP_ADD && a.positive && b.positive && (a.steep || b.steep)) {
        if (!b.steep)
            SWAP(a, b);
        int lead = dag_join(g, b.logarithm, OP_SUBTRACT, a.logarithm);
        return dag_join(g, a.logarithm, OP_ADD, dag_call(g, OP_SOFTPLUS, lead));
    }
    if (op == OP_CHOOSE)
        return dag_choose(g, a.value, b.logarithm, c.logarithm);
    return dag_call(g, OP_LOG, value);
}

Tape rewrite_smooth(const Tape *tape, const Interval *range, bool take_log)
{
    Dag dag = {0};
    Part *part = NEW(Part, (size_t)tape->count);
    for (int k = 0; k < tape->count; k++) {
        const Node *n = &tape->node[k];
        Op op = n->step.op;
        if (op == OP_SYMBOL && n->section == BY_VARIABLE)
            dag_declare_variable(&dag, n->step.symbol);
        Part a = part[n->argument[0]], b = part[n->argument[1]], c = part[n->argument[2]];
        int value = value_of(&dag, n, a, b, c);
        bool passes = op == OP_ADD || op == OP_MULTIPLY || op == OP_DIVIDE || op == OP_POWER;
        part[k] = (Part){.value = value,
                         .logarithm = logarithm_of(&dag, n, value, a, b, c),
                         .positive = range[k].low.m >= 0,
                         .steep = tape_is_active(tape, k) && (op == OP_EXP || op == OP_ERFC ||
                                                              (passes && (a.steep || b.steep)))};
    }
    Part result = part[tape->count - 1];
    Tape smooth = tape_lay_out(&dag, take_log ? result.logarithm : result.value);
    free(part);
    dag_free(&dag);
    return smooth;
}
