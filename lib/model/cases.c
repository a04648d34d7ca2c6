#include "model/cases.h"

#include "base/alloc.h"
#include "model/write.h"

typedef struct {
    const Model *model;
    const Cases *cases;
    Rule rule;
    int *tie; /* by configuration: a case as specific as the winner, or -1 */
} Matching;

void cases_spend(double *budget, double entries, Place place)
{
    *budget -= entries;
    if (*budget < 0)
        fail_at(place, "the model is past the limit of 2^27 parent configurations and rows in all");
}

static Rule rule_over_parents(const Cases *cases, const Model *model, int v, Place place)
{
    int *parent = NULL, count = 0, distinct = 0;
    for (const Case *c = cases->item; c < cases->item + cases->count; c++)
        for (int i = 0; i < c->condition.count; i++)
            PUSH(parent, count, c->condition.terms[i].var);
    if (count)
        qsort(parent, (size_t)count, sizeof *parent, compare_ints);
    double configs = 1;
    for (int i = 0; i < count; i++)
        if (i == 0 || parent[i] != parent[i - 1]) {
            configs *= model->vars[parent[i]].states.count;
            parent[distinct++] = parent[i];
        }
    if (configs > MODEL_MAX_CONFIGS || distinct > 64)
        fail_at(place, "the %d parents of '%.80s' have %.3g configurations; the limit is 2^24",
                distinct, model->vars[v].name, configs);
    Rule rule = rule_make(model, parent, distinct);
    free(parent);
    return rule;
}

/* Enters a case in every configuration that it matches, from parent i and its term t on. */
static void enter(Matching *matching, int candidate, int i, int t, int config)
{
    const Rule *rule = &matching->rule;
    const Case *item = matching->cases->item;
    const Condition *condition = &item[candidate].condition;
    if (i == rule->parents) {
        int holder = rule->block[config];
        int lead = holder < 0 ? 1 : condition->count - item[holder].condition.count;
        if (lead >= 0)
            matching->tie[config] = lead ? -1 : candidate;
        if (lead > 0)
            rule->block[config] = candidate;
        return;
    }
    bool named = t < condition->count && condition->terms[t].var == rule->parent[i];
    int count =
        named ? condition->terms[t].count : matching->model->vars[rule->parent[i]].states.count;
    for (int k = 0; k < count; k++)
        enter(matching, candidate, i + 1, t + named,
              config + rule->stride[i] * (named ? condition->terms[t].states[k] : k));
}

static void check(const Matching *matching, int config, int v, const char *keyword, Place place)
{
    int winner = matching->rule.block[config], tie = matching->tie[config];
    if (winner >= 0 && tie < 0)
        return;
    Text when = {0};
    text_add(&when, matching->rule.parents ? " when " : "");
    model_write_config(&when, matching->model, &matching->rule, config);
    const char *name = matching->model->vars[v].name;
    if (winner < 0)
        fail_at(place, "no %s line of '%.80s' applies%s", keyword, name, when.data);
    fail_at((Place){place.file, matching->cases->item[tie].line},
            "this %s line of '%.80s' ties with the one on line %ld%s", keyword, name,
            matching->cases->item[winner].line, when.data);
}

Rule cases_resolve(Cases *cases, const Model *model, int v, const char *keyword, const char *file,
                   double *budget)
{
    Place place = {file, cases->item[0].line};
    Matching matching = {model, cases, rule_over_parents(cases, model, v, place), NULL};
    Rule *rule = &matching.rule;
    matching.tie = NEW(int, (size_t)rule->configs);
    for (int config = 0; config < rule->configs; config++)
        rule->block[config] = -1;
    for (int c = 0; c < cases->count; c++) {
        const Condition *condition = &cases->item[c].condition;
        double matches = rule->configs;
        for (const Term *t = condition->terms; t < condition->terms + condition->count; t++)
            matches *= (double)t->count / model->vars[t->var].states.count;
        cases_spend(budget, matches, place);
        enter(&matching, c, 0, 0, 0);
    }
    for (int config = 0; config < rule->configs; config++)
        check(&matching, config, v, keyword, place);
    for (Case *c = cases->item; c < cases->item + cases->count; c++) {
        for (int t = 0; t < c->condition.count; t++)
            free(c->condition.terms[t].states);
        free(c->condition.terms);
    }
    free(cases->item);
    free(matching.tie);
    return *rule;
}
