#include "sampler.h"

#include "base/alloc.h"
#include "base/report.h"

enum { BINS = 2048 };
enum { BELOW_SQUEEZE, ABOVE_SQUEEZE }; /* the two strips of a cell */

double sampler_target(const Sampler *s, double x)
{
    const Cells *cells = &s->envelope.cells;
    return x >= cells->from && x <= cells->to && isfinite(x) ? cells->target->at(cells->target, x)
                                                             : -INFINITY;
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
    s->strips = NEW(Strip, cells->count);
    for (size_t i = 0; i < cells->count; i++) {
        const Cell *cell = &cells->cell[i];
        s->strips[i] = (Strip){cell->from, cell->to - cell->from};
        if (cell->left_out || cell->bounds.high == -INFINITY)
            continue;
        double area = exp(cell->log_width + cell->bounds.high - s->envelope.log_area);
        double below = area * squeeze_level(s, cell);
        areas[2 * i + BELOW_SQUEEZE] = below;
        areas[2 * i + ABOVE_SQUEEZE] = area - below;
    }
    s->alias = alias_build(areas, 2 * cells->count);
    free(areas);
}

/* The table method of Ahrens (1995). A cell is two strips, one under its squeeze and one above. */
static void fill_automatic(const Sampler *s, Random *random, Random *extra, Batch *batch)
{
    const Cells *cells = &s->envelope.cells;
    const Alias *alias = s->alias;
    const Strip *strips = s->strips;
    size_t count = 2 * cells->count;
    random_fill_uniform(random, batch->x, BATCH);
    random_fill_uniform(random, batch->level, BATCH);
    for (size_t i = 0; i < BATCH; i++) {
        /* Pick a strip by its area, and a point across it. */
        size_t strip = alias_pick(alias, count, batch->level[i]), number = strip / 2;
        bool below_squeeze = strip % 2 == BELOW_SQUEEZE;
        batch->x[i] = strips[number].from + strips[number].width * batch->x[i];
        batch->accepted[i] = true;
        if (below_squeeze && !extra)
            continue;

        /* Otherwise pick a level too, and compare it with the target. */
        const Cell *cell = &cells->cell[number];
        double squeeze = squeeze_level(s, cell), x = batch->x[i] = fmin(batch->x[i], cell->to);
        double height = sampler_target(s, x);
        bounds_check(cell->bounds, x, height);
        batch->level[i] = below_squeeze ? squeeze * random_uniform(extra)
                                        : squeeze + (1 - squeeze) * random_uniform(random);
        batch->accepted[i] = below_squeeze || batch->level[i] < exp(height - step_height(s, cell));
    }
}

/* The bins span twice the range of the middle 94% of a trial batch. */
static void lay_bins(Sampler *s)
{
    const Cells *cells = &s->envelope.cells;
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
        if (to < cells->from || from > cells->to) {
            s->bins[i].high = 0;
        } else if (from >= cells->from && to <= cells->to) {
            Bounds q = bounds_over(cells->target, from, to), under = bounds_over(g, from, to);
            if (isfinite(under.low) && q.high < INFINITY)
                s->bins[i] = (Squeeze){exp(q.low - under.high - s->log_bound),
                                       exp(q.high - under.low - s->log_bound)};
        }
    }
}

static bool evaluate(const Sampler *s, double x, double level)
{
    double height = sampler_target(s, x), top = sampler_envelope(s, x);
    if (height > top + 2 * margin(top) && !cells_find(&s->envelope.cells, x)->left_out)
        fail("the bound is too small: at x = %.15g the target is %.15g times its envelope", x,
             exp(height - top));
    return level < exp(height - top);
}

static void fill_proposed(const Sampler *s, Random *random, Random *extra, Batch *batch)
{
    s->proposal->draw(s->proposal, random, batch->x);
    random_fill_uniform(random, batch->level, BATCH);
    for (size_t i = 0; i < BATCH; i++) {
        double place = (batch->x[i] - s->bins_from) * s->bins_per_unit, level = batch->level[i];
        Squeeze bin = s->bins[place >= 0 && place < BINS ? (int)place : BINS];
        batch->accepted[i] = level < bin.low;
        bool undecided = (level >= bin.low) & (level <= bin.high);
        if (extra || undecided)
            batch->accepted[i] = evaluate(s, batch->x[i], level);
    }
}

void sampler_fill(const Sampler *s, Random *random, Random *extra, Batch *batch)
{
    (s->proposal ? fill_proposed : fill_automatic)(s, random, extra, batch);
}

Sampler sampler_new(Envelope envelope, const Proposal *proposal, double given_bound)
{
    Sampler s = {envelope, proposal};
    s.log_bound = bound_find(&s.envelope, proposal, given_bound);
    if (proposal)
        lay_bins(&s);
    else
        lay_strips(&s);
    return s;
}
