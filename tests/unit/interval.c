/* An interval holds the value at each point in it, and a point has the value that doubles give. */
#include "base/alloc.h"
#include "check.h"
#include "formula/factor.h"
#include "formulas.h"

static Interval evaluate(Expr expr, double from, double to)
{
    Tape tape = sections_lay_out(expr, 1, NULL);
    Interval *range = NEW(Interval, (size_t)tape.count), x = interval_of(from, to);
    section_ranges(&tape, FIXED, NULL, false, range);
    section_ranges(&tape, BY_VARIABLE, &x, false, range);
    Interval result = range[tape.count - 1];
    free(range);
    free(tape.node);
    return result;
}

static bool at_most(Wide a, Wide b)
{
    Wide slack = wide_multiply((Wide){fabs(b.m), b.e}, wide(isfinite(b.m) ? 1e-11 : 0));
    return !wide_less(isfinite(b.m) ? wide_add(b, slack) : b, a);
}

static void check_enclosure(const Expr *expr, Random *random, int trial)
{
    double from = any_double(random, trial % 2 ? 4 : 40), to = from + fabs(any_double(random, 6));
    Interval range = evaluate(*expr, from, to);
    for (int i = 0; i < 8; i++) {
        double x = fmin(from + (to - from) * random_uniform(random), to);
        Interval point = evaluate(*expr, x, x);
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
            Instruction steps[] = {
                {.op = OP_NUMBER, .symbol = 0, .number = y}, {.op = OP_SYMBOL}, {.op = op}};
            Expr expr = {.count = 1 + op_arity(op), .steps = steps + 2 - op_arity(op)};
            double expected = expr_evaluate(expr, &x),
                   ours = wide_to_double(evaluate(expr, x, x).high);
            CHECK(ours == expected ||
                      fabs(ours - expected) <= 1e-10 * fmax(fabs(expected), op == OP_LGAMMA) ||
                      (isnan(ours) && isnan(expected)),
                  "operation %d of %g and %.17g gives %.17g, not %.17g", op, y, x, ours, expected);
        }
}

/* Each form that is rewritten keeps its value, where that does not cancel. */
static void check_rewrites(void)
{
    static const char *const forms[] = {
        "1+erf(x)",          "3-3*erf(x)",         "erf(x)/2-0.5",      "1-(1+erf(x))/2",
        "2-erfc(x)",         "1+tanh(x)",          "-tanh(x)+1",        "exp(x)-1",
        "2-2*exp(x)",        "1+expm1(x)",         "1-cos(x)",          "1-1/(exp(x)+1)",
        "4-4/(1+exp(-x))",   "exp(x)/(1+exp(x))",  "erf(x+1)-erf(x)",   "erfc(x)/2-erfc(2*x)/2",
        "log(1+exp(x))",     "log(1-x/9)",         "log(1/(1+exp(x)))", "log(1-1/(1+exp(x)))",
        "log1p(-erf(x))",    "log(exp(x))",        "1-2*erf(x)",        "1-2/(1+exp(x))",
        "erf(x)+erf(x+1)",   "(1+1/x)*log1p(x/3)", "(exp(2*x)-1)/x",    "(3^x-1)/(2*x)",
        "(1-2^(1-x))/(x-1)", "(1+x/3)^(-1/x-1)",   "x^3/(exp(x)-1)",    "(1-cos(x))/x^2",
        "2/x*tanh(x)",       "erf(x)*x^-1",        "(3^x-2^x)/x",       "(0^(x+3)-1)/(x+3)"};
    InternTable names = {0};
    intern_add(&names, "x");
    for (size_t i = 0; i < LENGTH(forms); i++) {
        Expr expr = params_parse(COMMAND_LINE, forms[i], &(Params){0}, &names);
        for (int k = 0; k < 9; k++) {
            double x = 0.47 * k - 2, ours = wide_to_double(evaluate(expr, x, x).high);
            CHECK(fabs(ours - expr_evaluate(expr, &x)) < 1e-13, "%s at %g gives %.17g", forms[i], x,
                  ours);
        }
    }
}

int main(void)
{
    Random random;
    random_start(&random, 1, 0);
    check_points(&random);
    check_rewrites();
    for (int trial = 0; trial < 100000; trial++) {
        Expr expr = {0};
        grow_formula(&expr, &random, 1 + trial % 3, 1);
        check_enclosure(&expr, &random, trial);
        free(expr.steps);
    }
    return 0;
}
