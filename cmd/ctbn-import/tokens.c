#include "tokens.h"

#include <string.h>

#include "base/alloc.h"
#include "base/intern.h"
#include "base/pattern.h"

enum { MAX_TOKENS = 1 << 26 };

typedef struct {
    size_t count;
    Token *item;
    InternTable texts;
    long comment_line; /* where the comment that is open began, or 0 */
} Tokens;

static void add_token(Tokens *t, TokenKind kind, const char *text, size_t length, Place place)
{
    if (t->count == MAX_TOKENS)
        fail_at(place, "the file is past the limit of 2^26 words");
    if (kind == TOKEN_MARK && ((unsigned char)*text >= 0x80 || !*text))
        fail_at(place, "outside comments and quotes the text must be ASCII: is this an accent in a "
                       "name, or a file in UTF-16?");
    if (kind == TOKEN_MARK && *text == '"')
        fail_at(place, "a quote is not closed on its line");
    int number = intern_add_bytes(&t->texts, text, length);
    PUSH(t->item, t->count, (Token){kind, t->texts.key[number], place});
}

/* Comments are skipped as bytes, as they come in any encoding. */
static void read_line(Tokens *t, const char *line, const char *end, Place place)
{
    enum { COMMENT = TOKEN_END };
    static Pattern *token;
    if (!token) /* one group for each kind of token, in their order */
        token = pattern_anchored(
            "\\s*+(?:(?://"
            "|#(?!(?i)cell\\()).*|((?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?+(?!\\w))|(\\w["
            "\\w.]*+)|\\$(\\w++)"
            "|\"((?:[^\"\\\\]|\\\\.)*+)\"|(&&|\\|\\||[<>=!]=|/(?!\\*)|[^/\\s])|(/\\*)|\\z)");
    while (line < end) {
        if (t->comment_line) {
            const char *close = memmem(line, (size_t)(end - line), "*/", 2);
            t->comment_line = close ? 0 : t->comment_line;
            line = close ? close + 2 : end;
            continue;
        }
        int group = pattern_match(token, line, (size_t)(end - line));
        if (group <= 0)
            return;
        if (group == COMMENT)
            t->comment_line = place.line;
        else
            add_token(t, (TokenKind)group, line + pattern_start(token, group),
                      pattern_end(token, group) - pattern_start(token, group), place);
        line += pattern_end(token, 0);
    }
}

const Token *tokens_read(Input *input)
{
    Tokens t = {0};
    size_t length;
    for (const char *line; (line = input_line(input, &length));)
        read_line(&t, line, line + length, input->place);
    if (t.comment_line)
        fail_at((Place){input->place.file, t.comment_line}, "this comment is not closed");
    PUSH(t.item, t.count, (Token){TOKEN_END, "", input->place});
    input_close(input);
    return t.item;
}

bool token_is(const Token *token, const char *text)
{
    return (token->kind == TOKEN_NAME || token->kind == TOKEN_MARK) &&
           !strcasecmp(token->text, text);
}

bool token_accept(const Token **at, const char *text)
{
    bool found = token_is(*at, text);
    *at += found;
    return found;
}

void token_expect(const Token **at, const char *text)
{
    if (!token_accept(at, text))
        token_refuse(*at, text);
}

void token_refuse(const Token *token, const char *wanted)
{
    if (token->kind == TOKEN_END)
        fail_at(token->place, "expected %s at the end of the file: is it cut short?", wanted);
    if (token_is(token, "#"))
        fail_at(token->place, "#cell counts a population, as in PopMaBoSS, which a model cannot");
    fail_at(token->place, "expected %s at '%s%.40s'", wanted, token->kind == TOKEN_PARAM ? "$" : "",
            token->text);
}
