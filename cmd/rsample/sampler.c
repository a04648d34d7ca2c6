#include "sampler.h"

#include "base/alloc.h"
#include "base/report.h"

#include <string.h>

enum { BINS = 2048 };
enum { BELOW_SQUEEZE, ABOVE_SQUEEZE }; /* the two strips of a cell */

double sampler_target(const Sampler *s, double x)
{
    const Target *t = s->envelope.cells.target;
    Side whole = *t->support.side;
    return x >= whole.from && x <= whole.to && isfinite(x) ? target_at(t, &x) : -INFINITY;
}

/* A --bound above the automatic envelope's area lifts all its steps alike. */
static double step_height(const Sampler *s, const Cell *cell)
{
    return cell->bounds.high + fmax(s->log_bound - s->envelope.log_area, 0);
}

double sampler_envelope(const Sampler *s, double x)
{
    if (s->proposal)
        return s->log_bound + s->proposal->density->at(s->proposal->density, x);
    const Cell *cell = cells_find(&s->envelope.cells, x);
    return cell ? step_height(s, cell) : -INFINITY;
}

double sampler_acceptance(const Sampler *s)
{
    return fmin(
        exp(s->envelope.log_mass - s->log_bound - (s->proposal ? s->proposal->log_mass : 0)), 1);
}

static double squeeze_level(const Sampler *s, const Cell *cell)
{
    return exp(cell->bounds.low - step_height(s, cell));
}

static void lay_strips(Sampler *s)
{
    const Cells *cells = &s->envelope.cells;
    double *areas = NEW(double, 2 * cells->count);
    for (int d = 0; d < cells->target->dims; d++)
        s->strips[d] = NEW(Strip, cells->count);
    for (size_t i = 0; i < cells->count; i++) {
        const Cell *cell = &cells->cell[i];
        for (int d = 0; d < cells->target->dims; d++) {
            Side side = cell->box.side[d];
            s->strips[d][i] = cell->pinned[d] ? (Strip){cell->middle[d], 0}
                                              : (Strip){side.from, side.to - side.from};
        }
        if (cell->left_out || cell->bounds.high == -INFINITY)
            continue;
        double area = exp(cell_log_area(cell) - s->envelope.log_area);
        double below = area * squeeze_level(s, cell);
        areas[2 * i + BELOW_SQUEEZE] = below;
        areas[2 * i + ABOVE_SQUEEZE] = area - below;
    }
    s->alias = alias_build(areas, 2 * cells->count);
    free(areas);
}

static double height_in(const Target *t, const Cell *cell, const double *x)
{
    if (cell->bounds.low == cell->bounds.high) /* an atom */
        return cell->bounds.high;
    double height = target_at(t, x);
    cell_check(t,
               cell->surrogate.model
                   ? bounds_meet(cell->bounds, target_near(t, cell->surrogate.model, x))
                   : cell->bounds,
               x, height);
    return height;
}

static bool is_under(const Target *t, const Cell *cell, const double *x, double y)
{
    if (cell->surrogate.model && cell->bounds.low < cell->bounds.high) {
        Bounds near = target_near(t, cell->surrogate.model, x);
        if (y < near.low || y >= near.high)
            return y < near.low;
    }
    return y < height_in(t, cell, x);
}

/* Picks a level for proposal i in its strip, and compares it with the planes, the model and the
 * target.
 */
static void decide(const Sampler *s, size_t strip, Random *random, Random *extra, Batch *batch,
                   size_t i)
{
    const Target *t = s->envelope.cells.target;
    const Cell *cell = &s->envelope.cells.cell[strip / 2];
    double x[MAX_DIMS] = {0}, rise = 0;
    for (int d = 0; d < t->dims; d++) {
        Side side = cell->box.side[d];
        x[d] = cell->pinned[d] ? side.from : (batch->x[d][i] = MIN(batch->x[d][i], side.to));
        rise += cell->planes.slope[d] * (x[d] - cell->middle[d]);
    }
    double squeeze = squeeze_level(s, cell), top = step_height(s, cell);
    if (strip % 2 == BELOW_SQUEEZE) {
        batch->level[i] = squeeze * random_uniform(extra);
    } else {
        batch->level[i] = squeeze + (1 - squeeze) * random_uniform(random);
        double y = top + log(batch->level[i]);
        batch->accepted[i] = y < cell->planes.low + rise ||
                             (y < cell->planes.high + rise && is_under(t, cell, x, y));
    }
    if (extra) {
        batch->target[i] = height_in(t, cell, x);
        batch->envelope[i] = top;
    }
}

/* The table method of Ahrens (1995). A cell is two strips, one under its squeeze and one above. */
static void fill_automatic(const Sampler *s, Random *random, Random *extra, Batch *batch)
{
    /* Pick a strip by its area. */
    const Cells *cells = &s->envelope.cells;
    uint32_t strip[BATCH], any_above = 0;
    random_fill_uniform(random, batch->level, BATCH);
    for (size_t i = 0; i < BATCH; i++) {
        strip[i] = (uint32_t)alias_pick(s->alias, 2 * cells->count, batch->level[i]);
        any_above |= strip[i] % 2;
    }

    /* Pick a point across it. */
    for (int d = 0; d < cells->target->dims; d++) {
        const Strip *across = s->strips[d];
        double *x = batch->x[d];
        random_fill_uniform(random, x, BATCH);
        for (size_t i = 0; i < BATCH; i++)
            x[i] = across[strip[i] / 2].from + across[strip[i] / 2].width * x[i];
    }

    /* Under the squeeze, it is accepted as it is. */
    memset(batch->accepted, true, sizeof batch->accepted);
    for (size_t i = 0; i < BATCH && (any_above || extra); i++)
        if (strip[i] % 2 == ABOVE_SQUEEZE || extra)
            decide(s, strip[i], random, extra, batch, i);

    for (size_t i = 0; i < BATCH && cells->target->shear; i++) {
        Box point = {0};
        for (int d = 0; d < cells->target->dims; d++)
            point.side[d] = (Side){batch->x[d][i], batch->x[d][i]};
        point = target_image(cells->target, &point);
        for (int d = 0; d < cells->target->dims; d++)
            batch->x[d][i] = point.side[d].from;
    }
}

/* The bins span twice the range of the middle 94% of a trial batch. */
static void lay_bins(Sampler *s)
{
    const Target *t = s->envelope.cells.target;
    Side whole = *t->support.side;
    const Density *g = s->proposal->density;
    Random random;
    double x[BATCH];
    random_start(&random, 0, 0);
    s->proposal->draw(s->proposal, &random, x);
    qsort(x, BATCH, sizeof *x, compare_doubles);
    double reach = (x[BATCH - 8] - x[7]) / 2, width = 4 * reach / BINS;
    s->bins_from = x[7] - reach;
    s->bins_per_unit = 1 / width;
    s->bins = NEW(Squeeze, BINS + 1);
    for (int i = 0; i <= BINS; i++) {
        /* A little wider than the bin, for the rounding in finding it. */
        double from = s->bins_from + (i - 0.01) * width, to = s->bins_from + (i + 1.01) * width;
        s->bins[i] = (Squeeze){0, 1};
        if (i == BINS || !(width > 1e-12 * fabs(from)))
            continue;
        if (to < whole.from || from > whole.to) {
            s->bins[i].high = 0;
        } else if (from >= whole.from && to <= whole.to) {
            Bounds q =
                target_survey(t, NULL, &(Box){{{from, to}}}, &(double){from / 2 + to / 2}).bounds;
            Bounds under = with_margins(g->over(g, from, to));
            if (isfinite(under.low) && q.high < INFINITY)
                s->bins[i] = (Squeeze){exp(q.low - under.high - s->log_bound),
                                       exp(q.high - under.low - s->log_bound)};
        }
    }
}

static bool evaluate(const Sampler *s, Batch *batch, size_t i)
{
    double x = batch->x[0][i];
    double height = batch->target[i] = sampler_target(s, x);
    double top = batch->envelope[i] = sampler_envelope(s, x);
    const Cell *cell = height > top + 2 * margin(top) ? cells_find(&s->envelope.cells, x) : NULL;
    if (cell && !cell->left_out)
        fail("the bound is too small: at x = %.15g the target is %.15g times its envelope", x,
             exp(height - top));
    return batch->level[i] < exp(height - top);
}

static void fill_proposed(const Sampler *s, Random *random, Random *extra, Batch *batch)
{
    s->proposal->draw(s->proposal, random, *batch->x);
    random_fill_uniform(random, batch->level, BATCH);
    for (size_t i = 0; i < BATCH; i++) {
        double place = (batch->x[0][i] - s->bins_from) * s->bins_per_unit, level = batch->level[i];
        Squeeze bin = s->bins[place >= 0 && place < BINS ? (int)place : BINS];
        batch->accepted[i] = level < bin.low;
        bool undecided = (level >= bin.low) & (level <= bin.high);
        if (extra || undecided)
            batch->accepted[i] = evaluate(s, batch, i);
    }
}

void sampler_fill(const Sampler *s, Random *random, Random *extra, Batch *batch)
{
    (s->proposal ? fill_proposed : fill_automatic)(s, random, extra, batch);
}

Sampler sampler_new(Envelope envelope, const Proposal *proposal, double given_bound)
{
    Sampler s = {.envelope = envelope, .proposal = proposal};
    s.log_bound = bound_find(&s.envelope, proposal, given_bound);
    if (proposal)
        lay_bins(&s);
    else
        lay_strips(&s);
    return s;
}
