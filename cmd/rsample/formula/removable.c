#include "base/alloc.h"
#include "formula/rewrite.h"
#include "math/stable.h"

enum { MAX_STEPS = 100000 }; /* of search: shared parts could make it exponential */

typedef struct {
    Dag *dag;
    int steps;
    int divided; /* how many functions have been divided by their argument */
} Search;

static bool is_number(const Dag *g, int id, double number)
{
    return dag_node(g, id)->constant == number;
}

static bool varies(const Dag *g, int id)
{
    return dag_node(g, id)->section & BY_VARIABLE;
}

static int times(Dag *g, int a, int b)
{
    if (a == NONE || b == NONE)
        return NONE;
    return is_number(g, a, 1) ? b : is_number(g, b, 1) ? a : dag_join(g, a, OP_MULTIPLY, b);
}

static bool keeps_zero(Instruction step)
{
    Op op = step.op;
    return step.symbol != DIVIDED &&
           (op == OP_LOG1P || op == OP_EXPM1 || op == OP_SIN || op == OP_TANH || op == OP_ERF);
}

/* The logarithm of a base. That of 0 is kept finite, so that (0^k - 1) / k keeps its value. */
static int log_of_base(Dag *g, int base)
{
    int logarithm = stable_call(g, OP_LOG, base);
    bool plain = dag_node(g, logarithm)->step.op == OP_LOG;
    return plain ? dag_join(g, logarithm, OP_MAX, dag_number(g, -1e100)) : logarithm;
}

/* z, if the node is exp(z) in some form. */
static int exponent_of(Dag *g, int id)
{
    const Node *n = dag_node(g, id);
    if (n->step.op == OP_POWER && varies(g, n->argument[1]))
        return times(g, n->argument[1], log_of_base(g, n->argument[0]));
    return n->step.op == OP_EXP ? n->argument[0] : NONE;
}

static int quotient(Search *s, int id, int factor);

/* Of a - b, where both are exponentials or one of them is 1. */
static int difference_quotient(Search *s, int a, int b, int factor)
{
    Dag *g = s->dag;
    int first = exponent_of(g, a), second = exponent_of(g, b);
    if (is_number(g, a, 1) && second != NONE)
        return times(g, dag_number(g, -1), difference_quotient(s, b, a, factor));
    if (first == NONE || (second == NONE && !is_number(g, b, 1)))
        return NONE;
    int lead = second == NONE ? first : dag_join(g, first, OP_SUBTRACT, second);
    return times(g, b, quotient(s, dag_call(g, OP_EXPM1, lead), factor));
}

/* A node over a factor that it has, with no division by that factor; or NONE. */
static int quotient(Search *s, int id, int factor)
{
    Dag *g = s->dag;
    const Node *n = dag_node(g, id), *by = dag_node(g, factor);
    Op op = n->step.op;
    int a = n->argument[0], b = n->argument[1];
    if (id == factor)
        return dag_number(g, 1);
    if (op == OP_SUBTRACT && by->step.op == op && by->argument[0] == b && by->argument[1] == a)
        return dag_number(g, -1);
    if (op == OP_SYMBOL || !varies(g, id) || ++s->steps > MAX_STEPS)
        return NONE;
    int first = quotient(s, a, factor);
    if (op == OP_MULTIPLY)
        return first == NONE ? times(g, a, quotient(s, b, factor)) : times(g, first, b);
    if (first == NONE)
        return op == OP_SUBTRACT ? difference_quotient(s, a, b, factor) : NONE;
    if (n->step.symbol == EITHER)
        return first;
    if (op == OP_NEGATE || op == OP_DIVIDE)
        return dag_add(g, n->step, (int[3]){first, b});
    if (op == OP_POWER && dag_node(g, b)->constant >= 2) {
        int less = dag_number(g, dag_node(g, b)->constant - 1);
        return times(g, first, is_number(g, less, 1) ? a : dag_join(g, a, OP_POWER, less));
    }
    if (keeps_zero(n->step)) {
        s->divided++;
        int divided = dag_add(g, (Instruction){.op = op, .symbol = DIVIDED}, (int[3]){a});
        /* Away from the zero, the plain quotient has the tighter intervals. */
        int forms[3] = {times(g, first, divided), dag_join(g, id, OP_DIVIDE, factor)};
        return dag_add(g, (Instruction){.op = OP_MIN, .symbol = EITHER}, forms);
    }
    int second = op == OP_ADD || op == OP_SUBTRACT ? quotient(s, b, factor) : NONE;
    return second == NONE ? NONE : dag_join(g, first, op, second);
}

/* top / bottom without the zero that they share at `factor`, or at a factor of that; or NONE. */
static int cancel(Search *s, int top, int bottom, int factor)
{
    Dag *g = s->dag;
    const Node *n = dag_node(g, factor);
    Op op = n->step.op;
    if (!varies(g, factor) || ++s->steps > MAX_STEPS)
        return NONE;
    int before = s->divided, above = quotient(s, top, factor);
    int below = above == NONE ? NONE : quotient(s, bottom, factor);
    if (below != NONE && s->divided > before) {
        int again = is_number(g, below, 1) ? above : cancel(s, above, below, below);
        return again == NONE ? dag_join(g, above, OP_DIVIDE, below) : again;
    }
    bool has_factor = n->step.symbol == EITHER || op == OP_MULTIPLY || op == OP_DIVIDE ||
                      op == OP_NEGATE || op == OP_POWER || keeps_zero(n->step);
    int result = has_factor ? cancel(s, top, bottom, n->argument[0]) : NONE;
    return result == NONE && op == OP_MULTIPLY ? cancel(s, top, bottom, n->argument[1]) : result;
}

/* A divisor within a node, and another node over that divisor. */
typedef struct {
    int divisor, quotient;
} Pole;

/* A node such as 1 + 1/k times its divisor, if `zero` cancels that divisor; or NONE. The first such
 * divisor goes to `pole`, and no other is taken after it. */
static int numerator(Search *s, int id, int zero, Pole *pole)
{
    Dag *g = s->dag;
    const Node *n = dag_node(g, id);
    Op op = n->step.op;
    int a = n->argument[0], b = n->argument[1];
    if (!varies(g, id) || ++s->steps > MAX_STEPS)
        return NONE;
    int divisor = op == OP_DIVIDE ? b : op == OP_POWER && is_number(g, b, -1) ? a : NONE;
    if (divisor != NONE && pole->quotient == NONE)
        *pole = (Pole){.divisor = divisor, .quotient = cancel(s, zero, divisor, divisor)};
    if (divisor == pole->divisor && pole->quotient != NONE)
        return op == OP_DIVIDE ? a : dag_number(g, 1);
    bool adds = op == OP_ADD || op == OP_SUBTRACT;
    if (!adds && op != OP_NEGATE && op != OP_MULTIPLY && op != OP_DIVIDE)
        return NONE;
    int first = numerator(s, a, zero, pole);
    int second = adds || (op == OP_MULTIPLY && first == NONE) ? numerator(s, b, zero, pole) : NONE;
    if (first == NONE && second == NONE)
        return NONE;
    if (adds)
        return dag_join(g, first == NONE ? times(g, a, pole->divisor) : first, op,
                        second == NONE ? times(g, b, pole->divisor) : second);
    return first == NONE ? times(g, a, second) : dag_add(g, n->step, (int[3]){first, b});
}

/* The product of a node that has a pole and one whose zero removes it; or NONE. */
static int product(Search *s, int with_pole, int zero)
{
    Pole pole = {.divisor = NONE, .quotient = NONE};
    int top = numerator(s, with_pole, zero, &pole);
    return times(s->dag, top, pole.quotient);
}

static int improve(Search *s, Op op, int a, int b)
{
    if (op == OP_DIVIDE)
        return cancel(s, a, b, b);
    if (op == OP_POWER && varies(s->dag, b)) {
        int exponent = product(s, b, stable_call(s->dag, OP_LOG, a));
        return exponent == NONE ? NONE : dag_call(s->dag, OP_EXP, exponent);
    }
    int result = op == OP_MULTIPLY ? product(s, a, b) : NONE;
    return op == OP_MULTIPLY && result == NONE ? product(s, b, a) : result;
}

int rewrite_removable(Dag *dag, int result)
{
    Search s = {.dag = dag};
    int *now = NEW(int, (size_t)result + 1);
    for (int k = 0; k <= result; k++) {
        const Node *n = dag_node(dag, k);
        int from[3] = {now[n->argument[0]], now[n->argument[1]], now[n->argument[2]]};
        int better = improve(&s, n->step.op, from[0], from[1]);
        now[k] = better == NONE ? dag_add(dag, n->step, from) : better;
    }
    result = now[result];
    free(now);
    return result;
}
