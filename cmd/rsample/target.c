#include "target.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

Box target_image(const Target *t, const Box *box)
{
    Box image = *box;
    for (int i = 0; i < t->dims && t->shear; i++)
        for (int j = 0; j < t->dims; j++) {
            double by = t->shear->by[i][j];
            image.side[i].from += by * (by > 0 ? box->side[j].from : box->side[j].to);
            image.side[i].to += by * (by > 0 ? box->side[j].to : box->side[j].from);
        }
    return image;
}

/* Of the logarithm of a factor that is 1 in the user's support, and 0 outside it. */
static Bounds inside(const Target *t, const Box *box)
{
    Bounds bounds = {0};
    if (!t->shear)
        return bounds;
    Box image = target_image(t, box);
    bounds.low = box_holds(&t->region, &image, t->dims) ? 0 : -INFINITY;
    for (int i = 0; i < t->dims; i++)
        if (image.side[i].to < t->region.side[i].from || image.side[i].from > t->region.side[i].to)
            bounds.high = -INFINITY;
    return bounds;
}

const char *target_place(const Target *t, const double *x, int digits)
{
    Box point = box_at(x, t->dims), image = target_image(t, &point);
    Text out = {0};
    for (int i = 0; i < t->dims; i++) {
        char number[40];
        snprintf(number, sizeof number, " = %.*g", digits, image.side[i].from);
        text_add(&out, i ? ", " : "");
        text_add(&out, t->name[i]);
        text_add(&out, number);
    }
    return out.data;
}

static Value times_factor(Value so_far, const Factor *factor, const double *x)
{
    /* Where the prior is 0, the likelihood need not be defined. */
    if (!factor || !(so_far.height > -INFINITY))
        return so_far;
    Value value = factor_at(factor, x);
    value.height += so_far.height;
    return value;
}

static Value prior_at(const Target *t, const double *x)
{
    Box point = box_at(x, t->dims);
    double height = t->points ? t->points->at(t->points, *x) : inside(t, &point).high;
    return times_factor((Value){.height = height}, t->prior, x);
}

static Value value_at(const Target *t, const double *x)
{
    return times_factor(prior_at(t, x), t->likelihood, x);
}

double target_at(const Target *t, const double *x)
{
    Value value = value_at(t, x);
    /* A single gap, as sin(x)/x has at 0, holds no mass. Each side in turn is tried, both ways. */
    for (int way = 0; isnan(value.height) && !value.negative && way < 2 * t->dims + 2; way++) {
        double near[MAX_DIMS] = {0};
        for (int i = 0; i < t->dims; i++)
            near[i] =
                way < 2 || i == way / 2 - 1 ? nextafter(x[i], way % 2 ? -DBL_MAX : DBL_MAX) : x[i];
        value = value_at(t, near);
    }
    if (!isnan(value.height))
        return value.height;
    if (value.negative)
        fail("the density is negative at %s: give a --support on which it is not, or use "
             "max(0, ...)",
             target_place(t, x, 6));
    if (value.row.file)
        fail_at(value.row,
                "the likelihood of this row is undefined at %s: give a --support on which it is "
                "defined",
                target_place(t, x, 6));
    fail("the density is undefined at %s: give a --support on which it is defined, or write it as "
         "CONDITION ? ... : 0",
         target_place(t, x, 6));
}

Bounds target_near(const Target *t, const Expansion *likelihood, const double *x)
{
    double prior = prior_at(t, x).height;
    if (isnan(prior))
        return (Bounds){.low = -INFINITY, .high = INFINITY, .suspect = true};
    return with_margins(
        bounds_add((Bounds){.low = prior, .high = prior}, expansion_at(likelihood, x)));
}

/* Of all that is not a formula. */
static Bounds base_bounds(const Target *t, const Box *box)
{
    return t->points ? t->points->over(t->points, box->side->from, box->side->to) : inside(t, box);
}

static Bounds times_bounds(Bounds so_far, const Factor *factor, const Box *box, int level)
{
    return factor && so_far.high > -INFINITY
               ? bounds_add(so_far, factor_bounds(factor, box, level, false))
               : so_far;
}

Bounds target_bounds(const Target *t, const Box *box)
{
    return target_bounds_at(t, box, 0);
}

Bounds target_bounds_at(const Target *t, const Box *box, int level)
{
    return times_bounds(times_bounds(base_bounds(t, box), t->prior, box, 0), t->likelihood, box,
                        level);
}

const Expansion *target_model(const Target *t, const Box *box)
{
    const Expansion *best = NULL;
    double least = INFINITY;
    for (int i = 0; i < t->mode->models; i++) {
        const Expansion *e = t->mode->model[i];
        double gap = box_holds(&e->box, box, t->dims) ? expansion_gap(e, box).to : INFINITY;
        best = gap < least ? e : best;
        least = fmin(least, gap);
    }
    return best;
}

static Enclosure enclose(const Target *t, const Expansion *likelihood, const Box *box,
                         const double *centre)
{
    /* In a box, the second order tells which side to cut. */
    Pass pass = {.box = *box, .order = t->dims == 1 ? 1 : 2};
    memcpy(pass.centre, centre, (size_t)t->dims * sizeof *centre);
    Bounds base = base_bounds(t, box);
    Bounds prior = times_bounds(base, t->prior, box, 0);
    Enclosure sum = {.offset = prior};
    if (t->prior && isfinite(prior.high - prior.low) && prior.low < prior.high) {
        Expansion own = factor_expand(t->prior, &pass);
        sum.offset = base;
        expansion_over(&own, box, centre, &sum);
    }
    sum.bounds = prior;
    sum.height = prior_at(t, centre).height;
    if (!t->likelihood || sum.bounds.high == -INFINITY)
        return sum;
    likelihood = likelihood ? likelihood : target_model(t, box);
    if (likelihood) {
        expansion_over(likelihood, box, centre, &sum);
    } else {
        pass.order = 1;
        Expansion own = factor_expand(t->likelihood, &pass);
        expansion_over(&own, box, centre, &sum);
    }
    return sum;
}

Survey target_survey(const Target *t, const Expansion *likelihood, const Box *box,
                     const double *centre)
{
    Enclosure e = enclose(t, likelihood, box, centre);
    Survey s = {.bounds = with_margins(e.bounds),
                .planes = {.low = -INFINITY, .high = INFINITY},
                .height = e.height};
    double rise = 0, fall = 0;
    for (int i = 0; i < t->dims; i++) {
        double before = e.slope[i] * (box->side[i].from - centre[i]),
               after = e.slope[i] * (box->side[i].to - centre[i]);
        rise += MAX(before, after);
        fall += MIN(before, after);
        s.smear[i] = e.smear[i];
    }
    if (!isfinite(rise - fall) || !isfinite(e.offset.high))
        return s;
    e.offset = with_margins(e.offset);
    s.planes = (Planes){.low = e.offset.low, .high = e.offset.high};
    memcpy(s.planes.slope, e.slope, sizeof e.slope);
    s.bounds =
        bounds_meet(s.bounds, (Bounds){.low = e.offset.low + fall, .high = e.offset.high + rise});
    return s;
}

/* A Taylor model holds the exact value too, so a pass with intervals is the last resort. */
static Bounds likelihood_doubt(const Target *t, const double *x, double enough)
{
    const double unnoticed = 1e-3;
    Pass pass = {.box = box_at(x, t->dims), .order = 1, .outward = true};
    memcpy(pass.centre, x, (size_t)t->dims * sizeof *x);
    const Expansion *core = target_model(t, &pass.box);
    if (core && core->smooth && core->offset.high - core->offset.low < unnoticed) {
        double height = expansion_at(core, x).high;
        return (Bounds){.low = height, .high = height};
    }
    for (pass.level = factor_coarsest(t->likelihood); pass.level >= 0; pass.level--) {
        Expansion e = factor_expand(t->likelihood, &pass);
        Bounds b = expansion_at(&e, x);
        if (b.high < enough || b.high - b.low < unnoticed)
            return b;
    }
    return factor_bounds(t->likelihood, &pass.box, 0, true);
}

Bounds target_doubt(const Target *t, const double *x, double enough)
{
    Box point = box_at(x, t->dims);
    double height = t->points ? t->points->at(t->points, *x) : inside(t, &point).high;
    Bounds sum = {.low = height, .high = height};
    if (t->prior && sum.high > -INFINITY)
        sum = bounds_add(sum, factor_bounds(t->prior, &point, 0, true));
    if (t->likelihood && sum.high > -INFINITY)
        sum = bounds_add(sum, likelihood_doubt(t, x, enough - sum.high));
    return sum;
}

double target_cost(const Target *t)
{
    return (t->points ? 100 : 0) + (t->prior ? factor_cost(t->prior, 0, 0) : 0) +
           (t->likelihood ? 100 : 0);
}
