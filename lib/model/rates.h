/* All that a tool may ask about rates: those in a state, bounds on them, and what they depend on.
 */
#ifndef MODEL_RATES_H
#define MODEL_RATES_H

#include "model/model.h"

/* The moves of one variable out of one state: only those of positive rate, by rising target. */
typedef struct {
    const Move *moves;
    int count;
    double exit; /* their sum */
} Rates;

/* Of a variable's exit rate, over all its states and its parents'. */
typedef struct {
    double least, most, typical;
} RateBounds;

RateBounds rates_bounds(const Variable *var);

static inline VarSet rates_parents(const Variable *var)
{
    return (VarSet){var->cim.parents, var->cim.parent};
}

/* The rates are cached in a table, for tools that lay them out anew. It has a row for each state in
 * each block, and configurations of the parents may share a block. */
static inline int rates_table_rows(const Variable *var)
{
    return var->table.rows;
}

/* The row of state 0, which those of the other states follow. */
static inline int rates_first_row(const Variable *var, int config)
{
    return var->cim.block[config] * var->states.count;
}

static inline int rates_row_of(const Model *model, int v, const int *state)
{
    return rule_block(&model->vars[v].cim, state) * model->vars[v].states.count + state[v];
}

static inline Rates rates_of_row(const Variable *var, int row)
{
    const RateTable *table = &var->table;
    return (Rates){table->moves + table->first[row], table->first[row + 1] - table->first[row],
                   table->exit[row]};
}

/* Of variable v, where `state` has the state of every variable. */
static inline Rates rates_in_state(const Model *model, int v, const int *state)
{
    return rates_of_row(&model->vars[v], rates_row_of(model, v, state));
}

/* Building the table, row after row. */
void rates_add_move(Variable *var, int to, double rate);
void rates_end_row(Variable *var);

#endif
