#include "study.h"

#include "base/alloc.h"
#include "model/joint.h"

enum { MAX_JOINT_CELLS = 1 << 24 };

static void add_joint_states(Study *study)
{
    VarSet chosen = study->chosen;
    const Model *shape = joint_shape(study->model, chosen);
    double cells = joint_size(shape);
    if (cells > MAX_JOINT_CELLS)
        fail("the joint table is past the limit of 2^24 rows: choose fewer variables, or leave out "
             "--model to list only the states visited");
    int *state = NEW(int, (size_t)chosen.count), *key = NEW(int, 2 * (size_t)chosen.count);
    for (int cell = 0; cell < (int)cells; cell++, joint_next(shape, state)) {
        for (int i = 0; i < chosen.count; i++) {
            key[2 * i] = chosen.var[i];
            key[2 * i + 1] = state[i];
        }
        totals_cell(study->totals, key, chosen.count);
    }
    free(state);
    free(key);
}

void study_choose(Study *study)
{
    if (study->chosen.count)
        return;
    const Model *model = study->model;
    study->chosen = choose_variables(&study->choice, model, study->declared);
    study->adaptable = false;
    study->lane = NEW(int, (size_t)model->count);
    for (int v = 0; v < model->count; v++)
        study->lane[v] = joint_position(study->chosen, v);
    if (study->declared && study->totals->joint)
        add_joint_states(study);
    else if (study->declared)
        for (int i = 0; i < study->chosen.count; i++)
            totals_add_states(study->totals, model, study->chosen.var[i]);
}
