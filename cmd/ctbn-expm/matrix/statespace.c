#include "matrix/statespace.h"

#include <string.h>

#include "base/alloc.h"
#include "model/joint.h"

StateSpace statespace_product(const Model *model)
{
    double size = joint_size(model);
    ASSERT(size <= JOINT_MAX_STATES);
    return (StateSpace){model, (size_t)size};
}

void statespace_values(const StateSpace *space, size_t index, int *values)
{
    joint_decode(space->model, index, values);
}

void statespace_start(const StateSpace *space, double *p)
{
    joint_start(space->model, p);
}

Rates statespace_row(const StateSpace *space, size_t index, int *values, Move *room)
{
    statespace_values(space, index, values);
    return joint_row(space->model, index, values, room);
}

/* Whatever its parents do, a variable can step to the states on either side of its own. */
static bool moves_freely(const Variable *var)
{
    int size = var->states.count;
    for (int row = 0; row < rates_table_rows(var); row++) {
        Rates rates = rates_of_row(var, row);
        int from = row % size, missing = (from > 0) + (from + 1 < size);
        for (int m = 0; m < rates.count; m++)
            missing -= abs((int)rates.moves[m].to - from) == 1;
        if (missing)
            return false;
    }
    return true;
}

bool statespace_is_irreducible(const StateSpace *space)
{
    for (int v = 0; v < space->model->count; v++)
        if (!moves_freely(&space->model->vars[v]))
            return false;
    return true;
}

char *statespace_mask(const StateSpace *space)
{
    return memset(alloc_resize(NULL, space->size, 1), 1, space->size);
}

void statespace_restrict(const StateSpace *space, int v, StateSet set, char *mask)
{
    size_t stride = 1, size = (size_t)space->model->vars[v].states.count;
    for (int i = 0; i < v; i++)
        stride *= (size_t)space->model->vars[i].states.count;
    for (size_t base = 0; base < space->size; base += size * stride)
        for (size_t s = 0; s < size; s++)
            if (!set[s])
                for (size_t i = 0; i < stride; i++)
                    mask[base + s * stride + i] = 0;
}
