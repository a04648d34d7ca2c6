/* The K2 search of Cooper and Herskovits (1992): each variable takes parents from among those
 * before it, the best first, for as long as that makes the starts more probable. */
#include "initial.h"

#include <math.h>

#include "base/alloc.h"
#include "score.h"

enum { MAX_TABLE = 1 << 22 }; /* probabilities in the initial lines of one variable */

/* The weight of each state of v, in each configuration of a rule's parents. */
static double *count_starts(const History *h, int v, const Rule *rule)
{
    size_t size = (size_t)h->model->vars[v].states.count;
    double *counts = NEW(double, (size_t)rule->configs *size);
    for (int i = 0; i < h->starts.states.count; i++) {
        const int *state = (const int *)h->starts.states.key[i];
        counts[(size_t)rule_block(rule, state) * size + (size_t)state[v]] += h->starts.weight[i];
    }
    return counts;
}

static double total_of(const double *counts, int size)
{
    double total = 0;
    for (int s = 0; s < size; s++)
        total += counts[s];
    return total;
}

/* A parent must beat odds of a hundred to one for each variable that might have been it. */
static double price(const History *h)
{
    return log(100.0 * h->model->count);
}

/* The log marginal likelihood under a uniform prior, less the price of each parent. */
static double score(const History *h, int v, const int *parent, int parents)
{
    int size = h->model->vars[v].states.count;
    Rule rule = rule_make(h->model, parent, parents);
    double *counts = count_starts(h, v, &rule), sum = -parents * price(h);
    for (const double *row = counts; row < counts + rule.configs * size; row += size) {
        for (int s = 0; s < size; s++)
            sum += log_gamma(1 + row[s]);
        sum += log_gamma(size) - log_gamma(size + total_of(row, size));
    }
    free(counts);
    rule_free(&rule);
    return sum;
}

static Rule choose_parents(const History *h, int v, int max_parents, const bool *varies)
{
    const Variable *vars = h->model->vars;
    int *parent = NEW(int, (size_t)max_parents), parents = 0;
    double best = score(h, v, parent, 0), table = vars[v].states.count;
    while (varies[v] && parents < max_parents && -(parents + 1) * price(h) > best) {
        int found = -1;
        for (int other = 0; other < v; other++) {
            if (!varies[other] || table * vars[other].states.count > MAX_TABLE)
                continue;
            parent[parents] = other; /* one that is there already only adds to the price */
            double tried = score(h, v, parent, parents + 1);
            found = tried > best ? other : found;
            best = fmax(best, tried);
        }
        if (found < 0)
            break;
        parent[parents++] = found;
        table *= vars[found].states.count;
    }
    qsort(parent, (size_t)parents, sizeof *parent, compare_ints);
    Rule rule = rule_make(h->model, parent, parents);
    free(parent);
    return rule;
}

/* A configuration in which nothing started has the variable's overall frequencies. */
static void fit_variable(const History *h, int v, Rule rule)
{
    Variable *var = &h->model->vars[v];
    int size = var->states.count;
    Rule none = rule_make(h->model, NULL, 0);
    double *overall = count_starts(h, v, &none);
    var->initial = rule;
    var->start = count_starts(h, v, &rule);
    for (double *row = var->start; row < var->start + rule.configs * size; row += size) {
        const double *counts = total_of(row, size) > 0 ? row : overall;
        double total = total_of(counts, size);
        for (int s = 0; s < size; s++)
            row[s] = counts[s] / total;
    }
    free(overall);
    rule_free(&none);
}

void initial_fit(const History *h, int max_parents)
{
    const Model *model = h->model;
    bool *varies = NEW(bool, (size_t)model->count);
    for (int i = 1; i < h->starts.states.count; i++)
        for (int v = 0; v < model->count; v++)
            varies[v] |= ((const int *)h->starts.states.key[i])[v] !=
                         ((const int *)h->starts.states.key[0])[v];
#pragma omp parallel for schedule(dynamic) if (max_parents > 0)
    for (int v = 0; v < model->count; v++) {
        const Rule *given = &model->vars[v].initial;
        fit_variable(h, v,
                     max_parents < 0 ? rule_make(model, given->parent, given->parents)
                                     : choose_parents(h, v, max_parents, varies));
    }
    free(varies);
}
