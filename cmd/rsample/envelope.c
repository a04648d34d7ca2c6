#include "envelope.h"

#include "base/alloc.h"
#include "doubt.h"
#include "unresolved.h"

/* The area between envelope and squeeze, as a share of the squeeze's, past which nothing is gained.
 */
#define TIGHT 0.003
enum { MANY_CELLS = 1 << 15 }; /* from here on, heights at the middles are trusted for the mass */

/* Rough times, in nanoseconds. They are fixed, so that the envelope is the same on any machine. */
#define TEST_COST 40.0 /* of a proposal that the squeeze does not decide */
#define CELL_COST 500.0
#define SURVEY_POINTS 24.0 /* a survey takes as long as this many points */
#define UNNOTICED 1e7

typedef struct {
    const Target *target;
    double point_cost, sum_cost; /* with a model of the likelihood, and of a sum over the data */
    double draws;
    double log_mass; /* a guess, from which the number of proposals in a cell follows */
    double least;    /* that is spent in any case, unless the envelope is tight */
    double spent;    /* on steps that did not repay themselves */
} Budget;

static double cell_cost(const Budget *b)
{
    return 2 * (CELL_COST + SURVEY_POINTS * b->point_cost);
}

/* The time in sums over the data, for each proposal in a cell. */
static double sums(const Budget *b, const Cell *cell)
{
    return b->sum_cost * fmin(1 - cell->squeeze, -cell->roof * expm1(-cell->surrogate.gap));
}

/* Whether a pass over the data costs less than the sums that it would save. */
static bool repays_pass(const Budget *b, const Cell *cell)
{
    return cell->surrogate.model && !cell->surrogate.curved && !cell->final && !cell->left_out &&
           exp(cell_log_area(cell) - b->log_mass) * b->draws * sums(b, cell) >
               cell_cost(b) + surrogate_cost(b->target, &cell->surrogate);
}

/* The cost of the next step in a cell, unless it repays itself. */
static double step_cost(const Budget *b, const Cell *cell)
{
    bool passes = cell->surrogate.renew && cell->surrogate.stale && !repays_pass(b, cell);
    return cell_cost(b) + (passes ? surrogate_cost(b->target, &cell->surrogate) : 0);
}

/* The time that such a step could save, for each proposal in the cell and each cell_cost. */
static double waste(const Budget *b, const Cell *cell)
{
    double between = -expm1(cell->bounds.low - cell->bounds.high);
    double tests = TEST_COST * between + b->point_cost * fmin(between, cell->roof - cell->floor);
    if (!cell->surrogate.model)
        return tests;
    return (tests + (cell->surrogate.renew || cell->surrogate.curved ? sums(b, cell) : 0)) *
           cell_cost(b) / step_cost(b, cell);
}

/* Cells that may hide a negative or undefined stretch are searched as if they were worse. In a box
 * they line every slanted edge, so there it is by less. Those at a far end must prove to be empty.
 */
static double judge(void *context, Cell *cell)
{
    const Budget *b = context;
    cell->left_out = cell->final && cell->bounds.high == INFINITY;
    if (isinf(cell->bounds.high))
        return cell->bounds.high;
    cell->surrogate.renew |= repays_pass(b, cell);
    double boost = !cell->bounds.suspect ? 0 : b->target->dims == 1 ? 9 : 3;
    return cell_log_area(cell) + log(waste(b, cell)) + boost + (cell->far ? 12 : 0);
}

/* Cells that are final and unbounded are not counted. */
typedef struct {
    double log_upper;
    /* As shares of that area. */
    double squeeze, floor, guess;
    double coarse; /* between the bounds of cells that cannot be split */
    double waste;
    bool pending; /* some pass would repay itself */
} Areas;

static Areas measure(const Budget *b, const Cells *cells)
{
    double top = -INFINITY, sum = 0;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++)
        top = c->left_out ? top : fmax(top, cell_log_area(c));
    Areas a = {.log_upper = top};
    if (isinf(top))
        return a;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++) {
        if (c->left_out || cell_log_area(c) < top - 80)
            continue;
        double area = exp(cell_log_area(c) - top), between = area * (1 - c->squeeze);
        sum += area;
        a.squeeze += area * c->squeeze;
        a.floor += area * c->floor;
        a.guess += area * c->guess;
        a.coarse += c->final ? between : 0;
        a.waste += area * waste(b, c);
        a.pending |= c->surrogate.renew && repays_pass(b, c);
    }
    return (Areas){.log_upper = top + log(sum),
                   .squeeze = a.squeeze / sum,
                   .floor = a.floor / sum,
                   .guess = a.guess / sum,
                   .coarse = a.coarse / sum,
                   .waste = a.waste / sum,
                   .pending = a.pending};
}

/* The waste falls as a root of the number of cells, so the sum of it and the time spent on them is
 * least about where the two are alike. */
static bool good_enough(const Budget *b, const Cells *cells, Areas a)
{
    if (a.log_upper == INFINITY)
        return false;
    double spent = b->spent;
    bool searching = cells_worst(cells)->bounds.suspect && spent <= b->least;
    if (!searching && -log(a.squeeze + a.coarse) <= TIGHT + 2 * margin(a.log_upper))
        return true;
    double acceptance = cells->count >= MANY_CELLS ? a.guess : a.floor;
    return !a.pending && spent > b->least && acceptance > 1e-3 &&
           spent * b->target->dims >= b->draws * a.waste / acceptance;
}

_Noreturn static void give_up(const Target *t, const double *x)
{
    doubt_check_point(t, x);
    fail("no useful bound can be established near %s: write the density so that each variable "
         "occurs less often and nothing cancels, or narrow the --support",
         target_place(t, x, 6));
}

static Areas refine(Budget *b, Cells *cells)
{
    cells_rank(cells, judge, b);
    for (bool more = true;;) {
        Areas a = measure(b, cells);
        if (b->sum_cost > 0 && a.log_upper + log(a.floor) > b->log_mass + 0.5) {
            b->log_mass = a.log_upper + log(a.floor);
            cells_rank(cells, judge, b);
            a = measure(b, cells);
        }
        if (!more || good_enough(b, cells, a))
            return a;
        if (cells->count >= MANY_CELLS)
            unresolved_check_level(cells);
        if (cells->count >= MAX_CELLS && !(a.guess > 1e-3))
            give_up(b->target, cells_worst(cells)->middle);
        if (cells->count >= MAX_CELLS)
            return a;
        for (double until = b->spent * 7 / 6 + 8 * cell_cost(b); b->spent < until && more;) {
            b->spent += step_cost(b, cells_worst(cells));
            more = cells_split_worst(cells);
            report_progress("cells", (double)cells->count, 0);
        }
    }
}

/* The model of the likelihood stands in for the data where that moves the mass by under 1e-6. */
static double height_for_mass(const Target *t, const Cell *cell, const double *x, double log_area)
{
    if (!cell->surrogate.model)
        return target_at(t, x);
    Bounds near = target_near(t, cell->surrogate.model, x);
    double doubt = exp(cell->log_volume + near.high - log_area) * -expm1(near.low - near.high);
    return doubt < 1e-6 ? near.low / 2 + near.high / 2 : target_at(t, x);
}

/* By Gauss's rule with two points on each side of a cell. */
static double integrate(const Cells *cells, double log_area)
{
    int dims = cells->target->dims, corners = 1 << dims;
    double sum = 0;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++) {
        bool negligible = !(cell_log_area(c) > log_area - 40);
        for (int corner = 0; corner < corners && !c->left_out && !negligible; corner++) {
            double x[MAX_DIMS] = {0};
            for (int i = 0; i < dims; i++) {
                Side s = c->box.side[i];
                x[i] = s.from + (s.to - s.from) * (0.5 + (corner >> i & 1 ? 1 : -1) / sqrt(12));
            }
            sum += exp(c->log_volume + height_for_mass(cells->target, c, x, log_area) - log_area) /
                   corners;
        }
    }
    return log_area + log(sum);
}

/* The cells that suit the draws may be too coarse for that rule. */
static double integrate_finely(Budget budget, const Cells *cells)
{
    Cells finer = {.target = cells->target};
    for (size_t i = 0; i < cells->count; i++)
        cells_add(&finer, cells->cell[i]);
    budget.least *= 30;
    double log_area = refine(&budget, &finer).log_upper, log_mass = integrate(&finer, log_area);
    free(finer.cell);
    free(finer.heap);
    return log_mass;
}

static const Cell *coarsest(const Cells *cells)
{
    const Cell *worst = cells->cell;
    double most = -INFINITY;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++) {
        double gap = cell_log_area(c) + log1pf(-c->squeeze);
        if (c->final && !c->left_out && gap > most) {
            worst = c;
            most = gap;
        }
    }
    return worst;
}

Envelope envelope_build(const Target *target, Purpose purpose)
{
    Budget budget = {.target = target,
                     .point_cost = target_cost(target),
                     .sum_cost = target->likelihood ? factor_cost(target->likelihood, 0, 0) : 0,
                     .log_mass = target->mode ? target->mode->log_mass : -INFINITY,
                     .draws = fmax(purpose.draws, 100),
                     .least = UNNOTICED};
    Envelope e = {.cells = cells_start(target)};
    Areas areas = refine(&budget, &e.cells);
    e.log_area = areas.log_upper;
    e.log_mass = purpose.integrate || areas.guess == 0 ? integrate_finely(budget, &e.cells)
                                                       : e.log_area + log(areas.guess);
    if (margin(e.log_mass) > 0.01)
        fail("the log density is near %.3g, where rounding hides its shape: subtract a constant",
             e.log_mass);
    double atoms = -INFINITY;
    if (target->dims == 1) {
        cells_sort(&e.cells);
        atoms = unresolved_settle(&e.cells, e.log_mass, purpose.atoms);
    } else {
        unresolved_check_far(&e.cells, e.log_mass);
        unresolved_check_corners(&e.cells, e.log_mass);
    }
    e.log_mass = log_add(e.log_mass, atoms);
    e.log_area = log_add(e.log_area, atoms);
    if (areas.coarse * exp(areas.log_upper - e.log_area) > 0.05)
        fail("the density changes faster than doubles can resolve near %s: shift or rescale it",
             target_place(target, coarsest(&e.cells)->middle, 17));
    if (e.log_mass == -INFINITY)
        fail("the density is 0 on the whole support");
    doubt_check(&e.cells, e.log_mass);
    report_note("envelope of %zu cells; the squeeze has %.4g%% of its area", e.cells.count,
                100 * areas.squeeze);
    return e;
}
