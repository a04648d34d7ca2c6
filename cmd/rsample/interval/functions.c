#include "interval/functions.h"

#define LGAMMA_LOWEST 1.4616321449683623 /* where it has its minimum */

static Interval magnitude(Interval a)
{
    if (a.low.m >= 0)
        return a;
    Wide flipped = wide_negate(a.low);
    return a.high.m <= 0 ? (Interval){.low = wide_negate(a.high), .high = flipped}
                         : (Interval){.low = wide(0), .high = wide_max(flipped, a.high)};
}

/* For an argument beyond the doubles, all that is known is a bound: `upper` says which is wanted.
 */
static Wide exponential(Wide a, bool upper)
{
    double x = wide_to_double(a);
    if (isfinite(x))
        return wide_exp(x);
    if (isinf(a.m) || upper == (x > 0))
        return wide(exp(x));
    return (Wide){1, copysign(2e307, x)};
}

static Wide logarithm(Wide a)
{
    double x = wide_to_double(a);
    return isnormal(x) ? wide(log(x))
                       : wide_add(wide(log(a.m)), wide_multiply(wide(a.e), wide(WIDE_LOG_UNIT)));
}

static Wide log_gamma(Wide a)
{
    double x = wide_to_double(a);
    int sign;
    if (x > 1e300)
        return wide_multiply(a, wide_add(logarithm(a), wide(-1)));
    return x < 1e-300 ? wide_negate(logarithm(a)) : wide(lgamma_r(x, &sign));
}

static Wide log_phi(Wide a)
{
    double x = wide_to_double(a);
    if (x > 30) /* the logarithm of 1 less a tiny tail */
        return wide_negate(exponential(log_phi(wide_negate(a)), false));
    return x < -1e150 ? wide_multiply(wide_multiply(a, a), wide(-0.5))
                      : wide(op_apply(OP_LOGPHI, &x));
}

/* erfc(-a), which rises. */
static Wide mirrored_erfc(Wide a, bool upper)
{
    double x = wide_to_double(a);
    if (x > -25)
        return wide(erfc(-x));
    return wide_multiply(wide(2), exponential(log_phi(wide_multiply(a, wide(M_SQRT2))), upper));
}

/* Of those that rise throughout their domain. */
static Wide rising(Op op, Wide a, bool upper)
{
    double x = wide_to_double(a);
    bool tiny = fabs(x) < 1e-300;
    switch (op) {
    case OP_EXP:
        return exponential(a, upper);
    case OP_LOG:
        return logarithm(a);
    case OP_LOG1P:
        return tiny ? a : x > 1e300 ? logarithm(a) : wide(log1p(x));
    case OP_EXPM1:
        return tiny ? a : x > 700 ? exponential(a, upper) : wide(expm1(x));
    case OP_SQRT:
        return wide_make(sqrt(a.m) * (fmod(a.e, 2) != 0 ? 0x1p256 : 1), floor(a.e / 2));
    case OP_TANH:
        return tiny ? a : wide(tanh(x));
    case OP_ERFC:
        return mirrored_erfc(a, upper);
    case OP_LOGPHI:
        return log_phi(a);
    case OP_SOFTPLUS:
        return x < -40 ? exponential(a, upper) : x > 40 ? a : wide(op_apply(op, &x));
    case OP_FLOOR:
        return tiny ? wide(a.m < 0 ? -1 : 0) : isfinite(x) ? wide(floor(x)) : a;
    default:
        return tiny ? wide_multiply(a, wide(M_2_SQRTPI)) : wide(erf(x));
    }
}

/* The part of the interval from `floor` up. */
static Interval cut_below(Interval a, double floor)
{
    if (wide_less(a.high, wide(floor)))
        return interval_of(NAN, NAN);
    return (Interval){.low = wide_max(a.low, wide(floor)),
                      .high = a.high,
                      .gappy = wide_less(a.low, wide(floor))};
}

/* Within less than half a turn, there is a peak inside only if the slope changes sign. */
static Interval wave(Op op, Interval a)
{
    double from = wide_to_double(a.low), to = wide_to_double(a.high);
    if (!(to - from < 3))
        return interval_of(-1, 1);
    Wide first = op == OP_COS ? wide(cos(from)) : fabs(from) < 1e-300 ? a.low : wide(sin(from));
    if (interval_is_point(a))
        return (Interval){.low = first, .high = first};
    Wide last = op == OP_COS ? wide(cos(to)) : fabs(to) < 1e-300 ? a.high : wide(sin(to));
    double start = op == OP_COS ? -sin(from) : cos(from), end = op == OP_COS ? -sin(to) : cos(to);
    return (Interval){.low = start < 0 && end > 0 ? wide(-1) : wide_min(first, last),
                      .high = start > 0 && end < 0 ? wide(1) : wide_max(first, last)};
}

static Interval gamma_range(Interval a)
{
    if (a.low.m < 0 && a.high.m > 0)
        return interval_of(-INFINITY, INFINITY);
    if (a.low.m < 0) { /* gamma(x) gamma(1 - x) = pi / sin(pi x) */
        Interval pi = interval_of(M_PI, M_PI), mirror = interval_subtract(interval_of(1, 1), a);
        Interval ratio = interval_divide(pi, magnitude(wave(OP_SIN, interval_multiply(pi, a))));
        return interval_subtract(interval_function(OP_LOG, ratio), gamma_range(mirror));
    }
    Wide first = log_gamma(a.low), last = log_gamma(a.high), lowest = wide(LGAMMA_LOWEST);
    bool dips = wide_less(a.low, lowest) && wide_less(lowest, a.high);
    return (Interval){.low = dips ? log_gamma(lowest) : wide_min(first, last),
                      .high = wide_max(first, last)};
}

Interval interval_function(Op op, Interval a)
{
    if (op == OP_ABS)
        return magnitude(a);
    if (op == OP_SIN || op == OP_COS)
        return wave(op, a);
    if (op == OP_LGAMMA)
        return gamma_range(a);
    if (op == OP_LOG || op == OP_SQRT || op == OP_LOG1P)
        a = cut_below(a, op == OP_LOG1P ? -1 : 0);
    if (op == OP_ERFC)
        a = interval_negate(a);
    Wide high = rising(op, a.high, true);
    bool point = interval_is_point(a) && a.low.e <= 0;
    return (Interval){
        .low = point ? high : rising(op, a.low, false), .high = high, .gappy = a.gappy};
}

static Interval divided_at(Op op, Wide x)
{
    Interval point = {.low = x, .high = x};
    if (x.e >= 0 && x.m != 0 && isfinite(x.m))
        return interval_divide(interval_function(op, point), point);
    double at_zero = op == OP_ERF ? M_2_SQRTPI : 1, limit = !isinf(x.m)                 ? at_zero
                                                            : op == OP_EXPM1 && x.m > 0 ? INFINITY
                                                                                        : 0;
    return interval_of(limit, limit);
}

/* Those of log1p and expm1 are monotone. The others are even, and fall from 0: sin until past 4. */
Interval interval_divided(Op op, Interval a)
{
    a = op == OP_LOG1P ? cut_below(a, -1) : op == OP_EXPM1 ? a : magnitude(a);
    if (interval_is_undefined(a))
        return INTERVAL_UNDEFINED;
    if (op == OP_SIN && wide_less(wide(4), a.high))
        return wide_less(a.low, wide(1)) ? interval_of(-0.22, 1) : interval_divide(wave(op, a), a);
    Interval first = divided_at(op, a.low),
             last = interval_is_point(a) ? first : divided_at(op, a.high);
    return (Interval){.low = wide_min(first.low, last.low),
                      .high = wide_max(first.high, last.high),
                      .gappy = a.gappy};
}

/* The sign of a negative base is left to the caller. */
static Wide power(Wide base, Wide exponent, bool upper)
{
    double x = fabs(wide_to_double(base)), y = wide_to_double(exponent);
    base.m = fabs(base.m);
    double plain = pow(x, y);
    if (base.m == 0 || isinf(base.m) || y == 0 || x == 1 || (isnormal(x) && isnormal(plain)))
        return wide(plain);
    return exponential(wide_multiply(exponent, logarithm(base)), upper);
}

static Interval positive_power(Interval base, Interval exponent)
{
    Interval result = interval_of(INFINITY, 0);
    for (int b = interval_is_point(base); b < 2; b++)
        for (int e = interval_is_point(exponent); e < 2; e++) {
            Wide x = b ? base.high : base.low, y = e ? exponent.high : exponent.low;
            Wide high = power(x, y, true);
            result.low =
                wide_min(result.low, high.e == 0 && isfinite(high.m) ? high : power(x, y, false));
            result.high = wide_max(result.high, high);
        }
    result.gappy = base.gappy;
    return result;
}

Interval interval_power(Interval base, Interval exponent)
{
    double n = wide_to_double(exponent.low), top = wide_to_double(exponent.high);
    if (n == 2 && top == 2)
        return interval_multiply(magnitude(base), magnitude(base));
    if (base.low.m >= 0)
        return positive_power(base, exponent);
    if (floor(top) < n) { /* no whole exponent, so a negative base has no power */
        base = cut_below(base, 0);
        return isnan(base.low.m) ? base : positive_power(base, exponent);
    }
    Interval size = positive_power(magnitude(base), exponent);
    if (n != top)
        return (Interval){.low = wide_negate(size.high), .high = size.high, .gappy = true};
    if (fmod(n, 2) == 0)
        return size;
    if (base.high.m <= 0)
        return (Interval){.low = wide_negate(size.high), .high = wide_negate(size.low)};
    if (n < 0)
        return interval_of(-INFINITY, INFINITY);
    return (Interval){.low = wide_negate(power(base.low, exponent.low, true)),
                      .high = power(base.high, exponent.low, true)};
}
