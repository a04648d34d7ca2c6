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
/* The whole of a text. */
Condition condition_parse(const Model *model, Place place, const char *text);
/* Whether a text is meant as a condition, and not as a formula. */
bool condition_is_meant(const Model *model, const char *text);
/* Takes STATE|STATE... after the current token. */
Term condition_take_states(Lexer *lexer, const Model *model, int v);
/* Adds the formula that is 1 where the condition holds, and otherwise 0. */
void condition_append(const Model *model, const Condition *condition, Expr *out);
void condition_free(Condition *condition);

/* As they are typed in a condition. */
void condition_write_term(Text *out, const Model *model, int v, int state);
void condition_write_config(Text *out, const Model *model, const Rule *rule, int config);

#endif
