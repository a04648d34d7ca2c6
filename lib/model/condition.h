/* The words of the model language, and conditions: A=down B=down|degraded. */
#ifndef MODEL_CONDITION_H
#define MODEL_CONDITION_H

#include "model/model.h"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_QUOTED, TOKEN_BAR, TOKEN_EQUALS } TokenKind;

/* Holds one token of a line at a time. */
typedef struct {
    Place place;
    const char *start, *rest, *limit; /* of the token, after it, and of the line */
    TokenKind kind;
    Text word; /* unquoted */
} Lexer;

void lexer_start(Lexer *lexer, Place place, const char *line);
void lexer_advance(Lexer *lexer);
/* The token, which must be a name. */
const char *lexer_name(const Lexer *lexer, const char *role);
/* The character that follows the token, blanks aside. */
const char *lexer_ahead(const Lexer *lexer);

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
bool term_admits(const Term *term, int state);
/* --initial: each variable that the condition names starts uniformly in its states. */
void condition_set_initial(Model *model, const char *text);

#endif
