#include "histogram.h"

#include <math.h>

#include "base/alloc.h"

enum { MAX_BINS = 100 };

Range histogram_range(DataSeries draws)
{
    size_t count = MIN(draws.count, 100000);
    double *some = alloc_copy(draws.item, count * sizeof *some);
    qsort(some, count, sizeof *some, compare_doubles);
    double lower = some[count / 4], upper = some[3 * count / 4], reach = 5 * (upper - lower);
    Range range = {.from = fmax(some[0], lower - reach),
                   .to = fmin(some[count - 1], upper + reach)};
    range.to = range.to > range.from ? range.to : range.from + fmax(1, fabs(range.from));
    free(some);
    return range;
}

static DataSeries logarithms(DataSeries draws)
{
    DataSeries positive = {0};
    for (size_t i = 0; i < draws.count; i++)
        if (draws.item[i] > 0)
            PUSH(positive.item, positive.count, log10(draws.item[i]));
    return positive;
}

void histogram_draw(Figure *f, Panel *panel, DataSeries draws, const Range *given, double area,
                    int style, const char *name)
{
    double total = (double)draws.count, inside = 0, count[MAX_BINS] = {0};
    DataSeries decades = panel->x.log && !given ? logarithms(draws) : (DataSeries){0};
    if (decades.count) {
        draws = decades;
        panel->ylabel = figure_is_narrow(f) ? "per decade" : "density per decade";
    }
    Range range = given ? *given : histogram_range(draws);
    int bins = MIN(5 + (int)(2 * cbrt(total)), MAX_BINS);
    double step = (range.to - range.from) / bins;
    for (const double *x = draws.item; step > 0 && x < draws.item + draws.count; x++)
        if (*x >= range.from && *x <= range.to) {
            count[MIN((int)((*x - range.from) / step), bins - 1)]++;
            inside++;
        }
    double each = area > 0 ? area / inside : 1 / total;
    DataSeries bars = {0};
    for (int i = 0; i < bins; i++) {
        double from = range.from + i * step, to = from + step, height = count[i] * each / step;
        from = decades.count ? pow(10, from) : from;
        to = decades.count ? pow(10, to) : to;
        series_add(&bars, (double[]){(from + to) / 2, height, from, to}, 4);
        axis_take(&panel->x, from);
        axis_take(&panel->x, to);
        axis_take(&panel->y, height);
    }
    axis_take(&panel->y, 0);
    panel->x.tight = true;
    panel_plot(
        panel,
        "$D%d using 1:(yclip($2)):(xclip($3)):4:(ylow):(yclip($2)) with boxxyerror fillstyle "
        "transparent solid %g border rgb 'white' fillcolor %s %s",
        figure_data(f, bars, 4), *name ? 0.4 : 0.7, style_colour(style), panel_key(panel, name));
}
