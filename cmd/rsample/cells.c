#include "cells.h"

#include <float.h>

#include "base/alloc.h"
#include "base/report.h"

Bounds bounds_over(const Density *target, double from, double to)
{
    Bounds b = target->over(target, from, to);
    return (Bounds){b.low - margin(b.low), b.high + margin(b.high), b.suspect};
}

void bounds_check(Bounds bounds, double x, double height)
{
    if (height > bounds.high || height < bounds.low)
        fail("the density breaches its bounds at x = %.17g (log q = %.17g, outside %.17g to "
             "%.17g): it is lost in rounding there; write it in a form that cancels less",
             x, height, bounds.low, bounds.high);
}

/* At 0; else halving the exponent while that is what differs, so that any scale is reached in a
 * dozen steps. Denormal numbers are not used. */
static double middle_of(double from, double to)
{
    if (from < 0 && to > 0)
        return 0;
    if (from < 0)
        return -middle_of(-to, -from);
    double low = fmax(from, DBL_MIN);
    double middle = to > 4 * low ? sqrt(low) * sqrt(to) : from < low ? low : from + (to - from) / 2;
    return middle > from && middle < to ? middle : NAN;
}

static Cell make_cell(const Density *target, double from, double to)
{
    Cell cell = {from, to, middle_of(from, to), .bounds = bounds_over(target, from, to),
                 .log_width =
                     isfinite(to - from) ? log(to - from) : log(to / 2 - from / 2) + M_LN2};
    if (isnan(cell.middle)) {
        cell.height = cell.bounds.low;
        return cell;
    }
    cell.height = target->at(target, cell.middle);
    /* Where rounding makes it infinite throughout, as 1 / (exp(x) - 1) near 0, halving is no help.
     */
    if (cell.height == INFINITY && target->over(target, from, from).high == INFINITY &&
        target->over(target, to, to).high == INFINITY && cell.middle != 0 &&
        target->at(target, from + (to - from) * 0.618) == INFINITY)
        cell.middle = NAN;
    if (!cell.bounds.suspect)
        bounds_check(cell.bounds, cell.middle, cell.height);
    return cell;
}

Cells cells_start(const Density *target, double from, double to)
{
    Cells cells = {target, from, to};
    from = fmax(from, -DBL_MAX);
    to = fmin(to, DBL_MAX);
    if (from < 0 && to > 0) {
        PUSH(cells.cell, cells.count, make_cell(target, from, 0));
        from = 0;
    }
    PUSH(cells.cell, cells.count, make_cell(target, from, to));
    return cells;
}

static Cell judged(const Cells *cells, Cell cell)
{
    double badness = cells->judge(cells->context, &cell);
    cell.badness = isnan(cell.middle) || isnan(badness) ? -INFINITY : badness;
    return cell;
}

static void sink(Cells *cells, size_t i, Cell cell)
{
    for (size_t child; (child = 2 * i + 1) < cells->count; i = child) {
        child +=
            child + 1 < cells->count && cells->cell[child + 1].badness > cells->cell[child].badness;
        if (cells->cell[child].badness <= cell.badness)
            break;
        cells->cell[i] = cells->cell[child];
    }
    cells->cell[i] = cell;
}

void cells_rank(Cells *cells, double (*judge)(void *context, Cell *cell), void *context)
{
    cells->judge = judge;
    cells->context = context;
    for (size_t i = cells->count; i-- > 0;)
        sink(cells, i, judged(cells, cells->cell[i]));
}

bool cells_split_worst(Cells *cells)
{
    Cell worst = cells->cell[0];
    if (worst.badness == -INFINITY)
        return false;
    sink(cells, 0, judged(cells, make_cell(cells->target, worst.from, worst.middle)));
    Cell right = judged(cells, make_cell(cells->target, worst.middle, worst.to));
    GROW(cells->cell, cells->count);
    size_t i = cells->count++;
    for (; i && cells->cell[(i - 1) / 2].badness < right.badness; i = (i - 1) / 2)
        cells->cell[i] = cells->cell[(i - 1) / 2];
    cells->cell[i] = right;
    return true;
}

void cells_sort(Cells *cells)
{
    qsort(cells->cell, cells->count, sizeof(Cell), compare_doubles);
}

static int locate(const void *x, const void *cell)
{
    const Cell *c = cell;
    return (*(const double *)x > c->to) - (*(const double *)x < c->from);
}

const Cell *cells_find(const Cells *cells, double x)
{
    return bsearch(&x, cells->cell, cells->count, sizeof(Cell), locate);
}
