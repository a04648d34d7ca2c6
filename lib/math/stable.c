#include "math/stable.h"

#include <math.h>

enum { NONE = -1 };

static int scale(Dag *g, double factor, int a)
{
    if (factor == -1 && dag_node(g, a)->step.op == OP_NEGATE)
        return dag_node(g, a)->argument[0];
    return factor == 1    ? a
           : factor == -1 ? dag_call(g, OP_NEGATE, a)
                          : dag_join(g, dag_number(g, factor), OP_MULTIPLY, a);
}

static double value_of(const Dag *g, int id)
{
    const Instruction *step = &dag_node(g, id)->step;
    return step->op == OP_NUMBER ? step->number : NAN;
}

/* A number times a node. For a number alone, the node is NULL. */
typedef struct {
    double factor;
    const Node *node;
} Term;

static Term term_of(const Dag *g, int id, double factor)
{
    const Node *n = dag_node(g, id);
    Op op = n->step.op;
    double left = value_of(g, n->argument[0]), right = value_of(g, n->argument[1]);
    if (op == OP_NUMBER)
        return (Term){.factor = factor * n->step.number};
    if (op == OP_NEGATE)
        return term_of(g, n->argument[0], -factor);
    if (op == OP_MULTIPLY && !isnan(left))
        return term_of(g, n->argument[1], factor * left);
    if ((op == OP_MULTIPLY || op == OP_DIVIDE) && isnormal(right))
        return term_of(g, n->argument[0], op == OP_DIVIDE ? factor / right : factor * right);
    return (Term){.factor = factor, .node = n};
}

/* u, if the node is 1 + u or 1 - (-u). */
static int beside_one(Dag *g, int id)
{
    const Node *n = dag_node(g, id);
    Op op = n->step.op;
    if ((op == OP_ADD || op == OP_SUBTRACT) && value_of(g, n->argument[0]) == 1)
        return scale(g, op == OP_ADD ? 1 : -1, n->argument[1]);
    return op == OP_ADD && value_of(g, n->argument[1]) == 1 ? n->argument[0] : NONE;
}

/* z, if the node is exp(z). */
static int exponent_of(const Dag *g, int id)
{
    return id != NONE && dag_node(g, id)->step.op == OP_EXP ? dag_node(g, id)->argument[0] : NONE;
}

/* height / (1 + exp(z)). */
static int logistic_tail(Dag *g, double height, int z)
{
    int divisor = dag_join(g, dag_number(g, 1), OP_ADD, dag_call(g, OP_EXP, z));
    return dag_join(g, dag_number(g, height), OP_DIVIDE, divisor);
}

/* 1 + k f(z). */
static int one_plus(Dag *g, double k, const Node *f)
{
    Op op = f->step.op;
    int z = f->argument[0];
    if (op == OP_ERF && fabs(k) == 1)
        return dag_call(g, OP_ERFC, scale(g, -k, z));
    if (op == OP_ERFC && k == -0.5)
        return scale(g, 0.5, dag_call(g, OP_ERFC, scale(g, -1, z)));
    if (op == OP_TANH && fabs(k) == 1)
        return logistic_tail(g, 2, scale(g, -2 * k, z));
    if (op == OP_EXP && k == -1)
        return scale(g, -1, dag_call(g, OP_EXPM1, z));
    if (op == OP_EXPM1 && k == 1)
        return dag_call(g, OP_EXP, z);
    if (op == OP_COS && k == -1)
        return scale(
            g, 2, dag_join(g, dag_call(g, OP_SIN, scale(g, 0.5, z)), OP_POWER, dag_number(g, 2)));
    if (op == OP_DIVIDE && k * value_of(g, z) == -1) {
        z = exponent_of(g, beside_one(g, f->argument[1]));
        return z == NONE ? NONE : logistic_tail(g, 1, scale(g, -1, z));
    }
    return NONE;
}

/* erfc(a) - erfc(b), which is also erfc(-b) - erfc(-a): in whichever form has the smaller terms. */
static int erfc_difference(Dag *g, int a, int b)
{
    int first = dag_join(g, a, OP_MAX, scale(g, -1, b)),
        second = dag_join(g, b, OP_MAX, scale(g, -1, a));
    return dag_join(g, dag_call(g, OP_ERFC, first), OP_SUBTRACT, dag_call(g, OP_ERFC, second));
}

static int rewrite_sum(Dag *g, Term a, Term b);

/* A term as its i-th factor, which is returned, times the rest. Factor 2 is the whole of it. */
static const Node *take_factor(const Dag *g, Term term, int i, Term *rest)
{
    *rest = (Term){.factor = term.factor};
    if (i == 2 || term.node->step.op != OP_MULTIPLY)
        return i == 2 ? term.node : NULL;
    Term taken = term_of(g, term.node->argument[i], term.factor);
    *rest = term_of(g, term.node->argument[!i], taken.factor);
    return taken.node;
}

/* c a + c b = c (a + b), and a / c + b / c likewise, if that sum has a better form. */
static int rewrite_common(Dag *g, Term a, Term b)
{
    const int *left = a.node->argument, *right = b.node->argument;
    if (a.node->step.op == OP_DIVIDE && b.node->step.op == OP_DIVIDE && left[1] == right[1]) {
        int sum = rewrite_sum(g, term_of(g, left[0], a.factor), term_of(g, right[0], b.factor));
        return sum == NONE ? NONE : dag_join(g, sum, OP_DIVIDE, left[1]);
    }
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3 && a.node != b.node; j++) {
            Term rest_a, rest_b;
            const Node *c = take_factor(g, a, i, &rest_a);
            if (!c || c != take_factor(g, b, j, &rest_b))
                continue;
            int sum = rewrite_sum(g, rest_a, rest_b);
            return sum == NONE ? NONE
                               : dag_join(g, dag_add(g, c->step, c->argument), OP_MULTIPLY, sum);
        }
    return NONE;
}

static int rewrite_sum(Dag *g, Term a, Term b)
{
    if (!b.node && a.node)
        return rewrite_sum(g, b, a);
    if (!b.node || !isnormal(a.factor))
        return NONE;
    Op op = b.node->step.op;
    int result = NONE;
    if (!a.node)
        result = one_plus(g, b.factor / a.factor, b.node);
    else if (a.factor == -b.factor && a.node->step.op == op && op == OP_ERFC)
        result = erfc_difference(g, a.node->argument[0], b.node->argument[0]);
    else if (a.factor == -b.factor && a.node->step.op == op && op == OP_ERF)
        result = erfc_difference(g, b.node->argument[0], a.node->argument[0]);
    else
        return rewrite_common(g, a, b);
    return result == NONE ? NONE : scale(g, a.factor, result);
}

static int rewrite_logarithm(Dag *g, int of)
{
    const Node *n = dag_node(g, of);
    int u = beside_one(g, of);
    if (u != NONE)
        return stable_call(g, OP_LOG1P, u);
    if (n->step.op == OP_DIVIDE && value_of(g, n->argument[0]) == 1)
        return scale(g, -1, stable_call(g, OP_LOG, n->argument[1]));
    return exponent_of(g, of);
}

static int rewrite(Dag *g, Op op, int a, int b)
{
    if (op == OP_ADD || op == OP_SUBTRACT)
        return rewrite_sum(g, term_of(g, a, 1), term_of(g, b, op == OP_ADD ? 1 : -1));
    if (op == OP_LOG)
        return rewrite_logarithm(g, a);
    if (op == OP_LOG1P && exponent_of(g, a) != NONE)
        return dag_call(g, OP_SOFTPLUS, exponent_of(g, a));
    if (op == OP_LOG1P) {
        Term u = term_of(g, a, 1);
        bool is_small = u.node && u.node->step.op == OP_EXP; /* where log1p is the right form */
        int sum = u.node && !is_small ? one_plus(g, u.factor, u.node) : NONE;
        return sum == NONE ? NONE : stable_call(g, OP_LOG, sum);
    }
    if (op == OP_DIVIDE && exponent_of(g, a) != NONE && beside_one(g, b) == a)
        return logistic_tail(g, 1, scale(g, -1, exponent_of(g, a)));
    return NONE;
}

int stable_call(Dag *g, Op op, int a)
{
    int better = rewrite(g, op, a, NONE);
    return better == NONE ? dag_call(g, op, a) : better;
}

int stable_add(Dag *dag, Expr expr, int *rewrites)
{
    int stack[EXPR_STACK + 2] = {0}, *top = stack;
    for (const Instruction *step = expr.steps; step < expr.steps + expr.count; step++, top++) {
        top -= op_arity(step->op);
        int better = rewrite(dag, step->op, top[0], top[1]);
        *top = better == NONE ? dag_add(dag, *step, top) : better;
        if (rewrites && better != NONE)
            ++*rewrites;
    }
    return stack[0];
}
