/* A continuous-time Bayesian network. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/intern.h"
#include "base/report.h"
#include "base/text.h"
#include "model/symbols.h"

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
    Expr expr; /* empty for a plain number */
    long line;
} Formula;

/* What a selector gives in place of a block. */
enum { CASES_NONE = -1, CASES_TIE = -2 };

/* Private to model/rates.h: the rates as they were written, where some are not plain numbers. */
typedef struct {
    RateTable moves;
    Formula *formula; /* by move */
    bool by_block;    /* they use no state, so the variable's table has the same blocks */
    int selector;     /* otherwise, a symbol whose value picks the block; -1 if there is only one */
    int configs, *block; /* by that value; NULL if it is the block itself */
    VarSet uses;         /* the symbols that vary with the state */
    long line;           /* of the first block */
} RateFormulas;

typedef struct {
    const char *name;
    InternTable states;
    Rule cim, initial;
    RateTable table;        /* with `cim`; it has no rows while the formulas are not tabulated */
    double *start;          /* one law for each block of `initial`; NULL if uniform by default */
    RateFormulas *formulas; /* or NULL */
    Formula *start_formula; /* beside `start`, if that depends on parameters */
    long line;              /* where it is declared, or 0 */
    int start_count;        /* of the numbers in those */
} Variable;

/* A noisy reading of the state. */
typedef struct {
    const char *name;
    InternTable labels;   /* none if it reads a number */
    int selector, *block; /* as in RateFormulas */
    int count;
    Formula *chance;     /* by block and label; or a density for each block */
    struct Tapes *tapes; /* beside those; empty for one that cannot underflow */
    VarSet uses;
    Text text; /* its lines */
    long line;
} Sensor;

typedef struct {
    InternTable names;
    Sensor *item;
    int reading; /* the symbol x */
} Sensors;

/* A factor of the prior density of the parameters. It adds no symbol, as stored totals hold a hash
 * of those. */
typedef struct {
    Formula density;
    VarSet subjects; /* the symbols that it is a density of, and not merely shaped by */
} Prior;

typedef struct {
    InternTable names;
    int count;
    Variable *vars;
    Sensors sensors;
    int prior_count;
    Prior *priors;
    Symbols *symbols; /* NULL unless it was parsed */
    int *origin;      /* in a part of a model: the number of each variable in the whole */
} Model;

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

/* The same for a variable whose initial law has no parents. */
static inline double model_own_start(const Model *model, int v, int s)
{
    const Variable *var = &model->vars[v];
    return var->start ? var->start[*var->initial.block * var->states.count + s]
                      : 1.0 / var->states.count;
}

/* The joint states of some variables: the product of their numbers of states. */
double model_product(const Model *model, VarSet set);

/* Building. A new rule gives each configuration its own block. */
int model_add_variable(Model *model, const char *name);
Rule rule_make(const Model *model, const int *parent, int parents);
/* The rule of a variable without parents. */
Rule rule_single(void);
/* The same rule in a model that has only the variables of `set`, or all if that is NULL. `held`, if
 * given, has a state for each parent that is to drop out, and -1 for the others. */
Rule rule_restrict(const Rule *rule, const Model *part, const VarSet *set, const int *held);
void rule_free(Rule *rule);

/* The state of the rule's i-th parent in a configuration. */
int rule_parent_state(const Model *model, const Rule *rule, int config, int i);
/* A name may be in another normal form, or as it stands in a cell; -1 if there is no such state. */
int model_lookup_state(const Model *model, int v, const char *name);
/* The same, but these fail with a message. */
int model_find(const Model *model, Place place, const char *name);
int model_find_state(const Model *model, Place place, int v, const char *name);
/* Whether a word is of the form 0..500. */
bool model_is_range(const char *word, long *low, long *high);
/* Advice to add to a message about a variable that seems to be a mistyped range; or "". */
const char *model_range_hint(const Variable *var);
/* Variables in an order in which each follows the parents of its initial law; on a cycle, NULL
 * and a variable on it. */
int *model_start_order(const Model *model, int *stuck);

#endif
