/* ctbn-amalgamate: the joint intensity matrix of a model. */
#include "base/alloc.h"
#include "matrix.h"
#include "model/choose.h"
#include "model/condition.h"
#include "model/joint.h"
#include "model/parse.h"

static int *clamped_states(const Model *model, List clamps)
{
    int *held = NEW(int, (size_t)model->count);
    for (int v = 0; v < model->count; v++)
        held[v] = -1;
    for (int i = 0; i < clamps.count; i++) {
        Condition clamp = condition_parse(model, clamps.item[i]);
        for (const Term *term = clamp.terms; term < clamp.terms + clamp.count; term++) {
            if (term->count > 1 || held[term->var] >= 0)
                fail_usage("--clamp holds '%s' at one state, not several",
                           model->vars[term->var].name);
            held[term->var] = term->states[0];
        }
    }
    return held;
}

int main(int argc, char **argv)
{
    Choice keep = {0};
    List clamps = {0}, defines = {0};
    bool dense = false;
    const Option options[] = {
        {0, "keep", "NAME", "only this variable and its ancestors (repeatable)", option_list,
         &keep.names},
        {0, "clamp", "CONDITION", "hold variables at a state and drop them", option_list, &clamps},
        {0, "dense", NULL, "write a square CSV table (default: Matrix Market)", option_flag,
         &dense},
        OPTION_DEFINE(&defines),
        {0},
    };
    const Tool tool = {"ctbn-amalgamate",
                       "[options] [MODEL]",
                       "Write the joint intensity matrix of a model.",
                       "ctbn-amalgamate weather.ctbn | ctbn-expm -t 0:10:0.5",
                       1,
                       options};
    const char *path = options_parse(&tool, argc, argv).item[0];

    Model *model = model_read(path, defines);
    int *held = clamped_states(model, clamps);
    VarSet kept = joint_ancestors(model, choose_variables(&keep, model, true), held,
                                  NEW(bool, (size_t)model->count));
    if (!kept.count)
        fail_usage("--clamp leaves no variable");
    Model *part = joint_part(model, kept, held);
    if (dense)
        matrix_write_table(part);
    else
        matrix_write_market(part);
    return 0;
}
