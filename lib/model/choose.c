#include "model/choose.h"

#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/pattern.h"

static int find(const Model *model, const char *name, bool by_index)
{
    if (by_index && intern_find(&model->names, name) < 0 && *name &&
        !name[strspn(name, "0123456789")] && strtol(name, NULL, 10) < model->count)
        return (int)strtol(name, NULL, 10);
    return model_find(model, COMMAND_LINE, name);
}

VarSet choose_variables(const Choice *choice, const Model *model, bool by_index)
{
    bool *chosen = NEW(bool, (size_t)model->count);
    for (int i = 0; i < choice->names.count; i++)
        chosen[find(model, choice->names.item[i], by_index)] = true;
    for (int i = 0; i < choice->patterns.count; i++) {
        Pattern *pattern = pattern_search(name_normalise(&(Text){0}, choice->patterns.item[i]));
        bool any = false;
        for (int v = 0; v < model->count; v++)
            if (pattern_match(pattern, model->vars[v].name, strlen(model->vars[v].name)) >= 0)
                any = chosen[v] = true;
        if (!any)
            fail_usage("no variable matches '%s'", choice->patterns.item[i]);
    }
    VarSet set = {0};
    for (int v = 0; v < model->count; v++)
        if (chosen[v] || choice->names.count + choice->patterns.count == 0)
            PUSH(set.var, set.count, v);
    free(chosen);
    return set;
}
