#include "bars.h"

#include <math.h>

#include "base/alloc.h"

enum { MAX_NAMES = 40, ROW = 4 };

static void name_bars(const Figure *f, Panel *panel, int states, char *const *names)
{
    bool text = f->format == FORMAT_TEXT;
    int longest = 1, room = figure_is_narrow(f) ? 36 : 60;
    for (int s = 0; s < states; s++)
        longest = MAX(longest, text_width(names[s]));
    int fit = text ? MAX(1, room / (longest + 1)) : MAX_NAMES * room / 60;
    int stride = 1 + (states - 1) / fit;
    for (int s = 0; s < states; s += stride)
        panel_name(panel, 'x', s, names[s]);
    panel->slanted = !text && (longest + 1) * states / stride > room;
    panel->x.low = -0.6;
    panel->x.high = states - 0.4;
}

void bars_upright(Figure *f, Panel *panel, Points points, const Legend *legend, char *const *names)
{
    DataSeries *rows = NEW(DataSeries, (size_t)legend->count);
    int *slot = NEW(int, (size_t)legend->count), slots = 0; /* from 1, for the series with bars */
    const Point *end = points.item + points.count;
    for (const Point *p = points.item; p < end; p++)
        slot[p->series] = slot[p->series] ? slot[p->series] : ++slots;
    bool text = f->format == FORMAT_TEXT, banded = false;
    for (const Point *p = points.item; p < end; p++) {
        double place =
            (names ? p->state : p->x) + 0.8 * (slot[p->series] - (slots + 1) / 2.0) / slots;
        points_add_row(&rows[p->series], place, p);
        banded |= !isnan(p->lower) && !text;
        if (isinf(p->value))
            panel_set(panel, "set label 'inf' at first %g, graph 0.9 center", place);
    }
    for (int i = 0; i < legend->count; i++) {
        if (!slot[i])
            continue;
        int data = figure_data(f, rows[i], ROW);
        panel_plot(panel, "$D%d using 1:2 with boxes fillstyle %s fillcolor %s %s", data,
                   i ? formatted("pattern %d", 4 + (i - 1) % 4) : "solid 0.7 noborder",
                   style_colour(i), panel_key(panel, legend->name[i]));
        if (banded)
            panel_plot(panel,
                       "$D%d using 1:(yclip($3)):(0):(yclip($4) - yclip($3)) with vectors nohead "
                       "linewidth 1.5 linecolor " GREY " notitle",
                       data);
    }
    if (banded)
        panel_plot(panel, "keyentry with lines linewidth 1.5 linecolor " GREY " %s",
                   panel_key(panel, legend->band));
    if (names)
        name_bars(f, panel, end[-1].state + 1, names);
    panel_set(panel, "set boxwidth %g absolute", (names ? 0.76 : 0.9) / slots);
}

/* With enough digits to tell the bounds apart. */
static void add_digits(const Figure *f, Panel *panel, const Point *p, double height)
{
    double extra = log10(fabs(p->value) / (p->upper - p->lower));
    int digits = 3 + (extra > 1 ? (int)fmin(extra, 9) : 0);
    if (p->value > 0.99 && p->value < 1 - 1e-9)
        digits = MAX(digits, 2 - (int)log10(1 - p->value));
    char *text =
        isnan(p->lower) || figure_is_narrow(f)
            ? formatted("%.*g", digits, p->value)
            : formatted("%.*g (%.*g, %.*g)", digits, p->value, digits, p->lower, digits, p->upper);
    panel_set(panel, "set label '%s' at graph 1, first %g left offset %d, 0", text, height,
              f->format == FORMAT_TEXT ? 2 : 1);
    panel->aside = MAX(panel->aside, text_width(text) + (f->format == FORMAT_TEXT ? 3 : 2));
}

/* Returns the height of the next line. Draws are spread over the width of theirs. */
static double add_lines(const Figure *f, Panel *panel, Points state, DataSeries *rows, bool digits,
                        double height)
{
    for (Points curve; points_next_curve(&state, &curve);) {
        for (size_t k = 0; k < curve.count; k++)
            points_add_row(&rows[curve.item->series],
                           height + 0.6 * (fmod(0.5 + 0.618034 * (double)k, 1) - 0.5),
                           &curve.item[k]);
        if (digits && !isnan(curve.item->value))
            add_digits(f, panel, curve.item, height);
        height--;
    }
    return height;
}

void bars_list(Figure *f, Panel *panel, Points points, const Legend *legend, char *const *names)
{
    DataSeries *rows = NEW(DataSeries, (size_t)legend->count);
    bool text = f->format == FORMAT_TEXT;
    bool crowded = f->size[1] > 0 && (text ? 1 : 13) * (double)points.count > f->size[1];
    double height = 0, gap = legend->count > 1 && !text ? 0.5 : 0;
    int listed = 0;
    for (Points rest = points, state; points_next_state(&rest, &state);) {
        if (listed++ >= BARS_MAX_LISTED)
            continue;
        double next = add_lines(f, panel, state, rows, !legend->pooled && !crowded, height);
        panel_name(panel, 'y', text ? height : (height + next + 1) / 2, names[state.item->state]);
        height = next - gap;
    }
    if (listed > BARS_MAX_LISTED)
        report_warning("drawing the first %d of %d values", BARS_MAX_LISTED, listed);
    for (int i = 0; i < legend->count; i++) {
        if (!rows[i].count)
            continue;
        int data = figure_data(f, rows[i], ROW);
        panel_plot(panel,
                   "$D%d using (xclip($3)):1:(xclip($4) - xclip($3)):(0) with vectors nohead "
                   "linewidth 1.5 %s notitle",
                   data, text ? "linetype -1" : formatted("linecolor %s", style_colour(i)));
        panel_plot(panel, "$D%d using 2:1 with points pointtype %s pointsize %g linecolor %s %s",
                   data, text && !*legend->name[i] ? "'o'" : formatted("%d", style_point(i)),
                   legend->pooled ? 0.2 : 1, style_colour(i), panel_key(panel, legend->name[i]));
    }
    if (legend->band)
        panel_plot(panel, "keyentry with lines linetype -1 linewidth 1.5 linecolor " GREY " %s",
                   panel_key(panel, legend->band));
    panel->lines = -height - gap;
    panel->y.high = text ? 1 : 0.6;
    panel->y.low = 1 - panel->lines - panel->y.high;
    panel->x.log |= f->log_y;
    if (!text)
        panel_set(panel, "set grid ytics linetype 1 linecolor rgb '#e4e4e4'; set yzeroaxis");
}
