#include "unresolved.h"

#include "doubt.h"
#include "pole.h"

#define MAX_DOUBT 1e-4 /* in the mass at a pole, as a share of all */

static double tail_mass(const Target *t, double edge)
{
    double mass =
        power_law_mass(power_law_fit(t, 0, &edge, 0, 0, edge, edge / 4096), fabs(edge), true);
    if (mass == INFINITY)
        doubt_check_point(t, &edge);
    return mass;
}

/* On one side of a pole. Away from 0 the next cells are single steps of the doubles, which are
 * drawn by the trapezium rule; what that adds (by Euler and Maclaurin) is taken off here. */
static double side_mass(const Target *t, double pole, double width, double log_mass)
{
    PowerLaw law = pole_fit(t, 0, &pole, 0, pole, width);
    double mass = power_law_mass(law, fabs(width), false);
    if (mass == INFINITY)
        doubt_check_point(t, &(double){pole + POLE_REACH * width});
    if (isfinite(mass) && law.error * exp(mass - log_add(mass, log_mass)) > MAX_DOUBT)
        pole_refuse(t, 0, pole);
    bool is_step = pole != 0 && nextafter(pole, pole + 2 * width) == pole + width;
    return is_step && isfinite(mass) ? mass + log1p(-law.power * (1 - law.power) / 12) : mass;
}

/* Of a run of unbounded cells, judged from each side that lies in the support. */
static double pole_mass(const Target *t, Side run, double pole, double log_mass)
{
    Side whole = *t->support.side;
    double below = run.from - pole, above = run.to - pole, mass = -INFINITY;
    if (pole + POLE_REACH * above > whole.to || pole + POLE_REACH * below < whole.from)
        return INFINITY;
    if (above > 0)
        mass = side_mass(t, pole, above, log_mass);
    return below < 0 ? log_add(mass, side_mass(t, pole, below, log_mass)) : mass;
}

static double pole_in(const Target *t, Side run)
{
    Side whole = *t->support.side;
    if (run.from == whole.from || run.to == whole.to)
        return run.from == whole.from ? run.from : run.to;
    if (run.from <= 0 && run.to >= 0)
        return 0;
    /* A density may be cut off on one side of its pole. */
    bool starts = target_bounds(t, &(Box){{{run.from, run.from}}}).high == INFINITY;
    bool ends = target_bounds(t, &(Box){{{run.to, run.to}}}).high == INFINITY;
    return starts ? run.from : ends ? run.to : run.from / 2 + run.to / 2;
}

typedef struct {
    double total, worst, x;
    bool tail;
} Loss;

static void lose(Loss *loss, double mass, double x, bool tail)
{
    loss->total = log_add(loss->total, mass);
    if (mass > loss->worst)
        *loss = (Loss){.total = loss->total, .worst = mass, .x = x, .tail = tail};
}

static void check_loss(const Target *t, Loss loss, double log_mass)
{
    if (loss.total == -INFINITY)
        return;
    const char *name = *t->name;
    if (loss.total == INFINITY)
        fail("the density is not integrable %s %s = %.15g: narrow the --support",
             loss.tail ? "towards" : "at", name, loss.x);
    double share = exp(loss.total - log_add(loss.total, log_mass));
    if (share >= MAX_LEFT_OUT && loss.tail)
        fail("about %.2g%% of the mass lies beyond 1e300, towards %s = %g: narrow the "
             "--support, or sample log(%s)",
             100 * share, name, loss.x, name);
    if (share >= MAX_LEFT_OUT)
        fail("the proposal cannot cover the pole at %s = %.15g: use --proposal auto", name, loss.x);
    if (share > 0)
        report_note("left out: about %.2g of the mass, which doubles cannot resolve", share);
}

/* Its bounds are the mean height that gives it the mass. */
static void make_atom(Cell *cell, double pole, double mass)
{
    cell->height = mass - cell->log_volume;
    cell->bounds = (Bounds){.low = cell->height, .high = cell->height};
    cell->squeeze = cell->floor = cell->guess = 1;
    *cell->middle = pole;
    *cell->pinned = true;
    cell->left_out = false;
}

double unresolved_settle(Cells *cells, double log_mass, bool atoms)
{
    const Target *t = cells->target;
    Side whole = *t->support.side;
    Loss loss = {.total = -INFINITY, .worst = -INFINITY};
    Cell *first = cells->cell, *last = first + cells->count - 1;
    double lowest = first->box.side->from, highest = last->box.side->to, kept = -INFINITY;
    for (; isinf(whole.from) && first < last && first->left_out && first->box.side->to < -1;
         first++)
        lowest = first->box.side->to / 4;
    for (; isinf(whole.to) && last > first && last->left_out && last->box.side->from > 1; last--)
        highest = last->box.side->from / 4;
    if (isinf(whole.from))
        lose(&loss, tail_mass(t, lowest), whole.from, true);
    if (isinf(whole.to))
        lose(&loss, tail_mass(t, highest), whole.to, true);

    for (Cell *c = first; c <= last; c++) {
        if (!c->left_out)
            continue;
        Side run = *c->box.side;
        while (c < last && c[1].left_out)
            run.to = (++c)->box.side->to;
        double pole = pole_in(t, run), mass = pole_mass(t, run, pole, log_mass);
        if (atoms && isfinite(mass)) {
            make_atom(c, pole, mass);
            kept = log_add(kept, mass);
        } else {
            lose(&loss, mass, pole, false);
        }
    }
    check_loss(t, loss, log_add(log_mass, kept));
    return kept;
}

void unresolved_check_corners(const Cells *cells, double log_mass)
{
    double share = 0;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++) {
        share += c->unresolved && c->guess > 0 ? c->guess * exp(cell_log_area(c) - log_mass) : 0;
        if (share > MAX_LEFT_OUT)
            fail("the density is not integrable near %s, or has too much mass there for doubles to "
                 "resolve: narrow the --support",
                 target_place(cells->target, c->middle, 6));
    }
}

_Noreturn static void refuse_far(const Target *t, const Cell *cell)
{
    fail("the density is not integrable towards %s, or has mass beyond 1e20, where an open side of "
         "a box ends: give the --support finite ends",
         target_place(t, cell->middle, 3));
}

void unresolved_check_far(const Cells *cells, double log_mass)
{
    double share = 0;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++) {
        share += c->far && c->guess > 0 ? c->guess * exp(cell_log_area(c) - log_mass) : 0;
        if (share > MAX_LEFT_OUT)
            refuse_far(cells->target, c);
    }
}

void unresolved_check_level(const Cells *cells)
{
    enum { LOOKS = 32 };
    const Target *t = cells->target;
    double top = t->mode ? t->mode->height : -INFINITY;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count; c++)
        top = fmax(top, c->bounds.low);
    int looks = 0;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count && looks < LOOKS; c++) {
        bool remote = false;
        for (int i = 0; i < t->dims; i++)
            remote |=
                fabs(c->middle[i]) > 1e17 && isinf(t->region.side[i].to - t->region.side[i].from);
        if (!c->far || !remote || !(c->bounds.high > top - 1) || top == -INFINITY)
            continue;
        looks++;
        if (target_at(t, c->middle) > top - 1)
            refuse_far(t, c);
    }
}
