#include "formula/factor.h"

#include <float.h>
#include <string.h>

#include "base/alloc.h"

struct Factor {
    Expr expr;
    Tape tape;
    bool is_log;
    int dims;
    Data data;
    double weight;  /* the number of rows, with their repeats */
    double *by_row; /* as sections_tabulate makes it */
    Terms terms;
};

static size_t node_count(const Factor *f)
{
    return (size_t)f->tape.count;
}

/* The ranges of the nodes that do not depend on the row, in a new array with room for the symbols.
 */
static Interval *ranges_start(const Factor *f, const Box *box, bool outward)
{
    Interval *range = NEW(Interval, node_count(f) + MAX_DIMS + f->data.columns);
    Interval *symbols = range + node_count(f);
    for (int i = 0; i < f->dims; i++)
        symbols[i] = interval_of(box->side[i].from, box->side[i].to);
    section_ranges(&f->tape, FIXED, NULL, false, range);
    section_ranges(&f->tape, BY_VARIABLE, symbols, outward, range);
    return range;
}

/* Over the rows whose columns lie between these. */
static Interval rows_range(const Factor *f, const double *low, const double *high, bool outward,
                           Interval *range)
{
    Interval *symbols = range + node_count(f);
    for (size_t c = 0; c < f->data.columns; c++)
        symbols[(size_t)f->dims + c] = interval_of(low[c], high[c]);
    section_ranges(&f->tape, BY_DATA, symbols, false, range);
    section_ranges(&f->tape, BY_BOTH, NULL, outward, range);
    return range[f->tape.count - 1];
}

static Interval row_range(const Factor *f, size_t row, Interval *range)
{
    const double *own = &f->data.values[row * f->data.columns];
    return rows_range(f, own, own, false, range);
}

static Factor *lay_out(Factor draft, const Shear *shear, const Box *support)
{
    Factor *f = alloc_copy(&draft, sizeof draft);
    size_t columns = f->data.columns;
    f->tape = sections_lay_out(f->expr, f->dims, shear);
    f->by_row = sections_tabulate(&f->tape, f->dims, &f->data);
    double *low = NEW(double, 2 * columns), *high = low + columns;
    f->weight = 0;
    for (size_t row = 0; row < f->data.rows; row++) {
        f->weight += f->data.count[row];
        for (size_t c = 0; c < columns; c++) {
            double x = f->data.values[row * columns + c];
            low[c] = row ? MIN(low[c], x) : x;
            high[c] = row ? MAX(high[c], x) : x;
        }
    }
    Interval *range = ranges_start(f, support, false);
    rows_range(f, low, high, false, range);
    f->terms = terms_new(rewrite_smooth(&f->tape, range, !f->is_log), f->dims, &f->data);
    free(range);
    free(low);
    return f;
}

Factor *factor_new(Expr expr, bool is_log, int dims, const Box *support, const Data *data)
{
    static double once = 1;
    static long no_line = 0;
    Data single = {.rows = 1, .values = &once, .count = &once, .line = &no_line};
    Factor draft = {.expr = expr, .is_log = is_log, .dims = dims, .data = data ? *data : single};
    return lay_out(draft, NULL, support);
}

Factor *factor_sheared(const Factor *f, const Shear *shear, const Box *support)
{
    return lay_out(*f, shear, support);
}

int factor_coarsest(const Factor *f)
{
    return groups_coarsest(f->terms.groups);
}

double factor_weight(const Factor *f)
{
    return f->weight;
}

double factor_cost(const Factor *f, int level, int order)
{
    double cost = 50, rows = (double)groups_at(f->terms.groups, level)->count;
    for (int k = f->tape.first[BY_VARIABLE]; k < f->tape.count; k++) {
        Op op = f->tape.node[k].step.op;
        double each = (op >= OP_EXP && op <= OP_LGAMMA) ? 20 : 4;
        cost += each * (k < f->tape.first[BY_BOTH] ? 1 : rows);
    }
    return order ? 1000 + cost * (order + 3) : cost;
}

static double to_log(const Factor *f, Wide value)
{
    return f->is_log ? wide_to_double(value) : value.m > 0 ? wide_log(value) : -INFINITY;
}

/* Of a row; or of all the rows of a group, with room for the rounding of their sum. */
static Bounds weighted(const Factor *f, double count, Bounds each)
{
    double noise = (double)(f->data.rows - 1) * DBL_EPSILON;
    return (Bounds){.low = count * each.low * (each.low < 0 ? 1 + noise : 1 - noise),
                    .high = count * each.high * (each.high > 0 ? 1 + noise : 1 - noise),
                    .suspect = each.suspect};
}

static Bounds log_bounds(const Factor *f, Interval range)
{
    if (interval_is_undefined(range))
        return (Bounds){.low = -INFINITY, .high = INFINITY, .suspect = true};
    return (Bounds){.low = range.gappy ? -INFINITY : to_log(f, range.low),
                    .high = to_log(f, range.high),
                    .suspect = range.gappy || (!f->is_log && range.low.m < 0)};
}

static Bounds group_bounds(const Factor *f, const Level *level, size_t group, bool outward,
                           Interval *range)
{
    size_t place = group * f->terms.width;
    Interval each = rows_range(f, &level->low[place], &level->high[place], outward, range);
    return weighted(f, level->weight[group], log_bounds(f, each));
}

/* A point is evaluated in doubles, for a block of rows at a time, and again in wide numbers only
 * where those fall short. */
enum { BLOCK = 32 };
typedef struct {
    const double *x;
    int block;
    double *value;
    double *unsure; /* by row of the block; and then that of the values which do not depend on it */
    Interval *range;
} Point;

static Point point_start(const Factor *f, const double *x)
{
    size_t block = MIN(BLOCK, f->data.rows);
    Point p = {.x = x, .block = (int)block, .value = NEW(double, (node_count(f) + 2) * block)};
    p.unsure = p.value + node_count(f) * block;
    section_values(&f->tape, FIXED, x, p.block, p.value, p.unsure + block);
    section_values(&f->tape, BY_VARIABLE, x, p.block, p.value, p.unsure + block);
    return p;
}

static void point_block(const Factor *f, Point *p, size_t row)
{
    int first = f->tape.first[BY_DATA], end = f->tape.first[BY_DATA + 1];
    size_t width = f->data.columns + (size_t)(end - first);
    for (int i = 0; i < p->block; i++) {
        const double *own =
            &f->by_row[MIN(row + (size_t)i, f->data.rows - 1) * width + f->data.columns];
        for (int k = first; k < end; k++)
            p->value[k * p->block + i] = *own++;
        p->unsure[i] = p->unsure[p->block];
    }
    section_values(&f->tape, BY_BOTH, p->x, p->block, p->value, p->unsure);
}

/* The rows must come in order. */
static Wide point_row(const Factor *f, Point *p, size_t row)
{
    int i = (int)(row % BLOCK);
    if (i == 0)
        point_block(f, p, row);
    double value = p->value[(f->tape.count - 1) * p->block + i];
    if (p->unsure[i] == 0 && !isnan(value))
        return wide(value);
    if (!p->range) {
        Box box = box_at(p->x, f->dims);
        p->range = ranges_start(f, &box, false);
    }
    return row_range(f, row, p->range).high;
}

static void point_end(Point p)
{
    free(p.value);
    free(p.range);
}

static Wide single_value(const Factor *f, const double *x)
{
    Point p = point_start(f, x);
    Wide value = point_row(f, &p, 0);
    point_end(p);
    return value;
}

/* x^2 - 2x + 1 can round to just below 0, which is far from its size a little way off. */
static bool is_rounding(const Factor *f, const double *x, Wide value)
{
    Wide enough = wide_multiply(value, wide(-1e8));
    for (int way = 0; way < 2 * f->dims; way++) {
        double near[MAX_DIMS] = {0}, factor = way % 2 ? 1 + 0x1p-6 : 1 - 0x1p-6;
        for (int i = 0; i < f->dims; i++)
            near[i] = i == way / 2 ? fmax(-DBL_MAX, fmin(x[i] * factor, DBL_MAX)) : x[i];
        if (wide_less(enough, single_value(f, near)))
            return true;
    }
    return false;
}

Value factor_at(const Factor *f, const double *x)
{
    Point p = point_start(f, x);
    Value sum = {0};
    for (size_t row = 0; row < f->data.rows && sum.height > -INFINITY; row++) {
        Wide value = point_row(f, &p, row);
        bool negative = !f->is_log && value.m < 0 && !is_rounding(f, x, value);
        sum.height += f->data.count[row] * to_log(f, value);
        if (negative || isnan(value.m) || isnan(sum.height))
            sum = (Value){
                .height = NAN, .negative = negative, .row = {f->data.file, f->data.line[row]}};
    }
    point_end(p);
    return sum;
}

Bounds factor_bounds(const Factor *f, const Box *box, int level, bool outward)
{
    const Level *groups = groups_at(f->terms.groups, level);
    Interval *range = ranges_start(f, box, outward);
    Bounds sum = {0};
    for (size_t group = 0; group < groups->count; group++)
        sum = bounds_add(sum, group_bounds(f, groups, group, outward, range));
    free(range);
    return sum;
}

/* Adds the models in the first lanes. One whose remainder rises above its range adds that instead.
 */
static void add_lanes(const Factor *f, const Pass *pass, const Taylor *m, const double *weight,
                      int lanes, Expansion *e)
{
    /* For the rewriting, for the sums, and for later work on the polynomial. */
    double noise = ROUNDING + (double)f->data.rows * DBL_EPSILON, later = 1e-12;
    Lanes share = {0};
    for (int l = 0; l < lanes; l++) {
        if (isnan(m->above[l]))
            continue;
        double value = m->term[0][l],
               room = noise * (1 + fabs(value)) + (noise + later) * (m->size[0][l] + m->scatter[l]);
        Bounds range = {.low = m->low[l] - ROUNDING * (1 + fabs(m->low[l])),
                        .high = m->high[l] + ROUNDING * (1 + fabs(m->high[l]))};
        Bounds rest = {.low = m->below[l] - room, .high = m->above[l] + room};
        bool flat = !pass->estimate &&
                    m->high[l] + 1e-9 * (1 + fabs(value)) < value + m->above[l] + m->tail[l] / 32;
        share[l] = flat ? 0 : weight[l];
        e->bounds = bounds_add(e->bounds, weighted(f, weight[l], range));
        e->offset = bounds_add(e->offset, weighted(f, weight[l], flat ? range : rest));
        e->height += weight[l] * value;
        e->group_smear += weight[l] * m->scatter[l];
        e->concave &= m->above[l] < 1e-6;
        e->tail += share[l] * m->tail[l] * (1 + noise);
    }
    int terms = basis_of(f->dims)->first[pass->order + 1];
    for (int i = 0; i < terms; i++) {
        if (i && !(m->used >> i & 1))
            continue;
        double sum = 0, size = 0;
        for (int l = 0; l < lanes; l++) {
            double term = isnan(m->above[l]) ? 0 : m->term[i][l];
            sum += share[l] * term;
            size += weight[l] * fabs(term);
        }
        e->coefficient[i] += sum;
        if (i && i <= f->dims)
            e->smear[i - 1] += size;
    }
}

Expansion factor_expand(const Factor *f, const Pass *pass)
{
    Expansion e = {
        .dims = f->dims, .order = pass->order, .box = pass->box, .concave = true, .smooth = true};
    for (int d = 0; d < f->dims; d++) {
        e.centre[d] = pass->centre[d];
        e.radius[d] = side_reach(pass->box.side[d], pass->centre[d]);
    }
    const Level *groups = groups_at(f->terms.groups, pass->level);
    Box centre = box_at(pass->centre, f->dims);
    Interval *over_box = NULL, *at_centre = NULL;
    terms_start(&f->terms, pass);
    for (size_t first = 0; first < groups->count; first += LANES) {
        const Taylor *m = terms_expand(&f->terms, pass, first);
        int lanes = (int)MIN(LANES, groups->count - first);
        add_lanes(f, pass, m, &groups->weight[first], lanes, &e);
        for (size_t group = first; group < first + (size_t)lanes; group++) {
            if (!isnan(m->above[group - first]))
                continue;
            /* It has no model, so intervals bound it. */
            over_box = e.smooth ? ranges_start(f, &pass->box, pass->outward) : over_box;
            at_centre = e.smooth ? ranges_start(f, &centre, false) : at_centre;
            e.smooth = false;
            const double *mean = &groups->mean[group * f->terms.width];
            Bounds range = group_bounds(f, groups, group, pass->outward, over_box),
                   height = log_bounds(f, rows_range(f, mean, mean, false, at_centre));
            e.bounds = bounds_add(e.bounds, range);
            e.offset = bounds_add(e.offset, range);
            e.height += height.suspect ? NAN : groups->weight[group] * height.high;
        }
    }
    double size = e.tail;
    for (int i = 0; i < MAX_TERMS; i++)
        size += fabs(e.coefficient[i]);
    if (!(size < 1e300)) { /* the sum has overflowed */
        memset(e.coefficient, 0, sizeof e.coefficient);
        e.tail = 0;
        e.offset = e.bounds;
        e.smooth = false;
    }
    free(over_box);
    free(at_centre);
    return e;
}

void factor_check_rows(const Factor *f, const Box *support)
{
    Interval *range = ranges_start(f, support, false);
    for (size_t row = 0; row < f->data.rows; row++) {
        Interval own = row_range(f, row, range);
        if (interval_is_undefined(own) || own.high.m == -INFINITY)
            fail_at((Place){f->data.file, f->data.line[row]},
                    "the likelihood of this row is %s on the whole support: check its values, and "
                    "the formula",
                    interval_is_undefined(own) ? "undefined" : "0");
    }
    free(range);
}
