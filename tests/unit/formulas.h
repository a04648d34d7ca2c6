/* Random formulas, for the tests of bounds. */
#ifndef FORMULAS_H
#define FORMULAS_H

#include "math/expr.h"
#include "math/random.h"

static inline void grow_formula(Expr *expr, Random *random, int depth, int symbols)
{
    static const Op common[] = {OP_EXP, OP_LOG, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE};
    Op op = (Op)((depth ? OP_CHOOSE + 1 : OP_SYMBOL + 1) * random_uniform(random));
    if (symbols > 1 && random_uniform(random) < 0.5)
        op = depth ? common[(int)(6 * random_uniform(random))] : OP_SYMBOL;
    for (int i = 0; i < op_arity(op); i++)
        grow_formula(expr, random, depth - 1, symbols);
    int symbol = op == OP_SYMBOL ? (int)(symbols * random_uniform(random)) : 0;
    double number = op == OP_NUMBER ? round(12 * random_uniform(random) - 6) / 2 : 0;
    expr_push(expr, (Instruction){.op = op, .symbol = symbol, .number = number});
}

#endif
