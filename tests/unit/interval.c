/* An interval holds the value at each point in it, and a point has the value that doubles give. */
#include "interval/evaluate.h"

#include "base/alloc.h"
#include "check.h"

static void grow(Expr *expr, Random *random, int depth)
{
    Op op = (Op)((depth ? OP_CHOOSE + 1 : OP_SYMBOL + 1) * random_uniform(random));
    for (int i = 0; i < op_arity(op); i++)
        grow(expr, random, depth - 1);
    PUSH(expr->steps, expr->count, (Step){op, 0, round(12 * random_uniform(random) - 6) / 2});
}

static bool at_most(Wide a, Wide b)
{
    Wide slack = wide_multiply((Wide){fabs(b.m), b.e}, wide(isfinite(b.m) ? 1e-11 : 0));
    return !wide_less(isfinite(b.m) ? wide_add(b, slack) : b, a);
}

static void check_enclosure(const Expr *expr, Random *random, int trial)
{
    double from = any_double(random, trial % 2 ? 4 : 40), to = from + fabs(any_double(random, 6));
    Interval range = interval_evaluate(expr, from, to);
    for (int i = 0; i < 8; i++) {
        double x = fmin(from + (to - from) * random_uniform(random), to);
        Interval point = interval_evaluate(expr, x, x);
        if (!isfinite(point.low.m) || !interval_is_point(point))
            continue;
        CHECK(!isnan(range.low.m) && at_most(range.low, point.low) &&
                  at_most(point.high, range.high),
              "trial %d: %g at %.17g is outside [%g, %g]", trial, wide_to_double(point.low), x,
              wide_to_double(range.low), wide_to_double(range.high));
    }
}

static void check_points(Random *random)
{
    for (Op op = OP_NEGATE; op < OP_CHOOSE; op++)
        for (int i = 0; i < 2000; i++) {
            double x = any_double(random, 5), y = round(any_double(random, 3) * 2) / 2;
            Step steps[] = {{OP_NUMBER, 0, y}, {OP_SYMBOL}, {op}};
            Expr expr = {1 + op_arity(op), steps + 2 - op_arity(op)};
            double expected = expr_evaluate(expr, &x),
                   ours = wide_to_double(interval_evaluate(&expr, x, x).high);
            CHECK(ours == expected ||
                      fabs(ours - expected) <= 1e-10 * fmax(fabs(expected), op == OP_LGAMMA) ||
                      (isnan(ours) && isnan(expected)),
                  "operation %d of %g and %.17g gives %.17g, not %.17g", op, y, x, ours, expected);
        }
}

int main(void)
{
    Random random;
    random_start(&random, 1, 0);
    check_points(&random);
    for (int trial = 0; trial < 200000; trial++) {
        Expr expr = {0};
        grow(&expr, &random, 1 + trial % 3);
        check_enclosure(&expr, &random, trial);
        free(expr.steps);
    }
    return 0;
}
