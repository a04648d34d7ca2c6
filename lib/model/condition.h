/* Conditions on states: A=down B=down|degraded. */
#ifndef MODEL_CONDITION_H
#define MODEL_CONDITION_H

#include "model/lexer.h"
#include "model/model.h"

typedef struct {
    int var, count;
    int *states;
} Term;

typedef struct {
    int count;
    Term *terms; /* by rising variable */
} Condition;

/* Takes terms for as long as they follow; there must be one. */
Condition condition_take(Lexer *lexer, const Model *model);
/* The whole of an option's argument. */
Condition condition_parse(const Model *model, const char *text);
/* --initial: each variable that the condition names starts uniformly in its states. */
void condition_set_initial(Model *model, const char *text);

#endif
