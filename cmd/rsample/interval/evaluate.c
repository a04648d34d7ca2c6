#include "interval/evaluate.h"

#include "interval/functions.h"

static Interval truth(Interval a)
{
    Interval result = interval_compare(OP_UNEQUAL, a, interval_of(0, 0));
    result.gappy = a.gappy;
    return interval_is_undefined(a) ? a : result;
}

static Interval apply(Op op, const Interval *v)
{
    /* clang-format off */
    switch (op) {
    case OP_NEGATE:   return interval_negate(v[0]);
    case OP_MIN:      return (Interval){wide_min(v[0].low, v[1].low), wide_min(v[0].high, v[1].high)};
    case OP_MAX:      return (Interval){wide_max(v[0].low, v[1].low), wide_max(v[0].high, v[1].high)};
    case OP_ADD:      return interval_add(v[0], v[1]);
    case OP_SUBTRACT: return interval_subtract(v[0], v[1]);
    case OP_MULTIPLY: return interval_multiply(v[0], v[1]);
    case OP_DIVIDE:   return interval_divide(v[0], v[1]);
    case OP_POWER:    return interval_power(v[0], v[1]);
    case OP_NOT:      return interval_compare(OP_EQUAL, v[0], interval_of(0, 0));
    case OP_AND:      return interval_choose(v[0], truth(v[1]), interval_of(0, 0));
    case OP_OR:       return interval_choose(v[0], interval_of(1, 1), truth(v[1]));
    case OP_CHOOSE:   return interval_choose(v[0], v[1], v[2]);
    default:          return op_arity(op) == 2 ? interval_compare(op, v[0], v[1]) : interval_function(op, v[0]);
    }
    /* clang-format on */
}

Interval interval_evaluate(const Expr *expr, double from, double to)
{
    Interval stack[EXPR_STACK], *top = stack;
    stack[0] = INTERVAL_UNDEFINED;
    for (const Step *s = expr->steps; s < expr->steps + expr->count; s++, top++) {
        int arity = op_arity(s->op);
        top -= arity;
        if (arity == 0) {
            *top = s->op == OP_SYMBOL ? interval_of(from, to) : interval_of(s->number, s->number);
            continue;
        }
        Interval last = top[arity == 2 && s->op != OP_AND && s->op != OP_OR];
        bool gappy = top->gappy || last.gappy;
        *top = interval_is_undefined(*top) || interval_is_undefined(last) ? INTERVAL_UNDEFINED
                                                                          : apply(s->op, top);
        top->gappy |= gappy;
    }
    return stack[0];
}
