#include "curves.h"

#include <math.h>
#include <string.h>

#include "base/basics.h"

enum { MAX_NAMED = 12, SHADES_NAMED = 5, MAX_STRANDS = 100, MARKERS = 12 /* along a line */ };
enum { ROW = 4 };

/* Of very many rows, keeps the lowest and the highest in each of many short runs. The line looks
 * the same, and gnuplot is slow to read. */
static DataSeries thinned(DataSeries rows)
{
    enum { RUNS = 2500 };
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

/* An empty row parts one draw from the next. */
static int curve_data(Figure *f, Points curve)
{
    static bool warned;
    DataSeries rows = {0};
    int strands = 1;
    for (const Point *p = curve.item; p < curve.item + curve.count; p++) {
        if (p > curve.item && p->strand != p[-1].strand) {
            if (++strands > MAX_STRANDS)
                break;
            series_add(&rows, (double[]){NAN, NAN, NAN, NAN}, ROW);
        }
        if (isfinite(p->x))
            points_add_row(&rows, p->x, p);
    }
    if (strands > MAX_STRANDS && !warned)
        report_warning("drawing the first %d draws; ctbn-summary makes a band of all", MAX_STRANDS);
    warned |= strands > MAX_STRANDS;
    return figure_data(f, strands == 1 ? thinned(rows) : rows, ROW);
}

static bool has_band(Points curve)
{
    for (size_t i = 0; i < curve.count; i++)
        if (!isnan(curve.item[i].lower))
            return true;
    return false;
}

static void draw_band(const Figure *f, Panel *panel, int data, size_t count, const char *colour)
{
    if (f->format == FORMAT_TEXT)
        panel_plot(panel,
                   "$D%d using 1:3 with dots notitle, "
                   "$D%d using 1:4 with dots notitle",
                   data, data);
    else if (count == 1)
        panel_plot(panel,
                   "$D%d using 1:(yclip($3)):(0):(yclip($4) - yclip($3)) with vectors nohead "
                   "linecolor %s notitle",
                   data, colour);
    else
        panel_plot(panel,
                   "$D%d using 1:(yclip($3)):(yclip($4)) with filledcurves fillstyle transparent "
                   "solid 0.22 noborder fillcolor %s notitle",
                   data, colour);
}

/* Bands that overlap lose their colours, which these keep. */
static void draw_edges(Panel *panel, int data, const char *colour)
{
    for (int column = 3; column <= 4; column++)
        panel_plot(panel, "$D%d using 1:(yclip($%d)) with lines linewidth 0.5 linecolor %s notitle",
                   data, column, colour);
}

static void name_band(const Figure *f, Panel *panel, Points points, const Legend *legend)
{
    if (legend->band && has_band(points))
        panel_plot(panel, "keyentry with %s %s",
                   f->format == FORMAT_TEXT ? "dots"
                                            : "boxes fillstyle solid 0.22 noborder fillcolor " GREY,
                   panel_key(panel, legend->band));
}

/* Too many series to tell apart go from dark to light. */
static char *series_colour(const Legend *legend, int i)
{
    return legend->count > MAX_NAMED ? style_shade(i / (legend->count - 1.0)) : style_colour(i);
}

void curves_band(Figure *f, Panel *panel, Points curve, const Legend *legend)
{
    draw_band(f, panel, curve_data(f, curve), curve.count,
              series_colour(legend, curve.item->series));
}

/* Draws that are not curves of their own are a cloud. */
static char *curve_style(const Figure *f, Points curve, const Legend *legend, const char *how,
                         const char *line, int marker)
{
    bool strands = curve.item->strand != curve.item[curve.count - 1].strand;
    if (curve.count == 1 || (legend->pooled && !strands && !how))
        return formatted("points %s pointtype 7 pointsize %g", line, curve.count == 1 ? 1 : 0.3);
    if (how || marker < 0 || f->format == FORMAT_TEXT)
        return formatted("%s %s", how ? how : "lines", line);
    return formatted("linespoints %s pointtype %d pointsize 0.7 pointinterval %zu", line, marker,
                     1 + (curve.count - 1) / MARKERS);
}

void curves_by_series(Figure *f, Panel *panel, Points points, const Legend *legend, const char *how)
{
    bool shaded = legend->count > MAX_NAMED;
    int stride = shaded ? 1 + (legend->count - 2) / (SHADES_NAMED - 1) : 1;
    for (Points rest = points, curve; points_next_curve(&rest, &curve);) {
        int i = curve.item->series, data = curve_data(f, curve);
        char *colour = series_colour(legend, i);
        if (has_band(curve))
            draw_band(f, panel, data, curve.count, colour);
        if (has_band(curve) && legend->count > 1 && !shaded && f->format != FORMAT_TEXT)
            draw_edges(panel, data, colour);
        bool thin = legend->pooled && !how;
        char *line = f->format == FORMAT_TEXT ? formatted("linetype %d", i + 1)
                     : shaded || thin
                         ? formatted("linewidth %g linecolor %s", thin ? 0.4 : 1.2, colour)
                         : style_line(i, 2);
        bool named = i % stride == 0 || i == legend->count - 1;
        panel_plot(panel, "$D%d using 1:2 with %s %s", data,
                   curve_style(f, curve, legend, how, line,
                               legend->swept && curve.count <= MARKERS ? style_point(i) : -1),
                   panel_key(panel, named ? legend->name[i] : ""));
    }
    name_band(f, panel, points, legend);
}

static void name_series(Panel *panel, Points points, const Legend *legend)
{
    for (int i = 0; i < MIN(legend->count, MAX_NAMED); i++) {
        size_t k = 0;
        while (k < points.count && points.item[k].series != i)
            k++;
        if (k < points.count && *legend->name[i])
            panel_plot(panel,
                       "keyentry with linespoints linewidth %d linecolor " GREY
                       " pointtype %d pointsize 0.7 %s",
                       i ? 1 : 2, i ? style_point(i) : -1, panel_key(panel, legend->name[i]));
    }
}

void curves_by_state(Figure *f, Panel *panel, Points points, const Legend *legend,
                     char *const *state_names)
{
    bool text = f->format == FORMAT_TEXT, named = points.item[points.count - 1].state < MAX_NAMED;
    int drawn = 0;
    for (Points rest = points, curve; points_next_curve(&rest, &curve);) {
        int s = curve.item->state, i = curve.item->series, data = curve_data(f, curve);
        if (has_band(curve))
            draw_band(f, panel, data, curve.count, style_colour(s));
        char *line = text ? formatted("linetype %d", ++drawn)
                          : style_line(s, legend->pooled ? 0.4
                                          : i            ? 1
                                                         : 2);
        const char *name = text && named ? joined(state_names[s], legend->name[i]) : "";
        panel_plot(panel, "$D%d using 1:2 with %s %s", data,
                   curve_style(f, curve, legend, NULL, line, i ? style_point(i) : -1),
                   panel_key(panel, name));
    }
    for (Points rest = points, state; !text && named && points_next_state(&rest, &state);)
        panel_plot(panel, "keyentry with lines %s %s", style_line(state.item->state, 2),
                   panel_key(panel, state_names[state.item->state]));
    if (!text)
        name_series(panel, points, legend);
    name_band(f, panel, points, legend);
}
