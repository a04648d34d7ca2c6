#include "tilt.h"

#include <math.h>

#include "base/alloc.h"
#include "model/graph.h"

#define RARE 0.05  /* as a chance within the span of the evidence */
#define SHARED 0.5 /* among all that are rare, which costs at most 40% of the effective samples */

static VarSet upstream(const Model *model, const Route *route)
{
    VarSet parents = {0};
    for (int v = 0; v < model->count; v++) {
        const Variable *var = &model->vars[v];
        for (int i = 0; route->first[v] && i < var->cim.parents; i++)
            PUSH(parents.var, parents.count, var->cim.parent[i]);
        for (int i = 0; route->first[v] && i < var->initial.parents; i++)
            PUSH(parents.var, parents.count, var->initial.parent[i]);
    }
    bool *seen = NEW(bool, (size_t)graph_size(model));
    VarSet all = graph_ancestors(model, parents, seen);
    free(seen);
    free(parents.var);
    return all;
}

static int start_count(const Variable *var)
{
    int blocks = 0;
    for (int config = 0; var->start && config < var->initial.configs; config++)
        blocks = MAX(blocks, var->initial.block[config] + 1);
    return blocks * var->states.count;
}

/* The most rare moves in one row, and rare states in one initial law. */
static int count_rare(const Variable *var, double span)
{
    int moves = 0, starts = 0;
    for (int row = 0; span > 0 && row < var->table.rows; row++) {
        int count = 0;
        for (int m = var->table.first[row]; m < var->table.first[row + 1]; m++)
            count += var->table.moves[m].rate * span < RARE;
        moves = MAX(moves, count);
    }
    for (int i = 0, count = 0, all = start_count(var); i < all; i++) {
        count = (i % var->states.count ? count : 0) + (var->start[i] > 0 && var->start[i] < RARE);
        starts = MAX(starts, count);
    }
    return moves + starts;
}

static double raised(double chance, double level)
{
    return chance > 0 && chance < RARE ? fmax(chance, level) : chance;
}

static void tilt_moves(Variable *var, double span, double level)
{
    Variable old = *var;
    bool changed = false;
    var->table.rows = var->table.move_count = 0;
    var->table.first = NULL;
    var->table.moves = NULL;
    var->table.exit = NULL;
    for (int row = 0; row < old.table.rows; row++) {
        for (const Move *m = old.table.moves + old.table.first[row];
             m < old.table.moves + old.table.first[row + 1]; m++) {
            double chance = fmax(m->rate * span, 1e-300);
            bool rises = raised(chance, level) > chance && level / span < 1e300;
            rates_add_move(var, (int)m->to, rises ? level / span : m->rate);
            changed |= rises;
        }
        rates_end_row(var);
    }
    if (!changed)
        *var = old;
}

static void tilt_start(Variable *var, double level)
{
    int size = var->states.count, all = start_count(var);
    if (all)
        var->start = alloc_copy(var->start, (size_t)all * sizeof *var->start);
    for (int first = 0; first < all; first += size) {
        double *law = var->start + first, sum = 0;
        for (int s = 0; s < size; s++)
            sum += law[s] = raised(law[s], level);
        for (int s = 0; s < size; s++)
            law[s] /= sum;
    }
}

Model *tilt_model(const Model *model, const Route *route)
{
    VarSet set = upstream(model, route);
    double span = route->legs[route->count - 1].seen->time, rare = 0;
    for (int i = 0; i < set.count; i++)
        rare += count_rare(&model->vars[set.var[i]], span);
    Model *tilted = alloc_copy(model, sizeof *model);
    tilted->vars = alloc_copy(model->vars, (size_t)model->count * sizeof *model->vars);
    for (int i = 0; rare > 0 && i < set.count; i++) {
        tilt_moves(&tilted->vars[set.var[i]], span, SHARED / rare);
        tilt_start(&tilted->vars[set.var[i]], SHARED / rare);
    }
    free(set.var);
    return tilted;
}

double tilt_move_ratio(const Model *model, const Model *tilted, int v, const int *state, int from)
{
    const Variable *var = &model->vars[v];
    int m = var->table.first[rates_row_of(model, v, state) - state[v] + from];
    while ((int)var->table.moves[m].to != state[v])
        m++;
    return var->table.moves[m].rate / tilted->vars[v].table.moves[m].rate;
}

double tilt_exit_gap(const Model *model, const Model *tilted, int v, const int *state)
{
    int row = rates_row_of(model, v, state);
    return model->vars[v].table.exit[row] - tilted->vars[v].table.exit[row];
}
