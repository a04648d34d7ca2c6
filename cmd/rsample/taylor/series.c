#include "taylor/series.h"

#include "base/basics.h"
#include "base/report.h"
#include "math/derivative.h"

/* Within NEAR_ZERO of 0, the series of f(x) / x comes from LONGEST terms of that of f. */
#define NEAR_ZERO 0.03
enum { LONGEST = MAX_ORDER + 12 };

_Static_assert(MAX_ORDER <= 4, "the tables of derivatives end there");
static const double FACTORIAL[] = {1, 1, 2, 6, 24, 120, 720, 5040};
/* The greatest size of the k-th derivative, from k = 2 on. */
static const double SOFTPLUS_PEAK[] = {0, 0, 0.25, 0.0963, 0.125, 0.1277, 0.25, 0.4084};
static const double LOGPHI_PEAK[] = {0, 0, 1, 0.296, 0.189, 0.251, 0.446, 0.877};

/* Where the recurrences cancel, term k may be off by error * pace^(k - 1). */
typedef struct {
    double term[LONGEST + 2];
    double error, pace;
} Terms;

static double whole_power(double x, int n)
{
    double power = 1;
    while (n--)
        power *= x;
    return power;
}

/* log is several times as fast as log1p, and loses only a few bits away from 0. */
static inline double quick_log1p(double x)
{
    return fabs(x) > 1 / 16.0 ? log(1 + x) : log1p(x);
}

static inline double undivided(Function f, double x)
{
    switch (f.op) {
    case OP_POWER:
        return f.exponent == -1 ? 1 / x : pow(x, f.exponent);
    case OP_EXP:
        return exp(x);
    case OP_LOG1P:
        return quick_log1p(x);
    case OP_SOFTPLUS:
        return MAX(x, 0) + quick_log1p(exp(-fabs(x)));
    default:
        return op_apply(f.op, (double[]){x});
    }
}

static inline double value(Function f, double x)
{
    if (f.divided && fabs(x) < TINY)
        return f.op == OP_ERF ? M_2_SQRTPI : 1;
    return f.divided ? undivided(f, x) / x : undivided(f, x);
}

/* The terms up to n of y(d), where y' = a + (b + slope d) y - c y^2, from y[0]. */
static void riccati(double *y, int n, double a, double b, double slope, double c)
{
    for (int k = 0; k < n; k++) {
        double square = 0;
        for (int j = 0; j <= k; j++)
            square += y[j] * y[k - j];
        y[k + 1] = ((k ? slope * y[k - 1] : a) + b * y[k] - c * square) / (k + 1);
    }
}

/* Hurwitz's zeta function for k >= 2, by the formula of Euler and Maclaurin. */
static double zeta(int k, double x)
{
    static const double bernoulli[] = {1 / 12.0, -1 / 720.0, 1 / 30240.0, -1 / 1209600.0,
                                       1 / 47900160.0};
    double sum = 0;
    while (x < 15)
        sum += whole_power(1 / x++, k);
    double power = whole_power(1 / x, k), rising = k * power / x;
    for (int j = 0; j < (int)LENGTH(bernoulli); j++) {
        sum += bernoulli[j] * rising;
        rising *= (k + 2 * j + 1) * (k + 2 * j + 2) / (x * x);
    }
    return sum + power * (x / (k - 1) + 0.5);
}

/* Of softplus, logphi, erf and erfc, whose derivatives solve such an equation. */
static void integrate_terms(Op op, double x, int n, Terms *t)
{
    double *c = t->term;
    c[1] = op_partial(op, 0, x, 0, c[0]);
    if (op == OP_SOFTPLUS) {
        riccati(c + 1, n - 1, 0, 1, 0, 1);
        t->error = ROUNDING * c[1];
    } else {
        double rate = op == OP_LOGPHI ? 1 : 2;
        riccati(c + 1, n - 1, 0, -rate * x, -rate, op == OP_LOGPHI);
        t->error = ROUNDING * fabs(c[1]) * (1 + x * x);
        t->pace = 1 + 2 * fabs(x);
    }
    for (int k = 2; k <= n; k++)
        c[k] /= k;
}

static void find_terms(Function f, double x, int n, Terms *t)
{
    double *c = t->term;
    c[0] = undivided(f, x);
    t->error = 0;
    t->pace = 1;
    if (f.op == OP_POWER) {
        t->pace = 1 / fabs(x);
        for (int k = 1; k <= n; k++)
            c[k] = c[k - 1] * ((f.exponent - (k - 1)) / (k * x));
    } else if (f.op == OP_LOG || f.op == OP_LOG1P) {
        double power = t->pace = 1 / (f.op == OP_LOG ? x : 1 + x);
        for (int k = 1; k <= n; k++, power *= -t->pace)
            c[k] = power / k;
    } else if (f.op == OP_EXP || f.op == OP_EXPM1) {
        for (int k = 1; k <= n; k++)
            c[k] = k == 1 && f.op == OP_EXPM1 ? exp(x) : c[k - 1] / k;
    } else if (f.op == OP_SIN || f.op == OP_COS) {
        for (int k = 1; k <= n; k++)
            c[k] = k == 1 ? op_partial(f.op, 0, x, 0, 0) : -c[k - 2] / (k * (k - 1));
    } else if (f.op == OP_TANH) {
        riccati(c, n, 1, 0, 0, 1);
        t->error = ROUNDING;
        t->pace = 2;
    } else if (f.op == OP_LGAMMA) {
        for (int k = 1; k <= n; k++)
            c[k] = k == 1 ? op_partial(f.op, 0, x, 0, 0) : (k % 2 ? -1 : 1) * zeta(k, x) / k;
        t->error = 1e-11 / x;
        t->pace = 1 / x;
    } else {
        integrate_terms(f.op, x, n, t);
    }
}

/* If f(u) = u F(u), then f[k] = x F[k] + F[k - 1]. This is solved in its stable direction. */
static void find_divided_terms(Function f, double x, int n, Terms *t)
{
    ASSERT(n >= 1);
    double *c = t->term;
    if (fabs(x) < NEAR_ZERO) {
        find_terms(f, x, LONGEST, t);
        for (int k = LONGEST - 1; k > 0; k--)
            c[k] -= x * c[k + 1];
        for (int k = 0; k <= n; k++)
            c[k] = c[k + 1];
        t->error = 4 * ROUNDING;
        return;
    }
    find_terms(f, x, n, t);
    t->error = (t->error + ROUNDING * (fabs(c[0] / x) + fabs(c[1]))) / fabs(x);
    t->pace += 1 / fabs(x);
    for (int k = 0; k <= n; k++)
        c[k] = (c[k] - (k ? c[k - 1] : 0)) / x;
}

static double nearest(Side range)
{
    return MAX(0, MAX(range.from, -range.to));
}

/* The greatest size of the k-th derivative over a range, for k >= 2. */
static double derivative_bound(Op op, int k, Side range)
{
    ASSERT(k >= 2 && k <= MAX_ORDER + 3);
    double near = nearest(range), far = side_reach(range, 0);
    switch (op) {
    case OP_EXP:
    case OP_EXPM1:
        return exp(range.to);
    case OP_LOG1P:
        return FACTORIAL[k - 1] / whole_power(1 + range.from, k);
    case OP_SOFTPLUS:
        return near < 1.5 ? SOFTPLUS_PEAK[k] : fmin(SOFTPLUS_PEAK[k], 1.25 * exp(-near));
    case OP_TANH: /* it is the derivative of softplus(2x) - x */
        return ldexp(derivative_bound(OP_SOFTPLUS, k + 1, (Side){2 * near, 2 * far}), k + 1);
    case OP_ERF:
    case OP_ERFC: /* by Cramer's and Minkowski's inequalities for Hermite's polynomials */
        return M_2_SQRTPI *
               fmin(1.09 * sqrt(ldexp(FACTORIAL[k - 1], k - 1) * exp(-near * near)),
                    whole_power(sqrt(4 * far * far + 2 * (k - 1)), k - 1) * exp(-near * near));
    case OP_LOGPHI:
        return LOGPHI_PEAK[k];
    case OP_LGAMMA:
        return (FACTORIAL[k - 1] + FACTORIAL[k - 2] * range.from) / whole_power(range.from, k);
    default:
        return 1;
    }
}

/* The remainder after k terms, over |d|^k. `next` is the first term that is left out. */
static double remainder_bound(Function f, int k, double x, Side range, double next)
{
    double n = f.exponent;
    if (f.divided) { /* f(u) / u is the mean of f' between 0 and u */
        Side hull = {MIN(range.from, 0), MAX(range.to, 0)};
        double bound = derivative_bound(f.op, k + 1, hull) / FACTORIAL[k + 1];
        if (f.op == OP_LOG1P)
            return fmin(bound, value(f, range.from) / whole_power(1 + range.from, k));
        return f.op == OP_EXPM1 && range.to < 0 ? fmin(bound, whole_power(-1 / range.to, k + 1))
                                                : bound;
    }
    if (f.op == OP_LOG || f.op == OP_LOG1P)
        return fabs(next) * (f.op == OP_LOG ? x / range.from : (1 + x) / (1 + range.from));
    if (f.op != OP_POWER)
        return derivative_bound(f.op, k, range) / FACTORIAL[k];
    if (n >= 0 && n < k && n == floor(n))
        return 0;
    if (n >= k)
        return fabs(next) * pow(side_reach(range, 0) / fabs(x), n - k);
    double growth = fabs(x) / nearest(range);
    return fabs(next) * (n < -1 ? pow(growth, -n) : growth);
}

/* Whether it is convex throughout the range, or concave. */
static bool bends_one_way(Function f, Side range)
{
    if (f.op == OP_SIN || f.op == OP_COS)
        return false;
    if (f.op == OP_TANH || f.op == OP_ERF || f.op == OP_ERFC)
        return !f.divided && nearest(range) > 0;
    return f.op != OP_POWER || nearest(range) > 0;
}

static Side range_of(Function f, Side range, double first, double last)
{
    Side ends = {MIN(first, last), MAX(first, last)};
    if (f.op == OP_SIN || f.op == OP_COS)
        return (Side){-1, 1};
    if (f.op == OP_LGAMMA && range.from < 1.47 && range.to > 1.46)
        ends.from = -0.1215;
    if (f.op == OP_POWER && nearest(range) == 0)
        ends.from = MIN(ends.from, 0);
    if (f.divided && (f.op == OP_TANH || f.op == OP_ERF) && nearest(range) == 0)
        ends.to = value(f, 0);
    return ends;
}

static inline Series expand(Function f, int order, double x, Side range, double reach)
{
    Series s = {.below = NAN, .above = NAN};
    bool has_pole = ((f.op == OP_LGAMMA || f.op == OP_LOG) && range.from <= 0) ||
                    (f.op == OP_LOG1P && range.from <= -1) ||
                    (f.op == OP_POWER && f.exponent < 0 && nearest(range) == 0);
    if (has_pole || !isfinite(x + reach))
        return s;
    /* At a high order the polynomial bounds the range well enough, and these are dear. */
    bool skips_ends = order > 1 && f.op != OP_POWER && f.op != OP_EXP;
    double first = skips_ends ? 0 : value(f, range.from),
           last = skips_ends ? 0 : value(f, range.to);
    if (!isfinite(first + last))
        return s;
    s.range = skips_ends ? (Side){-INFINITY, INFINITY} : range_of(f, range, first, last);

    Terms t;
    bool by_ends = order == 1 && bends_one_way(f, range);
    if (f.divided)
        find_divided_terms(f, x, order + !by_ends, &t);
    else
        find_terms(f, x, order + !by_ends, &t);
    double size = 0;
    for (int k = order; k >= 0; k--) {
        s.term[k] = t.term[k];
        size = size * reach + fabs(t.term[k]);
    }
    double error = ROUNDING * size + t.error * reach * whole_power(1 + t.pace * reach, order - 1) +
                   TINY * whole_power(1 + (1 + t.pace) * reach, order + !by_ends);
    s.below = -error;
    s.above = error;
    if (by_ends) { /* it lies between its tangent and its chord */
        double before = range.from - x, after = range.to - x, tangent = s.term[1];
        double bend = first + last - 2 * s.term[0] - tangent * (before + after);
        if (f.sign * bend > 1e-3 + 8 * error &&
            after > before) /* the result's upper bound gains by the chord */
            s.term[1] = (last - first) / (after - before);
        first -= s.term[0] + s.term[1] * before;
        last -= s.term[0] + s.term[1] * after;
        double turn = tangent - s.term[1], room = ROUNDING * fabs(s.term[1]) * reach;
        before *= turn;
        after *= turn;
        s.below += MIN(MIN(MIN(first, last), 0), bend > 0 ? MIN(before, after) : 0) - room;
        s.above += MAX(MAX(MAX(first, last), 0), bend > 0 ? 0 : MAX(before, after)) + room;
    } else {
        s.rest = remainder_bound(f, order + 1, x, range, t.term[order + 1]) * (1 + 1e-9);
    }
    return s;
}

/* Most of the work is at order 1, which so gets a copy of its own. */
__attribute__((flatten)) void series_expand(const Function *f, int order, double x, Side range,
                                            double reach, Series *series)
{
    *series = order == 1 ? expand(*f, 1, x, range, reach) : expand(*f, order, x, range, reach);
}
