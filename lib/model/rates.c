#include "model/rates.h"

#include <math.h>

#include "base/alloc.h"

RateBounds rates_bounds(const Variable *var)
{
    const RateTable *table = &var->table;
    RateBounds bounds = {INFINITY, 0, 0};
    for (int row = 0; row < table->rows; row++) {
        bounds.least = fmin(bounds.least, table->exit[row]);
        bounds.most = fmax(bounds.most, table->exit[row]);
        bounds.typical += table->exit[row] / table->rows;
    }
    return bounds;
}

void rates_add_move(Variable *var, int to, double rate)
{
    ASSERT(rate >= 0 && to < var->states.count);
    if (rate > 0)
        PUSH(var->table.moves, var->table.move_count, (Move){(uint32_t)to, rate});
}

void rates_end_row(Variable *var)
{
    RateTable *table = &var->table;
    if (!table->first)
        table->first = NEW(int, 1);
    if (!table->moves) /* so that empty rows point somewhere */
        table->moves = NEW(Move, 1);
    GROW(table->first, table->rows + 1);
    table->first[table->rows + 1] = table->move_count;
    double sum = 0;
    for (int m = table->first[table->rows]; m < table->move_count; m++)
        sum += table->moves[m].rate;
    PUSH(table->exit, table->rows, sum);
}
