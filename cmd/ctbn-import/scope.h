/* The names and parameters of a network, as its settings are taken one after another. */
#ifndef SCOPE_H
#define SCOPE_H

#include "boolean.h"
#include "math/expr_parse.h"
#include "translate.h"

typedef struct {
    const BooleanNetwork *net;
    InternTable theirs; /* the names of the parameters, without $ */
    InternTable taken;  /* all names in the model */
    const char **ours;  /* by parameter: its name in the model */
    int *last;          /* by parameter: the setting that has the last word */
    Params values;      /* by those names, so far */
    int now;            /* the setting at hand; after the last, their count */
    bool symbolic;      /* a parameter was written by name, since this was cleared */
    bool capped;
} Scope;

/* Before the first setting. */
Scope scope_new(const BooleanNetwork *net);
/* A name that is not yet in the model: this one, with as many underscores as that takes. */
const char *scope_fresh_name(Scope *scope, const char *wanted);
/* For a Meaning. A parameter that will change again stands for its value at this point. */
Phrase scope_param(void *scope, const Token *name);
/* Reads an expression without nodes, or only a primary one. Returns its value. */
double scope_constant(Scope *scope, const Token **at, bool primary, Phrase *phrase);

#endif
