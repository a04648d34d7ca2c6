#include "formula/sections.h"

#include <float.h>

#include "base/alloc.h"
#include "interval/apply.h"
#include "interval/functions.h"
#include "math/stable.h"

Tape sections_lay_out(Expr expr, int dims, const Shear *shear)
{
    Dag dag = {0};
    for (int i = 0; i < dims; i++)
        dag_declare_variable(&dag, i);
    int result = rewrite_removable(&dag, stable_add(&dag, expr, NULL));
    Tape tape = tape_lay_out(&dag, shear ? rewrite_sheared(&dag, result, shear) : result);
    dag_free(&dag);
    return tape;
}

/* From ordinary numbers, these are infinite only where the true result is. */
static bool keeps_infinity(Op op)
{
    return op == OP_NUMBER || op == OP_NEGATE || op == OP_LOG || op == OP_ADD ||
           op == OP_SUBTRACT || op == OP_CHOOSE;
}

/* y = a op b, or a ? b : c. */
static inline void apply_all(Instruction step, int points, const double *a, const double *b,
                             const double *c, double *restrict y)
{
    /* clang-format off */
    switch (step.symbol == EITHER ? OP_NUMBER : step.op) {
    case OP_NUMBER:   for (int i = 0; i < points; i++) y[i] = a[i];        break;
    case OP_ADD:      for (int i = 0; i < points; i++) y[i] = a[i] + b[i]; break;
    case OP_SUBTRACT: for (int i = 0; i < points; i++) y[i] = a[i] - b[i]; break;
    case OP_MULTIPLY: for (int i = 0; i < points; i++) y[i] = a[i] * b[i]; break;
    case OP_DIVIDE:   for (int i = 0; i < points; i++) y[i] = a[i] / b[i]; break;
    default:
        for (int i = 0; i < points; i++)
            y[i] = op_apply(step.op, (double[]){a[i], b[i], c[i]});
        for (int i = 0; i < points && step.symbol == DIVIDED; i++)
            y[i] /= a[i];
    }
    /* clang-format on */
}

static inline void find_values(const Tape *tape, Section section, const double *symbols, int points,
                               double *value, double *restrict unsure)
{
    for (int k = tape->first[section]; k < tape->first[section + 1]; k++) {
        const Node *n = &tape->node[k];
        const int *from = n->argument;
        Op op = n->step.op;
        double *y = &value[k * points];
        if (op_arity(op) > 0)
            apply_all(n->step, points, &value[from[0] * points], &value[from[1] * points],
                      &value[from[2] * points], y);
        for (int i = 0; i < points && op_arity(op) == 0; i++)
            y[i] = op == OP_NUMBER ? n->step.number : symbols[n->step.symbol];
        double zero = op_can_underflow(op) ? NAN : 0,
               infinity = keeps_infinity(op) ? INFINITY : NAN;
        for (int i = 0; i < points; i++)
            unsure[i] += (is_ordinary(y[i]) | (y[i] == zero) | (fabs(y[i]) == infinity)) ? 0 : 1;
    }
}

void section_values(const Tape *tape, Section section, const double *symbols, int points,
                    double *value, double *unsure)
{
    if (points == 1) /* a density, whose loops so vanish */
        find_values(tape, section, symbols, 1, value, unsure);
    else
        find_values(tape, section, symbols, points, value, unsure);
}

static bool is_rounded(Op op)
{
    return op >= OP_EXP && op <= OP_POWER && op != OP_ABS && op != OP_FLOOR && op != OP_MIN &&
           op != OP_MAX;
}

/* By this many roundings. */
static Wide nudge(Wide a, double direction)
{
    return wide_multiply(a, wide(1 + (a.m < 0 ? -direction : direction) * DBL_EPSILON));
}

static bool lacks_zero(Interval a)
{
    return a.low.m > 0 || a.high.m < 0;
}

/* Of two forms that differ only by rounding. */
static Interval either(Interval a, Interval b)
{
    if (interval_is_point(a) || interval_is_undefined(a) || interval_is_undefined(b))
        return a;
    return (Interval){.low = wide_min(wide_max(a.low, nudge(b.low, -256)), a.high),
                      .high = wide_max(wide_min(a.high, nudge(b.high, 256)), a.low),
                      .gappy = a.gappy};
}

/* A count of 0 times log(p) is 0 even where p is. */
static bool has_zero_factor(const Tape *tape, const Node *n, const Interval *range)
{
    for (int i = 0; i < 2 && n->step.op == OP_MULTIPLY; i++) {
        const Interval *factor = &range[n->argument[i]], *other = &range[n->argument[!i]];
        if (!tape_is_active(tape, n->argument[i]) && factor->low.m == 0 && factor->high.m == 0 &&
            !interval_is_undefined(*other))
            return true;
    }
    return false;
}

void section_ranges(const Tape *tape, Section section, const Interval *symbols, bool outward,
                    Interval *range)
{
    for (int k = tape->first[section]; k < tape->first[section + 1]; k++) {
        const Node *n = &tape->node[k];
        const int *from = n->argument;
        Op op = n->step.op;
        if (op == OP_NUMBER)
            range[k] = interval_of(n->step.number, n->step.number);
        else if (op == OP_SYMBOL)
            range[k] = symbols[n->step.symbol];
        else if (n->step.symbol == EITHER)
            range[k] = lacks_zero(range[tape->node[from[1]].argument[1]])
                           ? either(range[from[0]], range[from[1]])
                           : range[from[0]];
        else if (n->step.symbol == DIVIDED)
            range[k] = interval_divided(op, range[from[0]]);
        else
            range[k] = interval_apply(op, &range[from[0]], &range[from[1]], &range[from[2]]);
        range[k].gappy |= n->step.symbol == DIVIDED && range[from[0]].gappy;
        if (interval_is_undefined(range[k]) && has_zero_factor(tape, n, range))
            range[k] = interval_of(0, 0);
        if (outward && is_rounded(op))
            range[k] = (Interval){.low = nudge(range[k].low, -1),
                                  .high = nudge(range[k].high, 1),
                                  .gappy = range[k].gappy};
    }
}

double *sections_tabulate(const Tape *tape, int dims, const Data *data)
{
    int first = tape->first[BY_DATA], end = tape->first[BY_DATA + 1];
    double *table = NEW(double, data->rows *(data->columns + (size_t)(end - first))), *next = table;
    Interval *range = NEW(Interval, (size_t)tape->count),
             *symbols = NEW(Interval, MAX_DIMS + data->columns);
    section_ranges(tape, FIXED, symbols, false, range);
    for (size_t row = 0; row < data->rows; row++) {
        for (size_t c = 0; c < data->columns; c++) {
            double x = *next++ = data->values[row * data->columns + c];
            symbols[(size_t)dims + c] = interval_of(x, x);
        }
        section_ranges(tape, BY_DATA, symbols, false, range);
        for (int k = first; k < end; k++) {
            double x = wide_to_double(range[k].high);
            *next++ = range[k].high.e == 0 || is_ordinary(x) ? x : NAN;
        }
    }
    free(range);
    free(symbols);
    return table;
}
