#include "laws.h"

#include <math.h>
#include <string.h>

#include "bars.h"
#include "base/alloc.h"
#include "base/number.h"
#include "counts.h"
#include "curves.h"
#include "paths.h"

enum { MAX_NAMED = 10, MAX_OVERLAID = 3 /* series, among several states */ };

static bool has_chances(const Topic *t)
{
    return !strcmp(t->quantity, "probability");
}

static char *state_title(const Topic *t, int state)
{
    const char *name = t->states.key[state];
    return formatted("%s%s%s", t->title, *t->title && *name ? " = " : "", name);
}

static Panel *add_panel(Figure *f, const Results *r, const char *title, const char *xlabel,
                        const char *ylabel)
{
    if (!isnan(r->time))
        title = formatted("%s%sat time %.15g", title, *title ? " " : "", r->time);
    return figure_panel(f, title, xlabel, ylabel);
}

/* The same in every panel. It is logarithmic if the values were spaced so. */
static Axis common_x(const Figure *f, const Results *r)
{
    Axis x = axis_empty(f->log_x);
    double sum = 0, count = 0;
    size_t longest = 0;
    for (const Topic *t = r->topic; t < r->topic + r->keys.count; t++)
        for (Points rest = t->points, curve; points_next_curve(&rest, &curve);) {
            longest = MAX(longest, curve.count);
            for (const Point *p = curve.item; p < curve.item + curve.count; p++) {
                axis_take(&x, p->x);
                sum += log(p->x);
                count++;
            }
        }
    x.tight = true;
    x.log |= x.least > 0 && (r->over_time ? x.most > 1e4 * x.least && longest < 200
                                          : x.most > 50 * x.least && exp(sum / count) < x.most / 6);
    return x;
}

/* An instant is a marker, and an interval a thick line. `height` is in gnuplot's terms. */
static void draw_seen(Figure *f, Panel *panel, DataSeries seen, const char *colour, int marker,
                      const char *height, const char *name)
{
    int data = figure_data(f, seen, 2);
    panel_plot(
        panel,
        "$D%d using 1:(%s):($2 - $1):(0) with vectors nohead linewidth 5 linecolor %s notitle",
        data, height, colour);
    panel_plot(panel, "$D%d using 1:(%s) with points pointtype %d pointsize 1.2 linecolor %s %s",
               data, height, style_point(marker), colour, panel_key(panel, name));
}

static void mark_observations(Figure *f, Panel *panel, const Topic *t)
{
    bool chosen_range = !isnan(f->range[0]) || !isnan(f->range[1]);
    for (int k = 0; k < t->seen_states.count; k++) {
        const char *name = t->seen_states.key[k];
        int s = t->states.count > 1 ? intern_find(&t->states, name) : -1;
        draw_seen(f, panel, t->seen[k], s < 0 ? GREY : style_colour(s), k,
                  panel->y.log || chosen_range ? "yhigh" : "0.96 * yhigh",
                  t->seen_states.count <= MAX_NAMED ? formatted("seen %s", name) : "");
    }
    if (t->seen_states.count && !panel->y.log) {
        axis_take(&panel->y, 0);
        panel->y.high = 1.1;
    }
}

static void draw_lines(Figure *f, const Results *r, const Topic *t, Points points, Axis x)
{
    int state = points.item->state;
    bool one_state = state == points.item[points.count - 1].state;
    Legend legend = r->legend;
    bool titled = one_state && *legend.name[0];
    Panel *panel =
        add_panel(f, r, titled ? state_title(t, state) : t->title, r->x_name, t->quantity);
    panel->height = f->stacked ? 340 : 0;
    panel->x = x;
    if (one_state && !titled)
        legend.name = (const char **)&t->states.key[state];
    if (one_state)
        curves_by_series(f, panel, points, &legend, NULL);
    else
        curves_by_state(f, panel, points, &legend, t->states.key);
    if (!r->over_time && x.log) { /* such as a power of the parameter */
        points_take(&panel->y, points);
        panel->y.log |= panel->y.least > 0 && panel->y.most > 100 * panel->y.least;
    }
    points_scale(&panel->y, points, has_chances(t));
    if (r->over_time)
        mark_observations(f, panel, t);
}

static void draw_count(Figure *f, const Results *r, const Topic *t, Axis x)
{
    Panel *panel = add_panel(f, r, t->title, r->x_name, t->quantity);
    if (!counts_draw(f, panel, r, t))
        return;
    panel->x = x;
    double value;
    for (int k = 0, drawn = 0; r->over_time && k < t->seen_states.count; k++)
        if (number_parse(t->seen_states.key[k], &value))
            draw_seen(f, panel, t->seen[k], GREY, 0, formatted("%.15g", value),
                      drawn++ ? "" : "seen");
}

/* Of a variable or sensor that has no results. */
static void draw_observations(Figure *f, const Topic *t, Axis x)
{
    Panel *panel = figure_panel(f, t->title, "time", "observed");
    panel->height = 160;
    panel->x = x;
    int *rank = paths_name_states(panel, &t->seen_states);
    for (int s = 0; s < t->seen_states.count; s++) {
        int style = t->seen_states.count <= MAX_NAMED ? s : 0;
        draw_seen(f, panel, t->seen[s], style_colour(style), style, formatted("%d", rank[s]), "");
    }
}

/* One state is a list of its series. */
static void draw_values(Figure *f, const Results *r, const Topic *t, Points points)
{
    int state = points.item->state;
    bool one_state = state == points.item[points.count - 1].state;
    bool listed = t->listed || r->legend.pooled || (one_state && !strcmp(t->category, "state"));
    bool by_series = one_state && r->legend.count > 1;
    if (!listed && !by_series) {
        Panel *panel = add_panel(f, r, t->title, t->category, t->quantity);
        points_scale(&panel->y, points, has_chances(t));
        bars_upright(f, panel, points, &r->legend, t->states.key);
        return;
    }
    Panel *panel = add_panel(f, r, by_series ? state_title(t, state) : t->title, t->quantity, "");
    points_scale(&panel->x, points, has_chances(t));
    if (points.count > 1 && panel->x.most < 10 * panel->x.least_positive)
        panel->x.log = f->log_x; /* like values are easier to compare from 0 */
    const char *unnamed = "";
    Legend legend = r->legend;
    for (Point *p = points.item; by_series && p < points.item + points.count; p++) {
        p->state = p->series;
        p->series = 0;
    }
    if (by_series) {
        legend.count = 1;
        legend.name = &unnamed;
    }
    bars_list(f, panel, points, &legend, by_series ? (char *const *)r->legend.name : t->states.key);
}

/* Without curves, the variables that have one probability each make one list, in place of the
 * first of them. */
static void gather_singles(Results *r)
{
    Topic all = {.title = "", .quantity = "probability", .category = "state", .listed = true};
    Topic **single = NULL;
    int count = 0;
    for (Topic *t = r->topic; t < r->topic + r->keys.count; t++)
        if (t->states.count == 1 && has_chances(t))
            PUSH(single, count, t);
    if (count < 2)
        return;
    for (int i = 0; i < count; i++) {
        int state = intern_add(&all.states, state_title(single[i], 0));
        for (size_t k = 0; k < single[i]->points.count; k++) {
            single[i]->points.item[k].state = state;
            PUSH(all.points.item, all.points.count, single[i]->points.item[k]);
        }
        single[i]->points.count = 0;
    }
    *single[0] = all;
}

/* Many series of several states cannot be told apart in one panel, so each state gets one. Returns
 * the number of panels, also of those that did not fit. */
static int draw_topic(Figure *f, const Results *r, const Topic *t, Axis x)
{
    int overlaid = f->format == FORMAT_TEXT && !r->x_name ? 1 : MAX_OVERLAID, panels = 0;
    bool count = counts_suit(t);
    bool split = r->legend.count > overlaid && t->states.count <= MAX_NAMED && !t->listed &&
                 !t->seen_states.count;
    for (Points rest = t->points, part = rest; rest.count; panels++) {
        if (!split || !points_next_state(&rest, &part))
            rest.count = 0;
        if (f->count == FIGURE_MAX_PANELS)
            continue;
        if (count)
            draw_count(f, r, t, x);
        else if (r->x_name)
            draw_lines(f, r, t, part, x);
        else
            draw_values(f, r, t, part);
    }
    return panels;
}

static bool has_infinity(const Topic *t, bool along_x)
{
    for (const Point *p = t->points.item; p < t->points.item + t->points.count; p++)
        if (isinf(p->value) || (along_x && isinf(p->x)))
            return true;
    return false;
}

void laws_draw(Figure *f, Results *r)
{
    if (!r->x_name && r->legend.count <= MAX_OVERLAID)
        gather_singles(r);
    Axis x = common_x(f, r);
    int shown = 0, only_seen = 0, panels = 0;
    bool infinite = false;
    const Topic *end = r->topic + r->keys.count;
    for (const Topic *t = r->topic; t < end; t++) {
        shown += t->points.count > 0;
        only_seen += !t->points.count && t->seen_states.count;
    }
    /* The observations of other variables are drawn only if all fit. */
    f->stacked = r->over_time && only_seen && shown + only_seen <= FIGURE_MAX_PANELS / 2;
    for (const Topic *t = r->topic; t < end; t++) {
        infinite |= r->x_name && has_infinity(t, !counts_suit(t));
        panels += draw_topic(f, r, t, x);
    }
    for (const Topic *t = r->topic; f->stacked && t < end && f->count < FIGURE_MAX_PANELS; t++)
        if (!t->points.count && t->seen_states.count)
            draw_observations(f, t, x);
    if (panels > FIGURE_MAX_PANELS)
        report_warning("drawing the first %d of %d panels; choose others with --state, or with "
                       "--var in the question",
                       FIGURE_MAX_PANELS, panels);
    if (infinite)
        report_warning("values at inf are not drawn");
    if (r->observed && !r->over_time)
        report_warning("observations are drawn only with results at several times");
}
