#include "study.h"

#include "base/alloc.h"

enum { MAX_JOINT_CELLS = 1 << 24 };

static void add_joint_states(Study *study)
{
    VarSet chosen = study->chosen;
    const Variable *vars = study->model->vars;
    double cells = 1;
    int *key = NEW(int, 2 * (size_t)chosen.count);
    for (int i = 0; i < chosen.count; i++) {
        cells *= vars[chosen.var[i]].states.count;
        key[2 * i] = chosen.var[i];
    }
    if (cells > MAX_JOINT_CELLS)
        fail("the joint table is past the limit of 2^24 rows: choose fewer variables, or leave out "
             "--model to list only the states visited");
    for (int cell = 0; cell < (int)cells; cell++) {
        totals_cell(study->totals, key, chosen.count);
        for (int i = 0; i < chosen.count && ++key[2 * i + 1] == vars[key[2 * i]].states.count; i++)
            key[2 * i + 1] = 0;
    }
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
