/* A continuous-time Bayesian network. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/intern.h"
#include "base/report.h"

enum { MODEL_MAX_CONFIGS = 1 << 24, MODEL_MAX_ROWS = 1 << 27 };

typedef struct {
    uint32_t to;
    double rate;
} Move;

/* Which block (a matrix, or a starting law) applies in each configuration of some parents. */
typedef struct {
    int parents;
    int *parent; /* rising */
    int *stride; /* the first parent varies fastest */
    int configs;
    int *block;
} Rule;

/* Private to model/rates.h. Row (block * states + from) holds the moves from first[row] to
 * first[row + 1]. */
typedef struct {
    int rows, move_count;
    int *first;
    Move *moves;
    double *exit; /* the sum of each row */
} RateTable;

typedef struct {
    const char *name;
    InternTable states;
    Rule cim, initial;
    RateTable table;
    double *start; /* one law for each block of `initial`; NULL if uniform by default */
} Variable;

typedef struct {
    InternTable names;
    int count;
    Variable *vars;
} Model;

/* Some variables of a model. */
typedef struct {
    int count;
    int *var;
} VarSet;

static inline int rule_block(const Rule *rule, const int *state)
{
    int config = 0;
    for (int i = 0; i < rule->parents; i++)
        config += rule->stride[i] * state[rule->parent[i]];
    return rule->block[config];
}

static inline double model_start(const Model *model, int v, const int *state, int s)
{
    const Variable *var = &model->vars[v];
    int size = var->states.count;
    return var->start ? var->start[rule_block(&var->initial, state) * size + s] : 1.0 / size;
}

/* Building. A new rule gives each configuration its own block. */
int model_add_variable(Model *model, const char *name);
Rule rule_make(const Model *model, const int *parent, int parents);
void rule_free(Rule *rule);

/* The state of the rule's i-th parent in a configuration. */
int rule_parent_state(const Model *model, const Rule *rule, int config, int i);
/* A name may be in another normal form, or as it stands in a cell; -1 if there is no such state. */
int model_lookup_state(const Model *model, int v, const char *name);
/* The same, but these fail with a message. */
int model_find(const Model *model, Place place, const char *name);
int model_find_state(const Model *model, Place place, int v, const char *name);
/* Variables in an order in which each follows the parents of its initial law; on a cycle, NULL
 * and a variable on it. */
int *model_start_order(const Model *model, int *stuck);

#endif
