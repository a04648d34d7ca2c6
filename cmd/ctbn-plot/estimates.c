#include "estimates.h"

#include <math.h>

#include "bars.h"
#include "base/alloc.h"
#include "base/intern.h"

#define SPAN 30          /* the ratio of sizes that one linear axis can show */
enum { MAX_LINEAR = 5 }; /* panels; the last takes all that are left */

typedef struct {
    InternTable names, series;
    Legend legend;
    Points points;
    Axis *reach; /* by parameter */
} Estimates;

/* The columns that ctbn-summary keeps apart stand before the parameter. */
static void read_estimates(Estimates *e, Table *table, int file, const char *file_name)
{
    do {
        int param = table_require(table, "param");
        const char *name = file_name;
        for (int c = 0; c < param; c++)
            if (!table_is_aside(table, c) && c != table->time_column)
                name = joined(name, source_setting(table->header[c], source_text(table, c)));
        Point p = {.series = intern_add(&e->series, formatted("%d %s", file, name)),
                   .value = source_number(table, table->time_column),
                   .lower = source_number(table, table_column(table, "lower")),
                   .upper = source_number(table, table_column(table, "upper"))};
        if (p.series == e->legend.count)
            PUSH(e->legend.name, e->legend.count, name);
        int known = e->names.count;
        p.state = intern_add(&e->names, source_text(table, param));
        if (p.state == known)
            PUT(e->reach, known, axis_empty(false));
        if (table_column(table, "lower") >= 0 && !isfinite(p.lower) && !isfinite(p.upper))
            p.value = p.lower = p.upper = NAN;
        points_take(&e->reach[p.state], (Points){.count = 1, .item = &p});
        PUSH(e->points.item, e->points.count, p);
    } while (table_next(table));
}

static double size_of(const Axis *reach)
{
    return reach->least > reach->most ? 0 : fmax(-reach->least, reach->most);
}

/* Parameters of like sizes share a panel. Otherwise, the positive ones share a logarithmic axis, in
 * panel 0, and the others get a panel for each size. */
static int *choose_panels(const Estimates *e, int count)
{
    Axis sizes = axis_empty(false);
    for (int i = 0; i < count; i++)
        axis_take(&sizes, size_of(&e->reach[i]));
    int *panel = NEW(int, (size_t)count), last = 0;
    if (sizes.most <= SPAN * sizes.least_positive)
        return panel;
    for (int i = 0; i < count; i++)
        panel[i] = e->reach[i].least > 0 || size_of(&e->reach[i]) == 0 ? 0 : -1;
    while (last++ < MAX_LINEAR) {
        double largest = 0;
        for (int i = 0; i < count; i++)
            largest = panel[i] < 0 ? fmax(largest, size_of(&e->reach[i])) : largest;
        for (int i = 0; i < count; i++)
            if (panel[i] < 0 && (last == MAX_LINEAR || SPAN * size_of(&e->reach[i]) >= largest))
                panel[i] = last;
    }
    return panel;
}

void estimates_draw(Figure *f, PlotInput *sources, int count)
{
    Estimates e = {0};
    for (int i = 0; i < count; i++)
        read_estimates(&e, sources[i].table, i,
                       count > 1 || sources[i].labelled ? sources[i].name : "");
    points_sort(e.points);
    int shown = MIN(e.names.count, BARS_MAX_LISTED), determined = 0;
    char **names = NEW(char *, (size_t)shown);
    for (int i = 0; i < shown; i++) {
        bool known = e.reach[i].least <= e.reach[i].most;
        names[i] = formatted("%s%s", e.names.key[i],
                             known                 ? ""
                             : figure_is_narrow(f) ? " (?)"
                                                   : " (not determined)");
        determined += known;
    }
    if (!determined)
        fail_at(sources->table->header_place, "no parameter has a finite interval to draw");
    if (e.names.count > shown)
        report_warning("drawing the first %d of %d parameters", shown, e.names.count);
    int *panel_of = choose_panels(&e, shown);
    for (int k = 0; k <= MAX_LINEAR; k++) {
        Points own = {0};
        for (const Point *p = e.points.item; p < e.points.item + e.points.count; p++)
            if (p->state < shown && panel_of[p->state] == k)
                PUSH(own.item, own.count, *p);
        if (!own.count)
            continue;
        Panel *panel = figure_panel(f, "", "estimate, with its interval", "");
        points_take(&panel->x, own);
        panel->x.log |= panel->x.least > 0 && panel->x.most > SPAN * panel->x.least;
        bars_list(f, panel, own, &e.legend, names);
    }
    f->stacked = true;
}
