#include "model/condition.h"

#include <string.h>

#include "base/alloc.h"
#include "base/pattern.h"

void lexer_start(Lexer *lexer, Place place, const char *line)
{
    lexer->place = place;
    lexer->rest = line;
    lexer->limit = line + strlen(line);
    lexer_advance(lexer);
}

void lexer_advance(Lexer *lexer)
{
    static Pattern *token;
    if (!token) /* one group for each kind of token, in their order */
        token = pattern_anchored("\\s*+(?:([^\\s\"#|=]++)|(\"(?:[^\"]++|\"\")*+\")|(\\|)|(=)"
                                 "|(?=#|\\z))");
    int group = pattern_match(token, lexer->rest, (size_t)(lexer->limit - lexer->rest));
    if (group < 0)
        fail_at(lexer->place, "a quote is not closed");
    lexer->kind = (TokenKind)group;
    lexer->start = lexer->rest + (group ? pattern_start(token, group) : pattern_end(token, 0));
    lexer->rest += pattern_end(token, 0);
    lexer->word.length = 0;
    text_append(&lexer->word, lexer->start,
                lexer->kind == TOKEN_QUOTED ? 0 : (size_t)(lexer->rest - lexer->start));
    if (lexer->kind == TOKEN_QUOTED)
        for (const char *c = lexer->start + 1; c < lexer->rest - 1; c += 1 + (*c == '"'))
            text_append(&lexer->word, c, 1);
}

const char *lexer_name(const Lexer *lexer, const char *role)
{
    if (lexer->kind == TOKEN_END)
        fail_at(lexer->place, "the name of %s is missing", role);
    if (lexer->kind > TOKEN_QUOTED || !lexer->word.length)
        fail_at(lexer->place, "expected the name of %s at '%.40s'", role, lexer->start);
    return lexer->word.data;
}

const char *lexer_ahead(const Lexer *lexer)
{
    return lexer->rest + strspn(lexer->rest, " \t");
}

bool term_admits(const Term *term, int state)
{
    return bsearch(&state, term->states, (size_t)term->count, sizeof state, compare_ints);
}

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
