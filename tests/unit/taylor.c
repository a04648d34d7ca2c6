/* A Taylor model of a sum over rows holds that sum at each point of its box, and so do its planes
 * over any smaller box: for each function, for random formulas, and with rows in groups. */
#include "base/alloc.h"
#include "check.h"
#include "formula/factor.h"
#include "formulas.h"

enum { COLUMNS = 2, MAX_ROWS = 40, TRIALS = 3000 };

static double between(Random *random, Side s)
{
    double u = random_uniform(random); /* the ends are the hardest */
    return u < 0.2   ? s.from
           : u > 0.8 ? s.to
                     : fmin(s.from + (s.to - s.from) * (u - 0.2) / 0.6, s.to);
}

static Data any_data(Random *random, size_t rows)
{
    static double values[MAX_ROWS * COLUMNS], count[MAX_ROWS];
    static long line[MAX_ROWS];
    double spread = ldexp(1, -(int)(6 * random_uniform(random)));
    for (size_t row = 0; row < rows; row++) {
        count[row] = floor(1 + 3 * random_uniform(random));
        values[COLUMNS * row] = 0.5 + spread * random_uniform(random);
        values[COLUMNS * row + 1] = spread * (4 * random_uniform(random) - 2);
    }
    return (Data){.rows = rows, .columns = COLUMNS, .values = values, .count = count, .line = line};
}

/* Returns whether the bounds were close enough to tell something. */
static bool check_point(const Factor *f, const Expansion *e, Random *random, int trial)
{
    Box part = {0};
    double x[MAX_DIMS] = {0}, centre[MAX_DIMS] = {0}, rise = 0;
    for (int d = 0; d < e->dims; d++) {
        double a = between(random, e->box.side[d]), b = between(random, e->box.side[d]);
        part.side[d] = (Side){fmin(a, b), fmax(a, b)};
        centre[d] = between(random, part.side[d]);
        x[d] = between(random, part.side[d]);
    }
    double height = factor_at(f, x).height;
    if (!isfinite(height))
        return false;
    Enclosure planes = {0};
    expansion_over(e, &part, centre, &planes);
    for (int d = 0; d < e->dims; d++)
        rise += planes.slope[d] * (x[d] - centre[d]);
    Bounds at = expansion_at(e, x),
           over = bounds_add(planes.offset, (Bounds){.low = rise, .high = rise});
    double slack = e->smooth ? 0 : margin(height); /* intervals trust libm to be monotone */
    CHECK(height >= at.low - slack && height <= at.high + slack,
          "trial %d: %.17g is outside the model of order %d, %.17g to %.17g", trial, height,
          e->order, at.low, at.high);
    CHECK(height >= over.low - slack && height <= over.high + slack,
          "trial %d: %.17g is outside the planes, %.17g and %.17g", trial, height, over.low,
          over.high);
    return e->smooth && at.high - at.low < 0.1 * (e->bounds.high - e->bounds.low);
}

/* Returns at how many points the bounds were close. */
static int check_models(Expr expr, int dims, size_t rows, int models, Random *random, int trial)
{
    Box support = {0};
    for (int d = 0; d < dims; d++)
        support.side[d] = (Side){trial % 3 ? -40 : 0, 40};
    Data data = any_data(random, rows);
    const Factor *f = factor_new(expr, trial % 4, dims, &support, &data);
    int close = 0;
    while (models--) {
        int level = random_uniform(random) < 0.5 ? factor_coarsest(f) : 0;
        Pass pass = {.level = level, .order = 1 + (int)(MAX_ORDER * random_uniform(random))};
        for (int d = 0; d < dims; d++) {
            double x = any_double(random, 5) / 2,
                   width = ldexp(random_uniform(random), 2 - (int)(10 * random_uniform(random)));
            x = trial % 3 ? x : fabs(x);
            pass.box.side[d] = (Side){fmax(x - width, support.side[d].from), x + width};
            pass.centre[d] = between(random, pass.box.side[d]);
        }
        Expansion e = factor_expand(f, &pass);
        for (int i = 0; i < 4; i++)
            close += check_point(f, &e, random, trial);
    }
    return close;
}

static Expr parse(const char *text, int dims)
{
    InternTable names = {0};
    for (int d = 0; d < dims; d++)
        intern_add(&names, (const char *[]){"x", "y", "z"}[d]);
    intern_add(&names, "p");
    intern_add(&names, "u");
    return params_parse(COMMAND_LINE, text, &(Params){0}, &names);
}

static void check_named(const char *const *forms, size_t count, int dims, size_t rows, int models,
                        Random *random)
{
    for (size_t i = 0; i < count; i++) {
        int close = 0;
        for (int trial = 0; trial < 12; trial++)
            close += check_models(parse(forms[i], dims), dims, rows, models, random,
                                  100 * (int)i + trial);
        CHECK(close > 2 * models, "%s had close bounds at only %d points", forms[i], close);
    }
}

/* In sheared variables, a point has the height of its image. */
static void check_shear(const char *text, Random *random)
{
    const Shear shear = {{{0, 3, -0.5}, {0, 0, 0.25}, {0}}};
    const Box all = {{{-99, 99}, {-99, 99}, {-99, 99}}};
    Data data = any_data(random, 5);
    const Factor *f = factor_new(parse(text, 3), true, 3, &all, &data);
    double sheared = factor_at(factor_sheared(f, &shear, &all), (double[]){-1, 0.5, 2}).height;
    double plain = factor_at(f, (double[]){-0.5, 1, 2}).height;
    CHECK(fabs(sheared - plain) < 1e-11, "%s is %.17g when sheared, not %.17g", text, sheared,
          plain);
}

int main(void)
{
    static const char *const functions[] = {
        "exp(x)",    "expm1(x)", "log(x)",     "log1p(x)",  "sqrt(x)",     "sin(x)",     "cos(x)",
        "tanh(x)",   "erf(x)",   "erfc(x)",    "logphi(x)", "softplus(x)", "lgamma(x)",  "1/x",
        "x^2",       "x^3",      "x^-2.5",     "x^6.5",     "log1p(x)/x",  "expm1(x)/x", "sin(x)/x",
        "tanh(x)/x", "erf(x)/x", "3-log1p(x)", "9-1/x"};
    static const char *const likelihoods[] = {"p*(x+y*u+z*p)-softplus(x+y*u+z*p)",
                                              "-log(z)-2.5*log1p(((p-x-y*u)/z)^2/4)",
                                              "log(dnorm(p,x+y*u,z))",
                                              "log(z)+z*(log(p)-x-y*u)-(p/exp(x+y*u))^z",
                                              "-log(z)-abs(p-x-y*u)/z",
                                              "log(dnorm(u,x,z)+p*dnorm(u,y))",
                                              "-(1+1/x)*log1p(x*p/z)-log(z)",
                                              "u-x>y ? min(z,u*x) : max(y,p)^2"};
    Random random;
    random_start(&random, 1, 0);
    check_named(functions, LENGTH(functions), 1, 1, 150, &random);
    check_named(likelihoods, LENGTH(likelihoods), 3, MAX_ROWS, 60, &random);
    for (size_t i = 0; i < LENGTH(likelihoods); i++)
        check_shear(likelihoods[i], &random);
    int close = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        Expr expr = {0};
        int dims = 1 + trial / 12 % 3;
        grow_formula(&expr, &random, 2 + trial / 36 % 2, dims + COLUMNS);
        close += check_models(expr, dims, trial % 5 ? 1 : MAX_ROWS, 12, &random, trial);
        free(expr.steps);
    }
    CHECK(close > 2 * TRIALS, "the bounds were close at only %d points", close);
    return 0;
}
