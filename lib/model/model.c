#include "model/model.h"

#include "base/alloc.h"

int model_add_variable(Model *model, const char *name)
{
    static int only_block;
    const Rule no_parents = {.configs = 1, .block = &only_block};
    int v = names_intern(&model->names, name);
    if (v == model->count)
        PUSH(model->vars, model->count,
             (Variable){.name = model->names.name[v], .cim = no_parents, .initial = no_parents});
    return v;
}

Rule rule_make(const Model *model, const int *parent, int parents)
{
    Rule rule = {.parents = parents, .configs = 1};
    rule.parent = alloc_copy(parent, (size_t)parents * sizeof *parent);
    rule.stride = NEW(int, (size_t)parents);
    for (int i = 0; i < parents; i++) {
        rule.stride[i] = rule.configs;
        rule.configs *= model->vars[parent[i]].states.count;
    }
    rule.block = NEW(int, (size_t)rule.configs);
    for (int config = 0; config < rule.configs; config++)
        rule.block[config] = config;
    return rule;
}

void rule_free(Rule *rule)
{
    free(rule->parent);
    free(rule->stride);
    free(rule->block);
}

int rule_parent_state(const Model *model, const Rule *rule, int config, int i)
{
    return config / rule->stride[i] % model->vars[rule->parent[i]].states.count;
}

void variable_add_move(Variable *var, int to, double rate)
{
    if (rate > 0)
        PUSH(var->moves, var->move_count, (Move){(uint32_t)to, rate});
}

void variable_end_row(Variable *var)
{
    if (!var->first)
        var->first = NEW(int, 1);
    GROW(var->first, var->rows + 1);
    var->first[var->rows + 1] = var->move_count;
    double sum = 0;
    for (int m = var->first[var->rows]; m < var->move_count; m++)
        sum += var->moves[m].rate;
    PUSH(var->exit, var->rows, sum);
}

int model_find(const Model *model, Place place, const char *name)
{
    int v = names_find(&model->names, name);
    if (v < 0)
        fail_at(place, "there is no variable '%.80s'", name);
    return v;
}

int model_find_state(const Model *model, Place place, int v, const char *name)
{
    int state = names_find(&model->vars[v].states, name);
    if (state < 0)
        fail_at(place, "variable '%.80s' has no state '%.80s'", model->vars[v].name, name);
    return state;
}

int *model_start_order(const Model *model, int *stuck)
{
    size_t count = (size_t)model->count, placed = 0;
    int *order = NEW(int, count), *path = NEW(int, count);
    int *progress = NEW(int, count); /* 1 + parents tried while on the path; -1 once placed */
    for (int root = 0; order && root < model->count; root++) {
        int depth = progress[root] ? -1 : 0;
        for (path[0] = root; order && depth >= 0;) {
            int v = path[depth], next = progress[v]++;
            const Rule *rule = &model->vars[v].initial;
            if (next == rule->parents) {
                progress[v] = -1;
                order[placed++] = v;
                depth--;
            } else if (progress[rule->parent[next]] == 0) {
                path[++depth] = rule->parent[next];
            } else if (progress[rule->parent[next]] > 0) {
                *stuck = v;
                free(order);
                order = NULL;
            }
        }
    }
    free(path);
    free(progress);
    return order;
}
