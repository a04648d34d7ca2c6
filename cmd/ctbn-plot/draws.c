#include "draws.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "histogram.h"

enum { MAX_AXES = 3, MAX_POINTS = 20000 };
enum { Y = MAX_AXES, TARGET, ENVELOPE, ACCEPTED, WIDTH }; /* of a row of curves or of a trace */
#define PLAIN_DECADES 20 /* heights further from 1 than this are rescaled */

typedef struct {
    int axes;
    const char *name[MAX_AXES];
    DataSeries draws;
    DataSeries curves, trace;               /* their heights are logarithms to base 10 */
    double top;                             /* the greatest finite height of a target */
    const char *draws_label, *target_label; /* the user's, or NULL */
} DrawsAndCurves;

static void take_axes(DrawsAndCurves *s, Place place, int axes, char **names)
{
    if (axes < 1 || axes > MAX_AXES)
        fail_at(place, "expected results, trajectories, or draws in one to three columns");
    if (axes == 3 && names && !strcmp(names[1], "log_bound"))
        fail_at(place, "a summary has nothing to draw: use rsample --trace or --curves");
    if (s->axes && s->axes != axes)
        fail_at(place, "this table has other columns than the one before");
    for (int i = 0; i < axes; i++)
        if (names || !s->axes)
            s->name[i] = names ? formatted("%s", names[i]) : source_unnamed(i, axes);
    s->axes = axes;
}

static void read_draws(DrawsAndCurves *s, PlotInput *source)
{
    bool first = true;
    for (Rows *rows; (rows = source_next_draw(source)); first = false) {
        List header = source_header(source);
        if (first)
            take_axes(s, rows->place, rows->count, header.count ? header.item : NULL);
        for (int i = 0; i < s->axes; i++)
            PUSH(s->draws.item, s->draws.count, source_draw(rows, i));
    }
}

/* rsample writes heights that no double holds, such as 2e-898. */
static double read_decades(Table *table, int column)
{
    const char *cell = table->field[column].text, *power = strpbrk(cell, "eE");
    if (!power)
        return log10(source_number(table, column));
    char *digits = alloc_copy(cell, (size_t)(power - cell));
    double decades = log10(rows_number(table->rows, digits, "height")) +
                     rows_number(table->rows, power + 1, "exponent");
    free(digits);
    return decades;
}

static void read_envelope(DrawsAndCurves *s, Table *table)
{
    do {
        /* The columns are known by their places, as a variable may have any name. */
        int traced = table_column(table, "accepted") >= 0, target = table->width - 2 - traced;
        if (table->fresh)
            take_axes(s, table->header_place, target - traced, table->header);
        double row[WIDTH] = {[Y] = traced ? read_decades(table, target - 1) : NAN,
                             read_decades(table, target),
                             read_decades(table, target + 1),
                             traced ? source_number(table, target + 2) : 0};
        for (int i = 0; i < s->axes; i++)
            row[i] = source_number(table, i);
        s->top = isfinite(row[TARGET]) ? fmax(s->top, row[TARGET]) : s->top;
        series_add(traced ? &s->trace : &s->curves, row, WIDTH);
    } while (table_next(table));
}

static void take_column(Axis *axis, DataSeries rows, int width, int column)
{
    for (size_t i = (size_t)column; i < rows.count; i += (size_t)width)
        axis_take(axis, rows.item[i]);
}

static void draw_proposals(Figure *f, Panel *panel, const DrawsAndCurves *s, int x, int y)
{
    DataSeries shown = {MIN(s->trace.count, (size_t)MAX_POINTS * WIDTH), s->trace.item};
    if (!shown.count)
        return;
    int data = figure_data(f, shown, WIDTH);
    for (int accepted = 0; accepted < 2; accepted++)
        panel_plot(panel,
                   "$D%d using %d:($%d == %d ? $%d : NaN) with points pointtype %d pointsize %g "
                   "linecolor %s %s",
                   data, x + 1, ACCEPTED + 1, accepted, y + 1, accepted ? 7 : 2,
                   shown.count > 2000 * (size_t)WIDTH ? 0.25 : 0.6, style_colour(1 + accepted),
                   panel_key(panel, accepted ? "accepted" : "rejected"));
}

static void draw_scatters(Figure *f, const DrawsAndCurves *s)
{
    size_t axes = (size_t)s->axes;
    DataSeries shown = {MIN(s->draws.count, MAX_POINTS * axes), s->draws.item};
    for (int x = 0; x < s->axes; x++)
        for (int y = x + 1; y < s->axes; y++) {
            Panel *panel = figure_panel(f, "", s->name[x], s->name[y]);
            draw_proposals(f, panel, s, x, y);
            take_column(&panel->x, shown, s->axes, x);
            take_column(&panel->y, shown, s->axes, y);
            take_column(&panel->x, s->trace, WIDTH, x);
            take_column(&panel->y, s->trace, WIDTH, y);
            if (shown.count)
                panel_plot(panel,
                           "$D%d using %d:%d with points pointtype 7 pointsize %g linecolor %s %s",
                           figure_data(f, shown, s->axes), x + 1, y + 1,
                           shown.count > 2000 * axes ? 0.15 : 0.4, style_colour(0),
                           panel_key(panel, s->draws_label ? s->draws_label : ""));
        }
    if (shown.count < s->draws.count)
        report_warning("drawing the first %d of %zu points", MAX_POINTS, s->draws.count / axes);
}

/* Under a curve, the bars have the same area as it has. */
static void draw_histogram(Figure *f, Panel *panel, const DrawsAndCurves *s, DataSeries curve)
{
    double area = 0;
    Range range = {0};
    for (size_t k = 0; k + WIDTH < curve.count; k += WIDTH) {
        const double *row = curve.item + k;
        double mean = (row[TARGET] + row[WIDTH + TARGET]) / 2;
        area += (row[WIDTH] - row[0]) *
                (isfinite(mean) ? mean : fmin(row[TARGET], row[WIDTH + TARGET]));
        range = (Range){.from = curve.item[0], .to = row[WIDTH]};
    }
    histogram_draw(f, panel, s->draws, range.to > range.from ? &range : NULL, area, 0,
                   s->draws_label ? s->draws_label
                   : curve.count  ? "draws"
                                  : "");
}

static void undo_logarithms(DataSeries rows, double decades)
{
    for (size_t row = 0; row < rows.count; row += WIDTH)
        for (size_t i = row + Y; i <= row + ENVELOPE; i++)
            rows.item[i] = pow(10, rows.item[i] - decades);
}

/* A trace alone is shown without its far outliers. */
static void frame_curve(Panel *panel, DataSeries curve, bool trim)
{
    DataSeries x = {0};
    for (size_t row = 0; row < curve.count; row += WIDTH)
        series_add(&x, &curve.item[row], 1);
    Range range = trim ? histogram_range(x) : (Range){.from = -INFINITY, .to = INFINITY};
    for (const double *row = curve.item; row < curve.item + curve.count; row += WIDTH)
        if (*row >= range.from && *row <= range.to) {
            axis_take(&panel->x, *row);
            axis_take(&panel->y, row[TARGET]);
            axis_take(&panel->y, row[ENVELOPE]);
        }
    axis_take(&panel->y, 0);
    panel->x.tight = true;
}

static void draw_line(Figure *f, DrawsAndCurves *s)
{
    double decades = isfinite(s->top) && fabs(s->top) > PLAIN_DECADES ? floor(s->top) : 0;
    Panel *panel =
        figure_panel(f, "", *s->name,
                     decades != 0 ? formatted("density, in units of 1e%.0f", decades) : "density");
    undo_logarithms(s->trace, decades);
    undo_logarithms(s->curves, decades);
    DataSeries curve = s->curves.count ? s->curves : s->trace;
    if (curve.count) {
        curve.item = alloc_copy(curve.item, curve.count * sizeof *curve.item);
        qsort(curve.item, curve.count / WIDTH, WIDTH * sizeof *curve.item, compare_doubles);
    }
    if (s->draws.count)
        draw_histogram(f, panel, s, curve);
    draw_proposals(f, panel, s, 0, Y);
    if (!curve.count)
        return;
    frame_curve(panel, curve, !s->curves.count && !s->draws.count);
    int data = figure_data(f, curve, WIDTH);
    panel_plot(panel, "$D%d using 1:%d with lines %s %s", data, TARGET + 1, style_line(0, 2),
               panel_key(panel, s->target_label ? s->target_label : "target q"));
    panel_plot(panel, "$D%d using 1:%d with lines linewidth 2 dashtype (10,6) linecolor %s %s",
               data, ENVELOPE + 1, style_colour(6), panel_key(panel, "envelope M g"));
}

void draws_draw(Figure *f, PlotInput *sources, int count)
{
    DrawsAndCurves s = {.top = -INFINITY};
    for (PlotInput *source = sources; source < sources + count; source++) {
        const char *label = source->labelled ? source->name : NULL;
        if (source->kind == SOURCE_DRAWS) {
            s.draws_label = label;
            read_draws(&s, source);
        } else {
            s.target_label = label;
            read_envelope(&s, source->table);
        }
    }
    if (s.trace.count > (size_t)MAX_POINTS * WIDTH)
        report_warning("drawing the first %d of %zu proposals", MAX_POINTS, s.trace.count / WIDTH);
    if (s.axes > 1 && s.curves.count)
        fail("curves are drawn only in one dimension");
    if (s.axes == 1)
        draw_line(f, &s);
    else
        draw_scatters(f, &s);
}
