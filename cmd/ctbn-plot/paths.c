#include "paths.h"

#include "base/alloc.h"
#include "paths/trajectory_read.h"

enum { MAX_PATHS = 5, MAX_NAMED = 6 };

typedef struct {
    TrajectoryReader *reader;
    int count;
    const char *name[MAX_PATHS];
    const char *label; /* of the file that is being read, or "" */
    double since[FIGURE_MAX_PANELS];
    DataSeries corners[MAX_PATHS][FIGURE_MAX_PANELS]; /* time and state */
} Paths;

static void begin(void *paths, double start, double logweight)
{
    Paths *p = paths;
    (void)logweight;
    if (p->count++ >= MAX_PATHS)
        return;
    p->name[p->count - 1] = joined(p->label, formatted("sample %s", trajectory_id(p->reader)));
    for (int v = 0; v < FIGURE_MAX_PANELS; v++)
        p->since[v] = start;
}

static void add_stays(void *paths, const Stay *stays, size_t count)
{
    Paths *p = paths;
    for (const Stay *stay = stays; p->count <= MAX_PATHS && stay < stays + count; stay++)
        if (stay->var < FIGURE_MAX_PANELS) {
            series_add(&p->corners[p->count - 1][stay->var],
                       (double[]){p->since[stay->var], stay->state, stay->until, stay->state}, 4);
            p->since[stay->var] = stay->until;
        }
}

static void end(void *paths, double time)
{
    (void)paths, (void)time;
}

int *paths_name_states(Panel *panel, const InternTable *states)
{
    int *order = intern_natural_order(states), *height = NEW(int, (size_t)states->count);
    for (int i = 0; i < states->count; i++) {
        height[order[i]] = i + 1;
        if (i % (1 + (states->count - 1) / MAX_NAMED) == 0)
            panel_name(panel, 'y', i + 1, states->key[order[i]]);
    }
    panel->y.low = 0.6;
    panel->y.high = states->count + 0.4;
    free(order);
    return height;
}

/* Each path is shifted a little, so that none hides another. */
static void draw_variable(Figure *f, Paths *p, const Variable *var, int v, bool last)
{
    Panel *panel = figure_panel(f, var->name, last ? "time" : "", "state");
    panel->height = 190;
    panel->x.tight = true;
    int *height = paths_name_states(panel, &var->states), count = MIN(p->count, MAX_PATHS);
    for (int i = 0; i < count; i++) {
        DataSeries corners = p->corners[i][v];
        double shift = f->format == FORMAT_TEXT ? 0 : 0.07 * (i - (count - 1) / 2.0);
        for (size_t k = 1; k < corners.count; k += 2) {
            corners.item[k] = height[(int)corners.item[k]] + shift;
            axis_take(&panel->x, corners.item[k - 1]);
        }
        panel_plot(panel, "$D%d with lines %s %s", figure_data(f, corners, 2), style_line(i, 1.5),
                   panel_key(panel, count > 1 || *p->label ? p->name[i] : ""));
    }
}

void paths_draw(Figure *f, PlotInput *sources, int count, bool entered)
{
    Paths *p = NEW(Paths, 1);
    Model *model = NEW(Model, 1);
    p->reader = trajectory_reader(
        model, entered,
        (TrajectorySink){.begin = begin, .stays = add_stays, .end = end, .context = p});
    for (int i = 0; i < count; i++) {
        p->label = sources[i].labelled ? sources[i].name : "";
        while (trajectory_read(p->reader, sources[i].table))
            continue;
    }
    if (model->count > FIGURE_MAX_PANELS)
        report_warning("drawing the first %d of %d variables", FIGURE_MAX_PANELS, model->count);
    if (p->count > MAX_PATHS)
        report_warning("drawing the first %d of %d trajectories", MAX_PATHS, p->count);
    int shown = MIN(model->count, FIGURE_MAX_PANELS);
    for (int v = 0; v < shown; v++)
        draw_variable(f, p, &model->vars[v], v, v + 1 == shown);
    f->stacked = true;
}
