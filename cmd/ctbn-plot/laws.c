#include "laws.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "paths.h"

enum { MAX_NAMED = 10, MAX_BARS_NAMED = 24, MARKERS = 12 /* along a line */ };
#define GREY "rgb '#444444'"

/* Tables are told apart as exact and sampled if that is enough, and otherwise by their files. */
static char *origin_name(const Results *r, int t)
{
    const Origin *o = &r->origin[t];
    bool by_kind = !*o->name || (r->tables == 2 && r->origin[0].sampled != r->origin[1].sampled);
    const char *name = by_kind ? (o->sampled ? "sampled" : "exact") : o->name;
    bool own_time = !r->over_time && !isnan(o->time) && o->time != r->origin->time;
    return quoted(own_time ? formatted("%s, t = %g", name, o->time) : name);
}

static const char *open_range(const Results *r)
{
    return r->negative ? "*:0<*" : "0:*";
}

static DataSeries in_order(DataSeries rows)
{
    if (rows.count)
        qsort(rows.item, rows.count / 4, 4 * sizeof(double), compare_doubles);
    return rows;
}

/* Of very many rows, keeps the lowest and the highest in each of many short runs. The line looks
 * the same, and gnuplot is slow to read. */
static DataSeries thinned(DataSeries rows)
{
    enum { RUNS = 2500, ROW = 4 };
    size_t count = rows.count / ROW, kept = 1;
    if (count <= 4 * RUNS)
        return rows;
    double(*row)[ROW] = (double(*)[ROW])rows.item, span = row[count - 1][0] - row[0][0];
    for (size_t first = 1, end; first < count; first = end) {
        size_t low = first, high = first;
        for (end = first + 1; end < count - 1 && row[end][0] - row[first][0] < span / RUNS; end++) {
            low = row[end][1] < row[low][1] ? end : low;
            high = row[end][1] > row[high][1] ? end : high;
        }
        memmove(row[kept++], row[MIN(low, high)], sizeof *row);
        if (low != high)
            memmove(row[kept++], row[MAX(low, high)], sizeof *row);
    }
    rows.count = kept * ROW;
    return rows;
}

/* A state has its colour and dashes, and each table after the first its markers. With one state,
 * the tables take the colours and dashes. */
static void draw_line(Figure *f, Panel *panel, const Results *r, const Topic *var, int s, int t)
{
    DataSeries rows = thinned(in_order(var->rows[s][t]));
    if (!rows.count)
        return;
    int data = figure_data(f, rows, 4), style = var->states.count == 1 ? t : s;
    if (f->format == FORMAT_TEXT) {
        bool named = t == 0 && var->states.count <= MAX_NAMED;
        panel_plot(panel, "$D%d using 1:2 with lines linetype %d title %s", data, style + 1,
                   quoted(named ? var->states.key[s] : ""));
        return;
    }
    if (r->origin[t].band)
        panel_plot(panel,
                   "$D%d using 1:3:4 with filledcurves fillstyle "
                   "transparent solid 0.25 noborder fillcolor %s notitle",
                   data, style_colour(style));
    bool marked = t > 0 && var->states.count > 1;
    panel_plot(
        panel,
        "$D%d using 1:2 with linespoints %s pointtype %d pointsize 0.7 pointinterval %zu notitle",
        data, style_line(style, marked ? 1 : 2), marked ? style_point(t) : -1,
        1 + rows.count / 4 / MARKERS);
}

static void draw_key(Panel *panel, const Results *r, const Topic *var)
{
    const char *band = NULL;
    bool single = var->states.count == 1;
    for (int s = 0; !single && var->states.count <= MAX_NAMED && s < var->states.count; s++)
        panel_plot(panel, "keyentry with lines %s title %s", style_line(s, 2),
                   quoted(var->states.key[s]));
    for (int t = 0; t < r->tables; t++) {
        band = band ? band : r->origin[t].band;
        if (r->tables > 1 && single)
            panel_plot(panel, "keyentry with lines %s title %s", style_line(t, 2),
                       origin_name(r, t));
        else if (r->tables > 1)
            panel_plot(panel,
                       "keyentry with linespoints linewidth %d linecolor " GREY
                       " pointtype %d pointsize 0.7 title %s",
                       t ? 1 : 2, t ? style_point(t) : -1, origin_name(r, t));
    }
    if (band)
        panel_plot(panel,
                   "keyentry with boxes fillstyle solid 0.25 noborder fillcolor " GREY " title %s",
                   quoted(band));
}

/* An instant is a marker, and an interval a thick line. */
static void draw_seen(Figure *f, Panel *panel, DataSeries seen, int style, double height,
                      const char *name)
{
    if (!seen.count)
        return;
    int data = figure_data(f, seen, 2);
    panel_plot(
        panel,
        "$D%d using 1:(%g):($2 - $1):(0) with vectors nohead linewidth 5 linecolor %s notitle",
        data, height, style_colour(style));
    panel_plot(panel,
               "$D%d using 1:(%g) with points pointtype %d pointsize 1.2 linecolor %s title %s",
               data, height, style_point(style), style_colour(style), quoted(name));
}

static void set_time_axis(Panel *panel, const Results *r)
{
    panel_set(panel, "set xrange [%.17g:%.17g]", r->first,
              r->last > r->first ? r->last : r->first + 1);
    if (r->first > 0 && r->last > 1e4 * r->first && r->times < 200)
        panel_set(panel, "set logscale x; set format x '%%g'");
    if (r->titles.count > r->shown) /* so that the observations stand under the curves */
        panel_set(panel, "set lmargin 14; set rmargin 22");
}

static void draw_lines(Figure *f, const Results *r, const Topic *var, const char *title)
{
    Panel *panel = figure_panel(f, title, "time", r->quantity);
    panel->height = f->stacked ? 340 : 0;
    bool chances = !strcmp(r->quantity, "probability"), observed = false;
    for (int t = 0; t < r->tables; t++)
        for (int s = 0; s < var->states.count; s++)
            draw_line(f, panel, r, var, s, t);
    if (f->format != FORMAT_TEXT)
        draw_key(panel, r, var);
    for (int s = 0; chances && s < var->states.count; s++) {
        observed |= var->seen[s].count > 0;
        draw_seen(f, panel, var->seen[s], s, 1.05,
                  var->states.count <= MAX_NAMED ? formatted("seen %s", var->states.key[s]) : "");
    }
    set_time_axis(panel, r);
    panel_set(panel, "set yrange [%s]", !chances ? open_range(r) : observed ? "0:1.1" : "0:1");
    if (observed)
        panel_set(panel, "set ytics 0, 0.2, 1");
}

/* Of a variable or sensor that has no results. */
static void draw_observations(Figure *f, const Results *r, const Topic *var, const char *title)
{
    Panel *panel = figure_panel(f, title, "time", "observed");
    panel->height = 160;
    int *rank = paths_name_states(panel, &var->states, r->first);
    for (int s = 0; s < var->states.count; s++)
        draw_seen(f, panel, var->seen[s], var->states.count <= MAX_NAMED ? s : 0, rank[s], "");
    set_time_axis(panel, r);
}

static void draw_bars_of(Figure *f, Panel *panel, const Results *r, const Topic *var, int t)
{
    DataSeries bars = {0};
    for (int s = 0; s < var->states.count; s++) {
        const DataSeries *rows = &var->rows[s][t];
        double place = s + 1 + 0.8 * (t - (r->tables - 1) / 2.0) / r->tables;
        if (rows->count)
            series_add(&bars, (double[]){place, rows->item[1], rows->item[2], rows->item[3]}, 4);
    }
    int data = figure_data(f, bars, 4);
    panel_plot(panel, "$D%d using 1:2 with boxes fillstyle %s fillcolor %s title %s", data,
               t ? formatted("pattern %d", 4 + (t - 1) % 4) : "solid 0.7 noborder", style_colour(t),
               r->tables > 1 ? origin_name(r, t) : "''");
    if (r->origin[t].band && f->format != FORMAT_TEXT)
        panel_plot(panel,
                   "$D%d using 1:3:(0):($4 - $3) with vectors heads size screen 0.005, 90 "
                   "fixed linecolor rgb '#222222' title %s",
                   data, quoted(r->origin[t].band));
}

static void draw_bars(Figure *f, const Results *r, const Topic *var, const char *title)
{
    double time = r->origin->time;
    bool one_time = time == r->origin[r->tables - 1].time;
    Panel *panel = figure_panel(f, one_time ? formatted("%s at time %.15g", title, time) : title,
                                r->category, r->quantity);
    int states = var->states.count, longest = 0;
    int stride =
        1 + (states - 1) / (f->format == FORMAT_TEXT ? MAX_BARS_NAMED / 3 : MAX_BARS_NAMED);
    for (int t = 0; t < r->tables; t++)
        draw_bars_of(f, panel, r, var, t);
    for (int s = 0; s < states; s += stride) {
        panel_name(panel, 'x', s + 1, 0, var->states.key[s]);
        longest = MAX(longest, (int)strlen(var->states.key[s]));
    }
    bool whole = !strcmp(r->quantity, "probability") && states <= MAX_NAMED;
    panel_set(panel, "set xrange [0.4:%d.6]; set yrange [%s]", states,
              whole ? "0:1" : open_range(r));
    panel_set(panel, "set xtics scale 0 (); set boxwidth %g absolute", 0.76 / r->tables);
    if (f->format != FORMAT_TEXT && longest * states / stride > 50) {
        panel_set(panel, "set xtics rotate by 45 right");
        f->more_height = MAX(f->more_height, 7 * MIN(longest, 40));
    }
}

void laws_draw(Figure *f, const Results *r)
{
    if (r->shown > FIGURE_MAX_PANELS)
        report_warning("drawing the first %d of %d variables; choose others with --var",
                       FIGURE_MAX_PANELS, r->shown);
    if (r->infinite && (r->over_time || strcmp(r->quantity, "probability") != 0))
        report_warning("values at inf are not drawn");
    if (!r->over_time && r->titles.count > r->shown)
        report_warning("observations are drawn only with results at several times");
    /* The observations of other variables are drawn only if all fit. */
    bool others = r->over_time && r->titles.count <= FIGURE_MAX_PANELS / 2;
    f->stacked = others && r->titles.count > r->shown;
    for (int v = 0; v < MIN(others ? r->titles.count : r->shown, FIGURE_MAX_PANELS); v++)
        (v >= r->shown  ? draw_observations
         : r->over_time ? draw_lines
                        : draw_bars)(f, r, &r->variable[v], r->titles.key[v]);
}
