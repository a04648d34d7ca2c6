/* The model language. Declarations take effect as they are read; cim and initial lines wait for the
 * end of the file, so that they may name what is declared below them. */
#include "model/parse.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/pattern.h"
#include "csv/stream.h"
#include "math/expr.h"
#include "model/cases.h"
#include "model/rates.h"

#define BLANKS " \t\f\v"
#define MAX_RATE 1e300

typedef enum { ROW, PARAM, VARIABLE, CIM, INITIAL } Keyword;

typedef struct {
    int from, to;
    double rate;
    long line;
} Entry;

typedef struct {
    long line;
    Cases cims, initials;
} Draft;

typedef struct {
    Model *model;
    Draft *drafts; /* one for each variable */
    Params params, overrides;
    Lexer lexer;
    Text scratch;
    double budget;
    struct {
        int var; /* or -1 outside a cim block */
        int matrix_rows, count;
        Entry *entries;
        Place place;
    } block;
} Reader;

static bool is_arrow_row(const Lexer *lexer)
{
    const char *ahead = lexer_ahead(lexer);
    return ahead[0] == '-' && ahead[1] == '>';
}

static Keyword keyword_of(const Lexer *lexer)
{
    static const char *const words[] = {"", "param", "variable", "cim", "initial"};
    if (lexer->kind == TOKEN_WORD && !is_arrow_row(lexer))
        for (Keyword k = PARAM; k <= INITIAL; k++)
            if (!strcasecmp(lexer->word.data, words[k]))
                return k;
    return ROW;
}

/* The line from the current token up to any comment. */
static char *rest_of_line(Reader *r)
{
    r->scratch.length = 0;
    text_append(&r->scratch, r->lexer.start, strcspn(r->lexer.start, "#"));
    return r->scratch.data;
}

static double nonnegative(Reader *r, const char *text, const char *what)
{
    double value = expr_constant(r->lexer.place, text, &r->params);
    if (value < 0 || value > MAX_RATE)
        fail_at(r->lexer.place, "the %s '%.80s' is %s", what, text,
                value < 0 ? "negative" : "past the limit of 1e300");
    return value;
}

static void read_param(Reader *r)
{
    Lexer *lexer = &r->lexer;
    char *name = alloc_copy(lexer_name(lexer, "a parameter"), lexer->word.length);
    if (intern_find(&r->params.names, name) >= 0)
        fail_at(lexer->place, "parameter '%.80s' is declared twice", name);
    lexer_advance(lexer);
    if (lexer->kind == TOKEN_EQUALS)
        lexer_advance(lexer);
    int given = intern_find(&r->overrides.names, name);
    params_set(&r->params, lexer->place, name,
               given >= 0 ? r->overrides.values[given]
                          : expr_constant(lexer->place, rest_of_line(r), &r->params));
    free(name);
}

static void read_variable(Reader *r)
{
    Lexer *lexer = &r->lexer;
    int count = r->model->count, v = model_add_variable(r->model, lexer_name(lexer, "a variable"));
    Variable *var = &r->model->vars[v];
    if (v < count)
        fail_at(lexer->place, "variable '%.80s' is declared twice", var->name);
    PUSH(r->drafts, count, (Draft){.line = lexer->place.line});
    lexer_advance(lexer);
    do {
        int before = var->states.count;
        if (intern_add(&var->states, lexer_name(lexer, "a state")) < before)
            fail_at(lexer->place, "state '%.80s' is declared twice", lexer->word.data);
        lexer_advance(lexer);
    } while (lexer->kind != TOKEN_END);
}

/* "NAME [| CONDITION]" after cim or initial. */
static int read_heading(Reader *r, Keyword keyword)
{
    Lexer *lexer = &r->lexer;
    int v = model_find(r->model, lexer->place, lexer_name(lexer, "a variable"));
    Case heading = {.line = lexer->place.line};
    lexer_advance(lexer);
    if (lexer->kind == TOKEN_BAR) {
        lexer_advance(lexer);
        heading.condition = condition_take(lexer, r->model);
    }
    for (int i = 0; i < heading.condition.count; i++)
        if (heading.condition.terms[i].var == v)
            fail_at(lexer->place, "'%.80s' cannot be its own parent", r->model->vars[v].name);
    if (keyword == CIM && lexer->kind != TOKEN_END)
        fail_at(lexer->place, "expected | VARIABLE=STATE or the end of the line at '%.40s'",
                lexer->start);
    Cases *cases = keyword == CIM ? &r->drafts[v].cims : &r->drafts[v].initials;
    PUSH(cases->item, cases->count, heading);
    cases_spend(&r->budget, r->model->vars[v].states.count, lexer->place);
    return v;
}

static void read_initial(Reader *r)
{
    int v = read_heading(r, INITIAL), blocks = r->drafts[v].initials.count - 1, count = 0;
    Variable *var = &r->model->vars[v];
    int size = var->states.count, stored = blocks * size;
    double sum = 0;
    for (char *rest = rest_of_line(r), *word; (word = strtok_r(rest, BLANKS, &rest)); count++) {
        PUSH(var->start, stored, nonnegative(r, word, "probability"));
        sum += var->start[stored - 1];
    }
    if (count != size)
        fail_at(r->lexer.place, "'%.80s' needs %d probabilities, not %d", var->name, size, count);
    if (fabs(sum - 1) > 0.01 + 1e-12)
        fail_at(r->lexer.place, "the probabilities sum to %g, not 1", sum);
    for (int s = 0; s < size; s++)
        var->start[blocks * size + s] /= sum;
}

static void add_entry(Reader *r, int from, int to, const char *text)
{
    Entry entry = {from, to, nonnegative(r, text, "rate"), r->lexer.place.line};
    PUSH(r->block.entries, r->block.count, entry);
}

static void read_arrow_row(Reader *r)
{
    Lexer *lexer = &r->lexer;
    int from = model_find_state(r->model, lexer->place, r->block.var, lexer_name(lexer, "a state"));
    lexer->rest = lexer_ahead(lexer) + 2;
    lexer_advance(lexer);
    int to = model_find_state(r->model, lexer->place, r->block.var, lexer_name(lexer, "a state"));
    if (from == to)
        fail_at(lexer->place, "a state cannot move to itself");
    lexer_advance(lexer);
    add_entry(r, from, to, rest_of_line(r));
}

static void read_matrix_row(Reader *r)
{
    const Variable *var = &r->model->vars[r->block.var];
    Place place = r->lexer.place;
    int from = r->block.matrix_rows++, size = var->states.count, to = 0;
    char *rest = rest_of_line(r);
    if (strstr(rest, "->"))
        fail_at(place, "write a move as FROM -> TO RATE, with spaces around the arrow");
    if (from >= size)
        fail_at(place, "expected a keyword: the matrix of '%.80s' has its %d rows", var->name,
                size);
    double diagonal = NAN, sum = 0;
    for (char *word; (word = strtok_r(rest, BLANKS, &rest)); to++) {
        if (to != from && !strcmp(word, "."))
            fail_at(place, "a dot stands only on the diagonal");
        if (to != from) {
            add_entry(r, from, to, word);
            sum += r->block.entries[r->block.count - 1].rate;
        } else if (strcmp(word, ".") != 0) {
            diagonal = expr_constant(place, word, &r->params);
        }
    }
    if (to != size)
        fail_at(place, "a row of '%.80s' needs %d entries, not %d", var->name, size, to);
    if (fabs(diagonal + sum) > (0.01 + 1e-12) * sum)
        fail_at(place, "the diagonal is %g but the row's rates sum to %g: write %g or a dot",
                diagonal, sum, 0 - sum);
}

static void read_row(Reader *r)
{
    bool arrow = is_arrow_row(&r->lexer);
    if (arrow ? r->block.matrix_rows : r->block.count && !r->block.matrix_rows)
        fail_at(r->lexer.place,
                "expected a keyword, or a row in the form of the one above, at '%.40s'",
                r->lexer.start);
    if (arrow)
        read_arrow_row(r);
    else
        read_matrix_row(r);
}

static int compare_entries(const void *a, const void *b)
{
    const Entry *x = a, *y = b;
    return x->from != y->from ? x->from - y->from
           : x->to != y->to   ? x->to - y->to
                              : COMPARE(x->line, y->line);
}

static void close_block(Reader *r)
{
    if (r->block.var < 0)
        return;
    Variable *var = &r->model->vars[r->block.var];
    if (r->block.matrix_rows && r->block.matrix_rows != var->states.count)
        fail_at(r->block.place, "the matrix of '%.80s' needs %d rows, not %d", var->name,
                var->states.count, r->block.matrix_rows);
    Entry *entries = r->block.entries;
    if (r->block.count)
        qsort(entries, (size_t)r->block.count, sizeof *entries, compare_entries);
    for (int from = 0, i = 0; from < var->states.count; from++) {
        for (; i < r->block.count && entries[i].from == from; i++) {
            if (i && entries[i - 1].from == from && entries[i - 1].to == entries[i].to)
                fail_at((Place){r->block.place.file, entries[i].line},
                        "this move already has a rate, on line %ld", entries[i - 1].line);
            rates_add_move(var, entries[i].to, entries[i].rate);
        }
        rates_end_row(var);
    }
    r->block.var = -1;
    r->block.count = r->block.matrix_rows = 0;
}

/* Returns the other lines, each terminated; one that is spent is left empty. */
static Text read_declarations(Reader *r, Input *input)
{
    Text waiting = {0}, normal = {0};
    bool in_block = false;
    size_t length;
    for (const char *line; (line = input_line(input, &length));) {
        pattern_require_utf8(input->place, line, length);
        line = name_normalise(&normal, line);
        lexer_start(&r->lexer, input->place, line);
        Keyword keyword = keyword_of(&r->lexer);
        bool blank = r->lexer.kind == TOKEN_END;
        if (keyword == ROW && !blank && !in_block)
            fail_at(input->place, "expected param, variable, cim or initial at '%.40s'",
                    r->lexer.start);
        in_block = keyword == CIM || (in_block && keyword == ROW);
        bool spent = blank || keyword == PARAM || keyword == VARIABLE;
        text_append(&waiting, spent ? "" : line, spent ? 1 : strlen(line) + 1);
        if (waiting.length > 1 << 30)
            fail_at(input->place, "the model is past the limit of 1 GiB");
        lexer_advance(&r->lexer);
        if (keyword == PARAM)
            read_param(r);
        else if (keyword == VARIABLE)
            read_variable(r);
    }
    free(normal.data);
    return waiting;
}

static void read_laws(Reader *r, const Text *lines, Place place)
{
    for (size_t at = 0; at < lines->length; at += strlen(lines->data + at) + 1) {
        place.line++;
        if (!lines->data[at])
            continue;
        lexer_start(&r->lexer, place, lines->data + at);
        Keyword keyword = keyword_of(&r->lexer);
        if (keyword == ROW) {
            read_row(r);
            continue;
        }
        close_block(r);
        lexer_advance(&r->lexer);
        r->block.place = place;
        if (keyword == CIM)
            r->block.var = read_heading(r, CIM);
        else
            read_initial(r);
    }
    close_block(r);
}

static void resolve(Reader *r, const char *file, bool rates)
{
    Model *model = r->model;
    for (int v = 0; v < model->count; v++) {
        Variable *var = &model->vars[v];
        Draft *draft = &r->drafts[v];
        if (rates && !draft->cims.count)
            fail_at((Place){file, draft->line}, "variable '%.80s' has no cim", var->name);
        if (rates)
            var->cim = cases_resolve(&draft->cims, model, v, "cim", file, &r->budget);
        if (draft->initials.count) {
            draft->line = draft->initials.item[0].line;
            var->initial = cases_resolve(&draft->initials, model, v, "initial", file, &r->budget);
        }
    }
    int stuck, *order = model_start_order(model, &stuck);
    if (!order)
        fail_at((Place){file, r->drafts[stuck].line},
                "the initial lines form a cycle through '%.80s'", model->vars[stuck].name);
    free(order);
}

Model *model_parse(Input *input, List defines, bool rates)
{
    Reader r = {NEW(Model, 1), NEW(Draft, 1), .overrides = params_from_options(defines),
                .budget = MODEL_MAX_ROWS, .block.var = -1};
    Place file = input->place;
    Text waiting = read_declarations(&r, input);
    if (!r.model->count)
        fail_at(input->place, "the model declares no variable");
    for (int i = 0; i < r.overrides.names.count; i++)
        if (intern_find(&r.params.names, r.overrides.names.key[i]) < 0)
            fail_usage("-D: %s has no parameter '%s'", file.file, r.overrides.names.key[i]);
    read_laws(&r, &waiting, file);
    resolve(&r, file.file, rates);
    free(waiting.data);
    free(r.drafts);
    free(r.block.entries);
    input_close(input);
    return r.model;
}

Model *model_read(const char *path, List defines)
{
    Input *input = input_open(path);
    Stream stream = stream_of_text(input);
    if (stream != STREAM_MODEL && stream != STREAM_UNKNOWN)
        stream_refuse((Place){input->place.file, 1}, stream, "a model");
    return model_parse(input, defines, true);
}
