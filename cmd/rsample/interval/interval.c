#include "interval/interval.h"

#define UNDEFINED ((Interval){{NAN, 0}, {NAN, 0}, true})

static bool is_undefined(Interval a)
{
    return isnan(a.low.m);
}

static Interval hull(Interval a, Interval b)
{
    return (Interval){wide_min(a.low, b.low), wide_max(a.high, b.high), a.gappy || b.gappy};
}

static Interval add(Interval a, Interval b)
{
    Interval sum = {wide_add(a.low, b.low), wide_add(a.high, b.high)};
    if (isnan(sum.low.m) && isnan(sum.high.m))
        return UNDEFINED;
    return (Interval){isnan(sum.low.m) ? wide(-INFINITY) : sum.low,
                      isnan(sum.high.m) ? wide(INFINITY) : sum.high};
}

static Interval negate(Interval a)
{
    return (Interval){wide_negate(a.high), wide_negate(a.low)};
}

Interval interval_subtract(Interval a, Interval b)
{
    return add(a, negate(b));
}

/* For an operation that is monotone in each argument. A corner such as 0 * inf says nothing: the
 * others hold all values near it, except that 0 may be among them. */
static Interval corners(Wide (*operation)(Wide, Wide), Interval a, Interval b)
{
    if (interval_is_point(a) && interval_is_point(b)) {
        Wide value = operation(a.low, b.low);
        return (Interval){value, value};
    }
    Interval result = interval_of(INFINITY, -INFINITY);
    for (int corner = 0; corner < 4; corner++) {
        Wide value = operation(corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low);
        if (isnan(value.m))
            value = wide(0);
        result = hull(result, (Interval){value, value});
    }
    return result;
}

/* Exponents that outgrow a double stop short of it. Such a number is 0 or infinite for any use. */
static Wide contain(Wide a)
{
    return fabs(a.e) <= 2e307 ? a : (Wide){a.m, copysign(2e307, a.e)};
}

static Wide product(Wide a, Wide b)
{
    return contain(wide_multiply(a, b));
}

static Wide quotient(Wide a, Wide b)
{
    return contain(wide_divide(a, b));
}

Interval interval_multiply(Interval a, Interval b)
{
    return corners(product, a, b);
}

Interval interval_divide(Interval a, Interval b)
{
    if (b.low.m < 0 && b.high.m > 0)
        return interval_of(-INFINITY, INFINITY);
    if (b.high.m == 0) /* the sign of a zero tells from which side it is approached */
        b.high.m = b.low.m < 0 ? -0.0 : 0.0;
    if (b.low.m == 0)
        b.low.m = 0.0;
    return corners(quotient, a, b);
}

static Interval verdict(bool surely, bool possibly)
{
    return interval_of(surely, possibly);
}

static Interval compare(Op op, Interval a, Interval b)
{
    bool below = wide_less(a.high, b.low), above = wide_less(b.high, a.low);
    bool same = !below && !above && interval_is_point(a) && interval_is_point(b);
    switch (op) {
    case OP_LESS:
        return verdict(below, wide_less(a.low, b.high));
    case OP_AT_MOST:
        return verdict(!wide_less(b.low, a.high), !above);
    case OP_GREATER:
        return compare(OP_LESS, b, a);
    case OP_AT_LEAST:
        return compare(OP_AT_MOST, b, a);
    case OP_EQUAL:
        return verdict(same, !below && !above);
    default:
        return verdict(below || above, !same);
    }
}

static Interval choose(Interval test, Interval yes, Interval no)
{
    if (test.low.m > 0 || test.high.m < 0)
        return yes;
    if (test.low.m == 0 && test.high.m == 0)
        return no;
    return is_undefined(yes)  ? (Interval){no.low, no.high, true}
           : is_undefined(no) ? (Interval){yes.low, yes.high, true}
                              : hull(yes, no);
}

static Interval apply(Op op, const Interval *v)
{
    /* clang-format off */
    switch (op) {
    case OP_NEGATE:   return negate(v[0]);
    case OP_MIN:      return (Interval){wide_min(v[0].low, v[1].low), wide_min(v[0].high, v[1].high)};
    case OP_MAX:      return (Interval){wide_max(v[0].low, v[1].low), wide_max(v[0].high, v[1].high)};
    case OP_ADD:      return add(v[0], v[1]);
    case OP_SUBTRACT: return interval_subtract(v[0], v[1]);
    case OP_MULTIPLY: return interval_multiply(v[0], v[1]);
    case OP_DIVIDE:   return interval_divide(v[0], v[1]);
    case OP_POWER:    return interval_power(v[0], v[1]);
    case OP_CHOOSE:   return choose(v[0], v[1], v[2]);
    default:          return op_arity(op) == 2 ? compare(op, v[0], v[1]) : interval_function(op, v[0]);
    }
    /* clang-format on */
}

Interval interval_evaluate(const Expr *expr, double from, double to)
{
    Interval stack[EXPR_STACK], *top = stack;
    stack[0] = UNDEFINED;
    for (const Step *s = expr->steps; s < expr->steps + expr->count; s++, top++) {
        int arity = op_arity(s->op);
        top -= arity;
        if (arity == 0) {
            *top = s->op == OP_X ? interval_of(from, to) : interval_of(s->number, s->number);
            continue;
        }
        Interval last = top[arity == 2];
        bool gappy = top->gappy || last.gappy;
        *top = is_undefined(*top) || is_undefined(last) ? UNDEFINED : apply(s->op, top);
        top->gappy |= gappy;
    }
    return stack[0];
}
