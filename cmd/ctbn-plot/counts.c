#include "counts.h"

#include <math.h>
#include <string.h>

#include "bars.h"
#include "base/alloc.h"
#include "base/number.h"
#include "curves.h"

enum { MIN_STATES = 11, MAX_WHOLE = 6 /* distributions along x */ };
#define TAIL 5e-4      /* the mass that is left out on each side */
#define LOG_TAIL 1e-12 /* the same on a logarithmic axis */

bool counts_suit(const Topic *t)
{
    for (int s = 0; s < t->states.count; s++)
        if (!number_parse(t->states.key[s], &(double){0}))
            return false;
    return t->states.count >= MIN_STATES && !t->chosen && !strcmp(t->category, "state");
}

/* A series for each distribution, in the order of the results' series and x, and with the states'
 * numbers as its x. Draws are averaged. `origin` gets a point of each as it was. */
static Points distributions(const Topic *t, Points *origin)
{
    Points all = {0}, merged = {0};
    for (const Point *p = t->points.item; p < t->points.item + t->points.count; p++) {
        Point own = *p;
        own.state = 0;
        own.strand = 0;
        own.x = isnan(p->x) ? 0 : p->x;
        own.number = strtod(t->states.key[p->state], NULL);
        PUSH(all.item, all.count, own);
    }
    points_sort(all);
    int draws = 1;
    for (const Point *p = all.item; p < all.item + all.count; p++) {
        if (p == all.item || p->series != p[-1].series || p->x != p[-1].x) {
            PUSH(origin->item, origin->count, *p);
        } else if (p->number == p[-1].number) {
            Point *last = &merged.item[merged.count - 1];
            last->value += (p->value - last->value) / ++draws;
            continue;
        }
        Point own = *p;
        own.series = (int)origin->count - 1;
        own.x = p->number;
        PUSH(merged.item, merged.count, own);
        draws = 1;
    }
    return merged;
}

/* The point at which the mass from the left, or from the right, passes a share of the whole. */
static Point *quantile(Points law, double share, bool from_right)
{
    double total = 0, sum = 0;
    for (size_t i = 0; i < law.count; i++)
        total += isfinite(law.item[i].value) ? law.item[i].value : 0;
    Point *p = law.item;
    for (size_t i = 0; i < law.count && sum <= share * total && total > 0; i++) {
        p = &law.item[from_right ? law.count - 1 - i : i];
        sum += isfinite(p->value) ? p->value : 0;
    }
    return p;
}

static void draw_quantiles(Figure *f, Panel *panel, const Results *r, Points laws, Points origin)
{
    Points inner = {0}, outer = {0};
    for (Points law; points_next_curve(&laws, &law);) {
        Point p = origin.item[law.item->series];
        p.value = quantile(law, 0.5, false)->x;
        p.lower = quantile(law, 0.25, false)->x;
        p.upper = quantile(law, 0.25, true)->x;
        PUSH(inner.item, inner.count, p);
        p.lower = quantile(law, 0.025, false)->x;
        p.upper = quantile(law, 0.025, true)->x;
        PUSH(outer.item, outer.count, p);
    }
    bool text = f->format == FORMAT_TEXT;
    const char *median = "median";
    Legend legend = r->legend;
    legend.band = text ? "95% of the mass" : "50% and 95%";
    legend.pooled = false;
    if (legend.count == 1 && !*legend.name[0])
        legend.name = &median;
    for (Points curve; !text && points_next_curve(&inner, &curve);)
        curves_band(f, panel, curve, &legend);
    curves_by_series(f, panel, outer, &legend, NULL);
    points_take(&panel->y, outer);
    panel->y.whole = true;
    panel->ylabel = "value";
}

/* A start that is certain would flatten the other distributions, so its peak is cut off. */
static void draw_whole(Figure *f, Panel *panel, Points laws, const Legend *legend)
{
    double tail = panel->y.log ? LOG_TAIL : TAIL;
    Points shown = {0};
    for (Points rest = laws, law; points_next_curve(&rest, &law);) {
        Point *first = quantile(law, tail, false), *last = quantile(law, tail, true);
        axis_take(&panel->x, first->x - 0.5);
        axis_take(&panel->x, last->x + 0.5);
        if (first < last)
            points_take(&panel->y, (Points){.count = (size_t)(last - first) + 1, .item = first});
    }
    for (const Point *p = laws.item; p < laws.item + laws.count; p++)
        if (p->x > panel->x.least - 1 && p->x < panel->x.most + 1)
            PUSH(shown.item, shown.count, *p);
    if (panel->y.most <= 0)
        points_take(&panel->y, shown);
    panel->y.least = 0;
    panel->x.least = fmax(panel->x.least, panel->x.log ? 0 : -INFINITY);
    panel->x.tight = panel->x.whole = true;
    if (legend->count == 1)
        bars_upright(f, panel, shown, legend, NULL);
    else
        curves_by_series(f, panel, shown, legend, "histeps");
}

bool counts_draw(Figure *f, Panel *panel, const Results *r, const Topic *t)
{
    Points origin = {0}, laws = distributions(t, &origin);
    if (r->x_name && origin.count > MAX_WHOLE && origin.count > 2 * (size_t)r->legend.count) {
        draw_quantiles(f, panel, r, laws, origin);
        return true;
    }
    Legend legend = {.band = r->legend.band};
    for (const Point *p = origin.item; p < origin.item + origin.count; p++)
        PUSH(legend.name, legend.count,
             joined(r->legend.name[p->series],
                    r->x_name ? formatted("%s = %g", r->over_time ? "t" : r->x_name, p->x) : ""));
    panel->xlabel = "value";
    draw_whole(f, panel, laws, &legend);
    return false;
}
