#include "model/condition.h"

#include <string.h>

#include "base/alloc.h"

static Term take_term(Lexer *lexer, const Model *model)
{
    Term term = {.var = model_find(model, lexer->place, lexer_name(lexer, "a variable"))};
    const char *name = model->vars[term.var].name;
    lexer_advance(lexer);
    if (lexer->kind != TOKEN_EQUALS)
        fail_at(lexer->place, "expected =STATE after '%.80s'", name);
    do {
        lexer_advance(lexer);
        int state = model_find_state(model, lexer->place, term.var, lexer_name(lexer, "a state"));
        PUSH(term.states, term.count, state);
        lexer_advance(lexer);
    } while (lexer->kind == TOKEN_BAR);
    qsort(term.states, (size_t)term.count, sizeof(int), compare_ints);
    for (int i = 1; i < term.count; i++)
        if (term.states[i] == term.states[i - 1])
            fail_at(lexer->place, "a condition names a state of '%.80s' twice", name);
    return term;
}

Condition condition_take(Lexer *lexer, const Model *model)
{
    Condition condition = {0};
    do {
        Term term = take_term(lexer, model);
        PUSH(condition.terms, condition.count, term);
    } while (*lexer_ahead(lexer) == '=' && lexer_ahead(lexer)[1] != '=');
    qsort(condition.terms, (size_t)condition.count, sizeof(Term), compare_ints);
    for (int i = 1; i < condition.count; i++)
        if (condition.terms[i].var == condition.terms[i - 1].var)
            fail_at(lexer->place, "a condition names '%.80s' twice: join its states with |",
                    model->vars[condition.terms[i].var].name);
    return condition;
}

Condition condition_parse(const Model *model, const char *text)
{
    Lexer lexer = {0};
    lexer_start(&lexer, COMMAND_LINE, text);
    Condition condition = condition_take(&lexer, model);
    if (*lexer.start)
        fail_usage("expected VARIABLE=STATE at '%s' in '%s'", lexer.start, text);
    free(lexer.word.data);
    return condition;
}

void condition_set_initial(Model *model, const char *text)
{
    Condition condition = condition_parse(model, text);
    for (const Term *term = condition.terms; term < condition.terms + condition.count; term++) {
        Variable *var = &model->vars[term->var];
        var->initial = rule_make(model, NULL, 0);
        var->start = NEW(double, (size_t)var->states.count);
        for (int i = 0; i < term->count; i++)
            var->start[term->states[i]] = 1.0 / term->count;
    }
}
