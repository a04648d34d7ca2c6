#include "model/model.h"

#include "base/alloc.h"
#include "base/name.h"
#include "base/number.h"
#include "base/pattern.h"

Rule rule_single(void)
{
    static int only_block;
    return (Rule){.configs = 1, .block = &only_block};
}

int model_add_variable(Model *model, const char *name)
{
    const Rule no_parents = rule_single();
    int v = intern_add(&model->names, name);
    if (v == model->count)
        PUSH(model->vars, model->count,
             (Variable){.name = model->names.key[v], .cim = no_parents, .initial = no_parents});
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

Rule rule_restrict(const Rule *rule, const Model *part, const VarSet *set, const int *held)
{
    int *parent = NEW(int, (size_t)rule->parents), *stride = NEW(int, (size_t)rule->parents);
    int count = 0, fixed = 0;
    for (int i = 0; i < rule->parents; i++) {
        if (held && held[rule->parent[i]] >= 0) {
            fixed += rule->stride[i] * held[rule->parent[i]];
        } else {
            stride[count] = rule->stride[i];
            parent[count++] = set ? varset_position(*set, rule->parent[i]) : rule->parent[i];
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

int model_find(const Model *model, Place place, const char *name)
{
    int v = intern_find(&model->names, name);
    if (v >= 0)
        return v;
    Text room = {0};
    v = intern_find(&model->names, name_from_cell(&room, name));
    if (v < 0)
        fail_at(place, "there is no variable '%.80s'", name);
    free(room.data);
    return v;
}

/* pandas writes the state 2 as 2.0 wherever its column has a gap. */
static int find_by_value(const InternTable *states, const char *name)
{
    double value;
    char digits[NUMBER_ROOM];
    if (!number_parse(name, &value))
        return -1;
    *number_write(digits, value) = 0;
    int state = intern_find(states, digits);
    stpcpy(digits + strlen(digits), ".0");
    return state >= 0 ? state : intern_find(states, digits);
}

int model_lookup_state(const Model *model, int v, const char *name)
{
    const InternTable *states = &model->vars[v].states;
    int state = intern_find(states, name);
    if (state >= 0)
        return state;
    Text room = {0};
    state = intern_find(states, name_from_cell(&room, name));
    free(room.data);
    return state >= 0 ? state : find_by_value(states, name);
}

bool model_is_range(const char *word, long *low, long *high)
{
    static Pattern *range;
    if (!range)
        range = pattern_anchored("[-+]?\\d{1,15}\\.\\.[-+]?\\d{1,15}\\z");
    if (!strstr(word, "..") || pattern_match(range, word, strlen(word)) < 0)
        return false;
    *low = strtol(word, NULL, 10);
    *high = strtol(strstr(word, "..") + 2, NULL, 10);
    return true;
}

const char *model_range_hint(const Variable *var)
{
    const char *rest =
        var->states.count == 1 ? number_scan(var->states.key[0], &(double){0}) : NULL;
    return rest && *rest
               ? " (it has a single state; write a range as two whole numbers, as in 0..500)"
               : "";
}

int model_find_state(const Model *model, Place place, int v, const char *name)
{
    int state = model_lookup_state(model, v, name);
    if (state < 0)
        fail_at(place, "variable '%.80s' has no state '%.80s'%s", model->vars[v].name, name,
                model_range_hint(&model->vars[v]));
    return state;
}

/* A depth-first search from `root`, which appends to `order`. Returns a variable on a cycle, or -1.
 * A variable's progress is 0 at first, 1 + its parents tried while on the path, and -1 once placed.
 */
static int place_ancestors(const Model *model, int root, int *progress, int *path, VarSet *order)
{
    path[0] = root;
    for (int depth = 0; depth >= 0;) {
        int v = path[depth], next = progress[v]++;
        const Rule *rule = &model->vars[v].initial;
        if (next == rule->parents) {
            progress[v] = -1;
            order->var[order->count++] = v;
            depth--;
        } else if (progress[rule->parent[next]] == 0) {
            path[++depth] = rule->parent[next];
        } else if (progress[rule->parent[next]] > 0) {
            return v;
        }
    }
    return -1;
}

int *model_start_order(const Model *model, int *stuck)
{
    size_t count = (size_t)model->count;
    int *path = NEW(int, count), *progress = NEW(int, count);
    VarSet order = {0, NEW(int, count)};
    *stuck = -1;
    for (int root = 0; root < model->count; root++)
        if (*stuck < 0 && !progress[root])
            *stuck = place_ancestors(model, root, progress, path, &order);
    free(path);
    free(progress);
    if (*stuck < 0)
        return order.var;
    free(order.var);
    return NULL;
}

double model_product(const Model *model, VarSet set)
{
    double product = 1;
    for (int i = 0; i < set.count; i++)
        product *= model->vars[set.var[i]].states.count;
    return product;
}
