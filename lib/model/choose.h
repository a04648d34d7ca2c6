/* Choosing variables on the command line. */
#ifndef MODEL_CHOOSE_H
#define MODEL_CHOOSE_H

#include "base/options.h"
#include "model/model.h"

typedef struct {
    List names, patterns;
} Choice;

#define OPTION_VAR(choice)                                                                         \
    {                                                                                              \
        0, "var", "NAME", "report this variable (repeatable; default: all)", option_list,          \
            &(choice)->names                                                                       \
    }
#define OPTION_MATCH(choice)                                                                       \
    {                                                                                              \
        0, "match", "REGEX", "report the variables whose names match", option_list,                \
            &(choice)->patterns                                                                    \
    }

/* In the model's order; all of them if nothing is chosen. With `by_index`, a number that is no
 * variable's name counts from 0. */
VarSet choose_variables(const Choice *choice, const Model *model, bool by_index);

#endif
