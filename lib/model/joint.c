#include "model/joint.h"

#include "base/alloc.h"
#include "model/rates.h"

double joint_size(const Model *model)
{
    double size = 1;
    for (int v = 0; v < model->count; v++)
        size *= model->vars[v].states.count;
    return size;
}

double joint_moves(const Model *model)
{
    double states = joint_size(model), moves = 0;
    for (const Variable *var = model->vars; var < model->vars + model->count; var++)
        for (int config = 0; config < var->cim.configs; config++) {
            int size = var->states.count, count = 0;
            for (int s = 0; s < size; s++)
                count += rates_of_row(var, rates_first_row(var, config) + s).count;
            moves += states / var->cim.configs / size * count;
        }
    return moves;
}

void joint_decode(const Model *model, size_t index, int *state)
{
    uint32_t rest = (uint32_t)index;
    for (int v = 0; v < model->count; v++) {
        state[v] = (int)(rest % (uint32_t)model->vars[v].states.count);
        rest /= (uint32_t)model->vars[v].states.count;
    }
}

void joint_next(const Model *model, int *state)
{
    for (int v = 0; v < model->count; v++) {
        if (++state[v] < model->vars[v].states.count)
            return;
        state[v] = 0;
    }
}

size_t joint_widest(const Model *model)
{
    size_t widest = 0;
    for (int v = 0; v < model->count; v++)
        widest += (size_t)model->vars[v].states.count - 1;
    return widest;
}

Rates joint_row(const Model *model, size_t index, const int *state, Move *room)
{
    Rates row = {room};
    size_t stride = 1;
    for (int v = 0; v < model->count; v++) {
        Rates own = rates_in_state(model, v, state);
        size_t base = index - (size_t)state[v] * stride;
        for (int m = 0; m < own.count; m++)
            room[row.count++] =
                (Move){(uint32_t)(base + own.moves[m].to * stride), own.moves[m].rate};
        row.exit += own.exit;
        stride *= (size_t)model->vars[v].states.count;
    }
    return row;
}

void joint_start(const Model *model, double *p)
{
    size_t n = 1;
    p[0] = 1;
    for (int v = 0; v < model->count; v++) {
        const Variable *var = &model->vars[v];
        for (int s = var->states.count; s-- > 0;) {
            double share = var->initial.parents ? 1 : model_start(model, v, NULL, s);
            for (size_t i = 0; i < n; i++)
                p[(size_t)s * n + i] = share * p[i];
        }
        n *= (size_t)var->states.count;
    }
    int *state = NEW(int, (size_t)model->count);
    for (int v = 0; v < model->count; v++) {
        if (!model->vars[v].initial.parents)
            continue;
        for (size_t i = 0; i < n; i++, joint_next(model, state))
            p[i] *= model_start(model, v, state, state[v]);
    }
    free(state);
}

static void visit(VarSet *found, VarSet more, const int *held, bool *seen)
{
    for (int i = 0; i < more.count; i++) {
        int v = more.var[i];
        if (!seen[v] && !(held && held[v] >= 0)) {
            seen[v] = true;
            PUSH(found->var, found->count, v);
        }
    }
}

VarSet joint_ancestors(const Model *model, VarSet seeds, const int *held, bool *seen)
{
    VarSet found = {0};
    visit(&found, seeds, held, seen);
    for (int i = 0; i < found.count; i++) {
        const Variable *var = &model->vars[found.var[i]];
        visit(&found, rates_parents(var), held, seen);
        visit(&found, (VarSet){var->initial.parents, var->initial.parent}, held, seen);
    }
    for (int i = 0; i < found.count; i++)
        seen[found.var[i]] = false;
    if (found.count)
        qsort(found.var, (size_t)found.count, sizeof(int), compare_ints);
    return found;
}

int joint_position(VarSet set, int v)
{
    const int *at = bsearch(&v, set.var, (size_t)set.count, sizeof v, compare_ints);
    return at ? (int)(at - set.var) : -1;
}

static Rule restrict_rule(const Rule *rule, const Model *part, VarSet set, const int *held)
{
    int *parent = NEW(int, (size_t)rule->parents), *stride = NEW(int, (size_t)rule->parents);
    int count = 0, fixed = 0;
    for (int i = 0; i < rule->parents; i++) {
        if (held && held[rule->parent[i]] >= 0) {
            fixed += rule->stride[i] * held[rule->parent[i]];
        } else {
            stride[count] = rule->stride[i];
            parent[count++] = joint_position(set, rule->parent[i]);
        }
    }
    Rule result = rule_make(part, parent, count);
    for (int config = 0; config < result.configs; config++) {
        int old = fixed;
        for (int i = 0; i < count; i++)
            old += stride[i] * rule_parent_state(part, &result, config, i);
        result.block[config] = rule->block[old];
    }
    free(parent);
    free(stride);
    return result;
}

Model *joint_shape(const Model *model, VarSet set)
{
    Model *shape = NEW(Model, 1);
    for (int i = 0; i < set.count; i++) {
        model_add_variable(shape, model->vars[set.var[i]].name);
        shape->vars[i].states = model->vars[set.var[i]].states;
    }
    return shape;
}

Model *joint_part(const Model *model, VarSet set, const int *held)
{
    Model *part = joint_shape(model, set);
    for (int i = 0; i < set.count; i++) {
        Variable *var = &part->vars[i];
        *var = model->vars[set.var[i]];
        var->cim = restrict_rule(&var->cim, part, set, held);
        var->initial = restrict_rule(&var->initial, part, set, held);
    }
    return part;
}
