#include "marginals.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/intern.h"
#include "histogram.h"

#define SKEWED 300 /* the ratio of positive draws that takes a logarithmic axis */

typedef struct {
    InternTable names;
    DataSeries **draws; /* by name, then by file */
} Marginals;

bool marginals_suit(const PlotInput *sources, int count)
{
    bool suit = count > 1 && sources->labelled;
    for (const PlotInput *s = sources; s < sources + count; s++) {
        if (s->kind != SOURCE_DRAWS)
            return false;
        List header = source_header(s);
        for (int c = 0; c < header.count; c++)
            suit |= c >= 3 || !strcasecmp(header.item[c], "draw");
    }
    return suit;
}

static void read_columns(Marginals *m, PlotInput *source, int file, int files)
{
    for (Rows *rows; (rows = source_next_draw(source));) {
        List header = source_header(source);
        for (int c = 0; c < rows->count; c++) {
            const char *name = header.count ? header.item[c] : source_unnamed(c, rows->count);
            if (!*name || !strcasecmp(name, "draw") || !strncmp(name, "Unnamed: ", 9))
                continue;
            int k;
            if (intern_insert(&m->names, name, strlen(name), &k))
                PUT(m->draws, k, NEW(DataSeries, (size_t)files));
            DataSeries *draws = &m->draws[k][file];
            PUSH(draws->item, draws->count, source_draw(rows, c));
        }
    }
}

/* A parameter that was set is the same in every draw, and is left out. */
void marginals_draw(Figure *f, PlotInput *sources, int count)
{
    Marginals m = {0};
    for (int i = 0; i < count; i++)
        read_columns(&m, &sources[i], i, count);
    int varying = 0;
    for (int k = 0; k < m.names.count; k++) {
        Axis all = axis_empty(false);
        for (int i = 0; i < count; i++)
            for (size_t n = 0; n < m.draws[k][i].count; n++)
                axis_take(&all, m.draws[k][i].item[n]);
        if (all.least == all.most || varying++ >= FIGURE_MAX_PANELS)
            continue;
        Panel *panel = figure_panel(f, "", m.names.key[k], "density");
        panel->x.log |= all.least > 0 && all.most > SKEWED * all.least;
        for (int i = 0; i < count; i++)
            if (m.draws[k][i].count)
                histogram_draw(f, panel, m.draws[k][i], NULL, 0, i,
                               count > 1 || sources[i].labelled ? sources[i].name : "");
    }
    if (!varying)
        fail("no parameter differs between the draws, so there is nothing to draw");
    if (varying > FIGURE_MAX_PANELS)
        report_warning("drawing the first %d of %d parameters; ctbn-summary lists all",
                       FIGURE_MAX_PANELS, varying);
}
