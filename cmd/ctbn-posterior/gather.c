#include "gather.h"

#include "base/alloc.h"
#include "path.h"
#include "paths/tally.h"

/* The cells of a variable's states, as far as they have been looked up. */
typedef struct {
    int count, *cell;
} Cells;

typedef struct {
    Study *study;
    Tally *tally;
    Cells *cells; /* by variable, for marginals */
    Path *path;   /* for a joint law */
    int *key;
} Gatherer;

static void begin(void *context, double start, double logweight)
{
    Gatherer *g = context;
    Study *study = g->study;
    if (!g->tally) {
        study_choose(study);
        int count = study->chosen.count;
        g->tally = tally_new(study->totals, study->totals->joint ? 1 : count, study->model->count);
        g->cells = NEW(Cells, (size_t)study->model->count);
        g->path = study->totals->joint ? path_new(count) : NULL;
        g->key = NEW(int, 2 * (size_t)count);
        for (int i = 0; i < count; i++)
            g->key[2 * i] = study->chosen.var[i];
    }
    tally_begin(g->tally, start, logweight, 0);
}

static void look_up(Gatherer *g, int var, int state)
{
    for (Cells *cells = &g->cells[var]; cells->count <= state;) {
        int cell = totals_cell(g->study->totals, (int[]){var, cells->count}, 1);
        PUSH(cells->cell, cells->count, cell);
    }
    tally_fit(g->tally);
}

static void add_stays(void *context, const Stay *stays, size_t count)
{
    Gatherer *g = context;
    tally_count(g->tally, stays, count);
    for (const Stay *stay = stays; stay < stays + count; stay++) {
        int lane = g->study->lane[stay->var];
        if (lane < 0)
            continue;
        if (g->path) {
            path_add(g->path, lane, stay->state, stay->until);
            continue;
        }
        if (stay->state >= g->cells[stay->var].count)
            look_up(g, stay->var, stay->state);
        tally_stay(g->tally, lane, g->cells[stay->var].cell[stay->state], stay->until);
    }
}

static void add_joint_stay(void *context, const int *state, double until)
{
    Gatherer *g = context;
    int count = g->study->chosen.count;
    for (int i = 0; i < count; i++)
        g->key[2 * i + 1] = state[i];
    int cell = totals_cell(g->study->totals, g->key, count);
    tally_fit(g->tally);
    tally_stay(g->tally, 0, cell, until);
}

static void end(void *context, double time)
{
    Gatherer *g = context;
    if (g->path)
        path_replay(g->path, time, add_joint_stay, g);
    tally_end(g->tally, time);
}

TrajectorySink gather_sink(Study *study)
{
    Gatherer *g = NEW(Gatherer, 1);
    g->study = study;
    return (TrajectorySink){begin, add_stays, end, g};
}
