/* A target given as an expression. */
#include <float.h>

#include "base/alloc.h"
#include "base/name.h"
#include "density/density.h"
#include "interval/evaluate.h"
#include "math/expr_parse.h"

typedef struct {
    Density density;
    Expr expr;
    bool is_log;
} Formula;

static double to_log(const Formula *f, Wide value)
{
    return f->is_log ? wide_to_double(value) : value.m > 0 ? wide_log(value) : -INFINITY;
}

static Wide value_at(const Formula *f, double x)
{
    return interval_evaluate(&f->expr, x, x).high;
}

/* x^2 - 2x + 1 can round to just below 0, which is far from its size a little way off. */
static bool is_rounding(const Formula *f, double x, Wide value)
{
    Wide enough = wide_multiply(value, wide(-1e8));
    return wide_less(enough, value_at(f, x * (1 - 0x1p-6))) ||
           wide_less(enough, value_at(f, fmax(-DBL_MAX, fmin(x * (1 + 0x1p-6), DBL_MAX))));
}

static double at(const Density *self, double x)
{
    const Formula *f = (const Formula *)self;
    Wide value = value_at(f, x);
    /* A single gap, as sin(x)/x has at 0, holds no mass. */
    if (isnan(value.m))
        value = value_at(f, nextafter(x, DBL_MAX));
    if (isnan(value.m))
        value = value_at(f, nextafter(x, -DBL_MAX));
    if (isnan(value.m))
        fail("the density is undefined at x = %.6g: give a --support on which it is defined", x);
    if (!f->is_log && value.m < 0 && !is_rounding(f, x, value))
        fail("the density is negative at x = %.6g: give a --support on which it is not, or use "
             "max(0, ...)",
             x);
    return to_log(f, value);
}

static Bounds over(const Density *self, double from, double to)
{
    const Formula *f = (const Formula *)self;
    Interval range = interval_evaluate(&f->expr, from, to);
    if (isnan(range.low.m))
        return (Bounds){-INFINITY, INFINITY, true};
    return (Bounds){range.gappy ? -INFINITY : to_log(f, range.low), to_log(f, range.high),
                    range.gappy || (!f->is_log && range.low.m < 0)};
}

Density *formula_new(const char *text, bool is_log, List defines)
{
    Params params = params_from_options(defines);
    if (intern_find(&params.names, "x") >= 0)
        fail_usage("-D cannot set x, which is the variable");
    InternTable variables = {0};
    intern_add(&variables, "x");
    Formula *f = NEW(Formula, 1);
    *f =
        (Formula){{at, over},
                  params_parse(COMMAND_LINE, name_normalise(&(Text){0}, text), &params, &variables),
                  is_log};
    return &f->density;
}
