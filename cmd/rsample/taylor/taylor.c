#include "taylor/taylor.h"

#include "base/basics.h"
#include "interval/apply.h"

/* Those in use, four at a time. */
#define EACH_USED_LANE(l)                                                                          \
    for (int four = 0; four < s->lanes; four += 4)                                                 \
    _Pragma("omp simd") for (int l = four; l < four + 4; l++) /* NOLINT(bugprone-macro-*) */

#define EACH_TERM(i, used)                                                                         \
    for (uint64_t left_##i = (used), i; /* NOLINT(bugprone-macro-parentheses) */                   \
         left_##i && ((i) = (uint64_t)__builtin_ctzll(left_##i), true); left_##i &= left_##i - 1)

#define MEAN_NOISE 1e-7 /* the rounding in the mean of 2^28 rows, as a share of their range */

static const Taylor ZERO;
#define FOUR(x) x, x, x, x
static const Lanes ONE = {FOUR(1), FOUR(1), FOUR(1), FOUR(1)},
                   MINUS_ONE = {FOUR(-1), FOUR(-1), FOUR(-1), FOUR(-1)};
_Static_assert(LANES == 16, "those are filled");

static inline void clear(const Shape *s, Taylor *a)
{
    a->used = 0;
    EACH_USED_LANE (l)
        a->term[0][l] = a->below[l] = a->above[l] = a->tail[l] = a->scatter[l] = 0;
}

/* Of a term that is about to be added to. */
static inline const double *so_far(Taylor *a, uint64_t i)
{
    bool used = a->used >> i & 1;
    a->used |= (uint64_t)1 << i;
    return used ? a->term[i] : ZERO.term[0];
}

static inline double slack(const Taylor *a, int l)
{
    return MAX(-a->below[l], a->above[l]);
}

VECTORISED static void measure_terms(const Shape *s, Taylor *a)
{
    for (int k = 0; k <= s->order; k++) {
        EACH_USED_LANE (l)
            a->size[k][l] = 0;
    }
    EACH_TERM (i, a->used) {
        double *size = a->size[s->basis->degree[i]];
        EACH_USED_LANE (l)
            size[l] += fabs(a->term[i][l]);
    }
    for (int k = 1; k <= s->order; k++) {
        EACH_USED_LANE (l)
            a->size[0][l] += a->size[k][l];
    }
}

/* Leaves room for rounding, and narrows the range by the polynomial. */
VECTORISED static void finish(const Shape *s, Taylor *a)
{
    measure_terms(s, a);
    EACH_USED_LANE (l) {
        double value = a->term[0][l], reach = a->size[0][l] + a->tail[l] + a->scatter[l];
        double room = ROUNDING * (fabs(value) + reach) + TINY;
        double below = a->below[l] * (1 + ROUNDING) - room,
               above = a->above[l] * (1 + ROUNDING) + room;
        double low = a->low[l] - ROUNDING * fabs(a->low[l]) - TINY,
               high = a->high[l] + ROUNDING * fabs(a->high[l]) + TINY;
        double nan_if_infinite = 0 * (above - below);
        low = MAX(low, value - reach + below);
        high = MIN(high, value + reach + above);
        a->low[l] = MIN(low, value) + nan_if_infinite;
        a->high[l] = MAX(high, value) + nan_if_infinite;
        a->below[l] = below + nan_if_infinite;
        a->above[l] = above + nan_if_infinite;
    }
}

/* Adds weight * (a - its constant term). */
VECTORISED static void add_change(const Shape *s, Taylor *out, const double *weight,
                                  const Taylor *a)
{
    EACH_TERM (i, a->used) {
        const double *before = so_far(out, i);
        EACH_USED_LANE (l)
            out->term[i][l] = before[l] + weight[l] * a->term[i][l];
    }
    EACH_USED_LANE (l) {
        double first = weight[l] * a->below[l], last = weight[l] * a->above[l];
        out->below[l] += MIN(first, last);
        out->above[l] += MAX(first, last);
        out->tail[l] += fabs(weight[l]) * a->tail[l];
        out->scatter[l] += fabs(weight[l]) * a->scatter[l];
    }
}

/* Scatter times a polynomial still sums to 0. Returns a bound on its other products. */
static inline double cross_scatter(Taylor *out, const Taylor *a, const Taylor *b, int l)
{
    out->scatter[l] += a->scatter[l] * b->size[0][l] + b->scatter[l] * a->size[0][l];
    return a->scatter[l] * (slack(b, l) + b->tail[l] + b->scatter[l]) +
           b->scatter[l] * (slack(a, l) + a->tail[l]);
}

/* Adds the product of two such changes, for an order above 1. */
VECTORISED static void add_cross(const Shape *s, Taylor *out, const Taylor *a, const Taylor *b)
{
    const Basis *basis = s->basis;
    EACH_TERM (i, a->used) {
        uint64_t fit = ((uint64_t)1 << basis->first[s->order - basis->degree[i] + 1]) - 1;
        EACH_TERM (j, b->used & fit) {
            int k = basis->product[i][j];
            const double *before = so_far(out, (uint64_t)k);
            EACH_USED_LANE (l)
                out->term[k][l] = before[l] + a->term[i][l] * b->term[j][l];
        }
    }
    for (int j = 1; j <= s->order; j++)
        for (int k = s->order + 1 - j; k <= s->order; k++) {
            EACH_USED_LANE (l)
                out->tail[l] += a->size[j][l] * b->size[k][l];
        }
    EACH_USED_LANE (l) {
        double first = a->size[0][l] + a->tail[l], second = b->size[0][l] + b->tail[l];
        double loose = slack(a, l) * (second + slack(b, l)) + slack(b, l) * first;
        loose += cross_scatter(out, a, b, l);
        out->tail[l] += a->tail[l] * second + b->tail[l] * a->size[0][l];
        out->below[l] -= loose;
        out->above[l] += loose;
    }
}

/* a + sign * b. */
VECTORISED static void add_models(const Shape *s, const Taylor *a, const double *sign,
                                  const Taylor *b, Taylor *out)
{
    clear(s, out);
    add_change(s, out, ONE, a);
    add_change(s, out, sign, b);
    EACH_USED_LANE (l) {
        double first = sign[l] * b->low[l], last = sign[l] * b->high[l];
        out->term[0][l] = a->term[0][l] + sign[l] * b->term[0][l];
        out->low[l] = a->low[l] + MIN(first, last);
        out->high[l] = a->high[l] + MAX(first, last);
    }
    finish(s, out);
}

static void negate(const Shape *s, const Taylor *a, Taylor *out)
{
    add_models(s, &ZERO, MINUS_ONE, a, out);
}

static inline Side product_range(Side a, Side b)
{
    double p = a.from * b.from, q = a.from * b.to, r = a.to * b.from, t = a.to * b.to;
    return (Side){MIN(MIN(p, q), MIN(r, t)), MAX(MAX(p, q), MAX(r, t))};
}

/* Of the change from the constant term, without the scatter. */
static inline Side change_range(const Taylor *a, int l)
{
    double low = a->low[l] - a->term[0][l] - a->scatter[l],
           high = a->high[l] - a->term[0][l] + a->scatter[l];
    return (Side){MAX(low, a->below[l] - a->size[0][l]), MIN(high, a->above[l] + a->size[0][l])};
}

/* As add_cross, at order 1. */
VECTORISED static void add_linear_cross(const Shape *s, Taylor *out, const Taylor *a,
                                        const Taylor *b)
{
    EACH_USED_LANE (l) {
        Side cross = product_range(change_range(a, l), change_range(b, l));
        double loose = cross_scatter(out, a, b, l);
        out->below[l] += cross.from - loose;
        out->above[l] += cross.to + loose;
    }
}

VECTORISED static void multiply_models(const Shape *s, const Taylor *a, const Taylor *b,
                                       Taylor *out)
{
    clear(s, out);
    add_change(s, out, b->term[0], a);
    add_change(s, out, a->term[0], b);
    if (s->order > 1)
        add_cross(s, out, a, b);
    else
        add_linear_cross(s, out, a, b);
    EACH_USED_LANE (l) {
        double x = a->term[0][l], y = b->term[0][l];
        double room = ROUNDING * (fabs(x) + a->size[0][l]) * (fabs(y) + b->size[0][l]);
        Side range = product_range((Side){a->low[l], a->high[l]}, (Side){b->low[l], b->high[l]});
        out->term[0][l] = x * y;
        out->below[l] -= room;
        out->above[l] += room;
        out->low[l] = range.from;
        out->high[l] = range.to;
    }
    finish(s, out);
}

/* Unlike a product, it is known to lie above 0 and above its tangent. */
VECTORISED static void square_model(const Shape *s, const Taylor *a, Taylor *out)
{
    Lanes twice;
    EACH_USED_LANE (l)
        twice[l] = 2 * a->term[0][l];
    clear(s, out);
    add_change(s, out, twice, a);
    if (s->order > 1)
        add_cross(s, out, a, a);
    double is_linear = s->order == 1;
    EACH_USED_LANE (l) {
        double x = a->term[0][l], size = fabs(x) + a->size[0][l];
        double change = MAX(x - a->low[l], a->high[l] - x);
        double near = MAX(0, MAX(a->low[l], -a->high[l])), far = MAX(-a->low[l], a->high[l]);
        out->term[0][l] = x * x;
        out->below[l] -= ROUNDING * size * size;
        out->above[l] += ROUNDING * size * size + is_linear * change * change;
        out->low[l] = near * near;
        out->high[l] = far * far;
    }
    finish(s, out);
}

/* The function's series, in powers of the change of a. */
static void compose(const Shape *s, Function f, const Taylor *a, Taylor *out)
{
    Lanes term[MAX_ORDER + 1];
    for (int k = 0; k <= s->order; k++) {
        EACH_USED_LANE (l)
            term[k][l] = 0;
    }
    clear(s, out);
    for (int l = 0; l < s->lanes; l++) {
        double shrinking = a->size[0][l] + a->tail[l],
               reach = shrinking + slack(a, l) + a->scatter[l];
        Series series;
        series_expand(&f, s->order, a->term[0][l], (Side){a->low[l], a->high[l]}, reach, &series);
        double whole = series.rest, tail = series.rest;
        for (int k = 0; k <= s->order; k++) {
            term[k][l] = series.term[k];
            whole *= reach;
            tail *= shrinking;
        }
        out->term[0][l] = series.term[0];
        out->tail[l] = tail;
        out->below[l] = series.below - (whole - tail);
        out->above[l] = series.above + (whole - tail);
        out->low[l] = series.range.from;
        out->high[l] = series.range.to;
    }
    add_change(s, out, term[1], a);
    Taylor powers[2];
    const Taylor *power = a;
    for (int k = 2; k <= s->order; k++) {
        Taylor *next = &powers[k % 2];
        clear(s, next);
        add_cross(s, next, power, a);
        measure_terms(s, next);
        add_change(s, out, term[k], next);
        power = next;
    }
    finish(s, out);
}

/* In each lane, the model of a or of b. Where the value may be the other's too, the remainder takes
 * in their difference: all of it for a choice, and its upper part for a maximum (no `test`). */
static void pick(const Shape *s, const Taylor *test, const Taylor *a, const Taylor *b, Taylor *out)
{
    Taylor lead;
    add_models(s, a, MINUS_ONE, b, &lead);
    out->used = lead.used;
    for (int l = 0; l < s->lanes; l++) {
        bool first = test ? test->term[0][l] != 0 : lead.term[0][l] >= 0;
        const Taylor *own = first ? a : b;
        out->term[0][l] = own->term[0][l];
        EACH_TERM (i, out->used)
            out->term[i][l] = own->used >> i & 1 ? own->term[i][l] : 0;
        out->below[l] = own->below[l];
        out->above[l] = own->above[l];
        out->tail[l] = own->tail[l];
        out->scatter[l] = own->scatter[l];
        out->low[l] = own->low[l];
        out->high[l] = own->high[l];
        if (test && (test->low[l] > 0 || test->high[l] < 0 || test->low[l] == test->high[l]))
            continue;
        Side other =
            first ? (Side){-lead.high[l], -lead.low[l]} : (Side){lead.low[l], lead.high[l]};
        out->above[l] += MAX(0, other.to) + (test ? 0 * test->low[l] : 0);
        out->below[l] += test ? MIN(0, other.from) : 0;
        out->low[l] = test ? MIN(a->low[l], b->low[l]) : MAX(a->low[l], b->low[l]);
        out->high[l] = MAX(a->high[l], b->high[l]);
    }
    finish(s, out);
}

/* Of two models of one value, the second only where it is much the narrower. */
static void pick_narrower(const Shape *s, const Taylor *a, const Taylor *b, Taylor *out)
{
    Taylor test;
    for (int l = 0; l < s->lanes; l++) {
        bool second = isnan(a->low[l]) || b->high[l] - b->low[l] < 0.8 * (a->high[l] - a->low[l]);
        test.term[0][l] = test.low[l] = test.high[l] = !second;
    }
    pick(s, &test, a, b, out);
}

/* Comparisons, logic and floor are constant, or else only their range is known. */
static void step(const Shape *s, Op op, const Taylor *a, const Taylor *b, Taylor *out)
{
    for (int l = 0; l < s->lanes; l++) {
        Interval first = interval_of(a->low[l], a->high[l]),
                 second = interval_of(b->low[l], b->high[l]);
        Interval range = interval_apply(op, &first, &second, &second);
        out->low[l] = range.gappy ? NAN : wide_to_double(range.low);
        out->term[0][l] = out->high[l] = wide_to_double(range.high);
    }
    taylor_leaf(s, out, LEAF_RANGE);
}

VECTORISED static void complete_leaf(const Shape *s, Taylor *a, int term)
{
    double is_variable = term > 0, is_group = term == LEAF_GROUP, *slope = a->term[MAX(term, 1)];
    double noise = term == LEAF_RANGE ? 1 + ROUNDING : ROUNDING + is_group * MEAN_NOISE;
    a->used = term > 0 ? (uint64_t)1 << term : 0;
    EACH_USED_LANE (l) {
        double x = a->term[0][l], reach = MAX(x - a->low[l], a->high[l] - x);
        double nan_if_infinite = 0 * x + 0 * a->low[l] + 0 * a->high[l];
        double room = noise * reach + (reach > 0 ? is_group * ROUNDING : 0) * fabs(x);
        slope[l] = a->size[0][l] = a->size[1][l] = is_variable * reach;
        a->size[2][l] = a->size[3][l] = a->size[4][l] = a->tail[l] = 0;
        a->scatter[l] = is_group * (reach + room);
        a->below[l] = nan_if_infinite - room;
        a->above[l] = nan_if_infinite + room;
        a->low[l] += nan_if_infinite;
        a->high[l] += nan_if_infinite;
    }
}

void taylor_leaf(const Shape *s, Taylor *leaf, int term)
{
    complete_leaf(s, leaf, term);
}

void taylor_apply(const Shape *s, Function f, const Taylor *a, const Taylor *b, const Taylor *c,
                  Taylor *out)
{
    if (f.op == OP_ADD || f.op == OP_SUBTRACT) {
        add_models(s, a, f.op == OP_ADD ? ONE : MINUS_ONE, b, out);
    } else if (f.op == OP_MULTIPLY) {
        multiply_models(s, a, b, out);
    } else if (f.op == OP_POWER && f.exponent == 2) {
        square_model(s, a, out);
    } else if (f.op == OP_NEGATE) {
        negate(s, a, out);
    } else if (f.op == OP_CHOOSE) {
        pick(s, a, b, c, out);
    } else if (f.op == OP_MIN) {
        pick_narrower(s, a, b, out);
    } else if (f.op == OP_MAX) {
        pick(s, NULL, a, b, out);
    } else if (f.op == OP_ABS) {
        Taylor opposite;
        negate(s, a, &opposite);
        pick(s, NULL, a, &opposite, out);
        for (int l = 0; l < s->lanes; l++)
            out->low[l] = MAX(0, out->low[l]);
    } else if (f.op == OP_FLOOR || f.op == OP_NOT || f.op >= OP_LESS) {
        step(s, f.op, a, b, out);
    } else {
        compose(s, f, a, out);
    }
}
