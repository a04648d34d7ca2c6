#include "envelope.h"

#include "base/alloc.h"
#include "base/report.h"
#include "unresolved.h"

/* The area between envelope and squeeze, as a share of the squeeze's: what is aimed at, and what
 * will do once there are MANY_CELLS. */
#define TIGHT 0.003
#define LOOSE 3.0
enum { MANY_CELLS = 1 << 15 };

typedef struct {
    double upper, lower, guess; /* areas; cells that are final and unbounded are not counted */
    double coarse;              /* between the bounds of cells that cannot be split */
} Areas;

static double log_gap(const Cell *cell)
{
    Bounds b = cell->bounds;
    return cell->log_width + (isinf(b.high) ? b.high : b.high + log(-expm1(b.low - b.high)));
}

/* Cells that may hide a negative or undefined stretch are searched as if their gap were e^9 times
 * larger. */
static double judge(void *context, Cell *cell)
{
    (void)context;
    cell->left_out = isnan(cell->middle) && cell->bounds.high == INFINITY;
    return log_gap(cell) + (cell->bounds.suspect ? 9 : 0);
}

static Areas measure(const Cells *cells)
{
    Areas a = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++) {
        if (c->left_out)
            continue;
        a.upper = log_add(a.upper, c->log_width + c->bounds.high);
        a.lower = log_add(a.lower, c->log_width + c->bounds.low);
        a.guess = log_add(a.guess, c->log_width + c->height);
        if (isnan(c->middle))
            a.coarse = log_add(a.coarse, log_gap(c));
    }
    return a;
}

static bool good_enough(const Cells *cells, Areas a)
{
    double excess = a.upper - log_add(a.lower, a.coarse) - 2 * margin(a.upper);
    return a.upper < INFINITY &&
           (excess <= TIGHT || (cells->count >= MANY_CELLS && a.upper - a.guess <= log(LOOSE)));
}

static Areas refine(Cells *cells)
{
    cells_rank(cells, judge, NULL);
    for (bool more = true;;) {
        Areas a = measure(cells);
        if (!more || good_enough(cells, a))
            return a;
        if (cells->count >= MAX_CELLS && !(a.upper - a.guess < log(1e3)))
            fail("no useful bound can be established near x = %.6g: write the density so that x "
                 "occurs less often there and nothing cancels, or narrow the --support",
                 cells->cell[0].middle);
        if (cells->count >= MAX_CELLS)
            return a;
        for (size_t left = cells->count / 4 + 16; left && more; left--)
            more = cells_split_worst(cells);
        report_progress("cells", (double)cells->count, 0);
    }
}

/* By Gauss's rule with two points in each cell. */
static double integrate(const Cells *cells, double log_area)
{
    double sum = 0;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++) {
        bool negligible = !(c->log_width + c->bounds.high > log_area - 40);
        if (c->left_out || negligible)
            continue;
        for (int side = -1; side <= 1; side += 2) {
            double x = c->from + (c->to - c->from) * (0.5 + side * sqrt(1.0 / 12));
            sum += exp(c->log_width + cells->target->at(cells->target, x) - log_area) / 2;
        }
    }
    return log_area + log(sum);
}

static const Cell *coarsest(const Cells *cells)
{
    const Cell *worst = NULL;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++)
        if (isnan(c->middle) && !c->left_out && (!worst || log_gap(c) > log_gap(worst)))
            worst = c;
    return worst ? worst : cells->cell;
}

Envelope envelope_build(const Density *target, double from, double to)
{
    Envelope e = {cells_start(target, from, to)};
    Areas areas = refine(&e.cells);
    cells_sort(&e.cells);
    e.log_area = areas.upper;
    e.log_mass = areas.upper == -INFINITY ? -INFINITY : integrate(&e.cells, e.log_area);
    unresolved_check(&e.cells, e.log_mass);
    if (areas.coarse > areas.upper + log(0.05))
        fail("the density changes faster than doubles can resolve near x = %.17g: shift or rescale "
             "x",
             coarsest(&e.cells)->from);
    if (e.log_mass == -INFINITY)
        fail("the density is 0 on the whole support");
    if (margin(e.log_mass) > 0.01)
        fail("the log density is near %.3g, where rounding hides its shape: subtract a constant",
             e.log_mass);
    report_note("envelope of %zu cells; the squeeze has %.4g%% of its area", e.cells.count,
                100 * exp(areas.lower - areas.upper));
    return e;
}
