/* A continuous-time Bayesian network. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/input.h"
#include "base/intern.h"
#include "base/options.h"
#include "base/text.h"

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

typedef struct {
    const char *name;
    Names states;
    Rule cim, initial;
    /* Row (block * states + from) holds the moves from first[row] to first[row + 1]: only those of
     * positive rate, by rising target. */
    int rows, move_count;
    int *first;
    Move *moves;
    double *exit;  /* the sum of each row */
    double *start; /* one law for each block of `initial`; NULL if uniform by default */
} Variable;

typedef struct {
    Names names;
    int count;
    Variable *vars;
} Model;

static inline int rule_block(const Rule *rule, const int *state)
{
    int config = 0;
    for (int i = 0; i < rule->parents; i++)
        config += rule->stride[i] * state[rule->parent[i]];
    return rule->block[config];
}

/* The row that applies to variable v in a joint state. */
static inline int model_row(const Model *model, int v, const int *state)
{
    return rule_block(&model->vars[v].cim, state) * model->vars[v].states.count + state[v];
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
void variable_add_move(Variable *var, int to, double rate);
void variable_end_row(Variable *var);

/* The state of the rule's i-th parent in a configuration. */
int rule_parent_state(const Model *model, const Rule *rule, int config, int i);
/* Look-ups that fail with a message. */
int model_find(const Model *model, Place place, const char *name);
int model_find_state(const Model *model, Place place, int v, const char *name);
/* Variables in an order in which each follows the parents of its initial law; on a cycle, NULL
 * and a variable on it. */
int *model_start_order(const Model *model, int *stuck);

/* model_read.c. Without `rates`, the text has only variable and initial lines. */
Model *model_parse(Input *input, List defines, bool rates);
Model *model_read(const char *path, List defines);

/* model_write.c */
void model_write(Text *out, const Model *model, bool rates);
void model_write_term(Text *out, const Model *model, int v, int state);
void model_write_config(Text *out, const Model *model, const Rule *rule, int config);

#endif
