/* Branch and bound: the ratios at points rise towards M from below, while the cell with the highest
 * bound is halved until the two meet. Where q and g fall alike the bounds never tighten, so a cell
 * with next to no mass is left out; its ratios at points still count. */
#include "bound.h"

#include <float.h>

#include "base/alloc.h"
#include "base/report.h"
#include "unresolved.h"

#define SLACK 5e-4
#define NEGLIGIBLE (MAX_LEFT_OUT / 4 / MAX_CELLS)
#define HOPELESS 1e-9 /* acceptance */

typedef struct {
    const Envelope *envelope;
    const Proposal *proposal;
    double best, where; /* the highest log ratio seen at a point */
} Search;

static void witness(Search *s, double x, double height)
{
    const Density *g = s->proposal->density;
    double proposed = g->at(g, x);
    if (!(height > -1e290 && height < INFINITY))
        return;
    double ratio = height - proposed;
    if (isfinite(ratio))
        ratio -= 1e-14 * (fabs(height) + fabs(proposed));
    if (ratio > s->best) {
        s->best = ratio;
        s->where = x;
    }
}

static void check_cover(const Search *s)
{
    if (s->best == INFINITY)
        fail("the proposal cannot cover the target: it is 0 at x = %.6g, where the target is not; "
             "give a --support that it covers, or another proposal",
             s->where);
    if (s->envelope->log_mass - s->proposal->log_mass - s->best < log(HOPELESS))
        fail("the proposal cannot cover the target: q/g is unbounded or hopelessly large near x = "
             "%.6g; use one that lies where the target does and has heavier tails, or --proposal "
             "auto",
             s->where);
}

static double judge(void *context, Cell *cell)
{
    Search *s = context;
    const Density *g = s->proposal->density;
    if (!cell->final)
        witness(s, *cell->middle, cell->surrogate.model ? cell->planes.low : cell->height);
    double proposed = g->over(g, cell->box.side->from, cell->box.side->to).low;
    cell->left_out |= cell_log_area(cell) < s->envelope->log_mass + log(NEGLIGIBLE);
    return cell->left_out ? -INFINITY : cell->bounds.high - proposed + margin(proposed);
}

/* At every scale from 0 and from each end, nearest scales first, as they make the clearest message.
 */
static void scan(Search *s)
{
    const Cells *cells = &s->envelope->cells;
    Side whole = *cells->target->support.side;
    const double origins[] = {0, whole.from, whole.to};
    for (int step = 0; step < 2 * DBL_MAX_EXP - 4; step++) {
        double distance = ldexp(1, step % 2 ? -step / 2 - 1 : step / 2);
        for (size_t i = 0; i < 2 * LENGTH(origins); i++) {
            double x = origins[i / 2] + (i % 2 ? -distance : distance);
            const Cell *cell =
                x > whole.from && x < whole.to && x != origins[i / 2] ? cells_find(cells, x) : NULL;
            if (cell && !cell->left_out)
                witness(s, x, target_at(cells->target, &x));
        }
        check_cover(s);
    }
}

static double search(Search *s, Cells *cells)
{
    scan(s);
    cells_rank(cells, judge, s);
    while (cells->heap->badness > s->best + SLACK && cells->count < 2 * (size_t)MAX_CELLS) {
        check_cover(s);
        cells_split_worst(cells);
    }
    check_cover(s);
    double bound = fmax(cells->heap->badness, s->best + margin(s->best));
    if (bound > s->best + 1)
        fail("no useful bound on q/g can be established near x = %.6g: use --proposal auto",
             *cells_worst(cells)->middle);
    /* A cell that cannot be split was never ranked. */
    for (Cell *cell = cells->cell; cell < cells->cell + cells->count; cell++) {
        double ratio = cell->final ? judge(s, cell) : -INFINITY;
        cell->left_out |= ratio == INFINITY &&
                          cell_log_area(cell) < s->envelope->log_mass + log(MAX_LEFT_OUT / 4);
        if (!cell->left_out && ratio > bound) {
            s->best = bound = ratio;
            s->where = cell->box.side->from;
        }
    }
    check_cover(s);
    cells_sort(cells);
    report_note("bound from %zu cells; q/g is greatest near x = %.6g", cells->count, s->where);
    return bound;
}

double bound_find(Envelope *envelope, const Proposal *proposal, double given)
{
    Search s = {.envelope = envelope,
                .proposal = proposal,
                .best = proposal ? -INFINITY : envelope->log_area};
    double bound = proposal ? search(&s, &envelope->cells) : envelope->log_area;
    if (given == 0)
        return bound;
    if (log(given) < s.best - margin(s.best) && !proposal)
        fail("--bound %g is too small: the automatic envelope has area %.10g", given, exp(bound));
    if (log(given) < s.best - margin(s.best))
        fail("--bound %.10g is too small: q/g is %.10g at x = %.6g; %.10g would do", given,
             exp(s.best), s.where, exp(bound) * (1 + 1e-9));
    return log(given);
}
