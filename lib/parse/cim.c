#include "parse/cim.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/number.h"
#include "base/pattern.h"
#include "model/rates.h"
#include "parse/formula.h"

static Entry read_rate(Reader *r, const char *text, const char *from, const char *to)
{
    Entry entry = {0};
    entry.rate = reader_amount(r, text, "rate", &entry.formula);
    if (!r->spans || entry.formula.expr.count || entry.rate == 0)
        return entry;
    Text name = {0};
    const char *parts[] = {r->model->vars[r->block.var].name,
                           " ",
                           from,
                           "->",
                           to,
                           r->heading.length ? " " : "",
                           r->heading.data};
    for (size_t i = 0; i < LENGTH(parts); i++)
        text_add(&name, parts[i]);
    reader_mark(r, (Span){.kind = SPAN_RATE, .name = name.data, .value = entry.rate}, text);
    return entry;
}

static const char *state_name(const Reader *r, int state)
{
    const InternTable *states = &r->model->vars[r->block.var].states;
    return states->key[MIN(state, states->count - 1)];
}

static void add_entry(Reader *r, int from, int to, Entry entry)
{
    entry.from = from;
    entry.to = to;
    PUSH(r->block.entries, r->block.count, entry);
}

/* Reads the +1 or -2 of a step, with the variable's name before it, and moves on to the rate. */
static double read_stride(Reader *r, const char *text)
{
    static Pattern *stride;
    if (!stride)
        stride = pattern_anchored("\\h*+([-+])\\h*+(\\d{1,9}+)(?=\\h)");
    const Variable *var = &r->model->vars[r->block.var];
    Text name = {0};
    name_add_word(&name, var->name);
    size_t length = *text == '"' && *name.data != '"' ? name.length + 2 : name.length;
    bool named =
        !strncmp(text + (length > name.length), name.data, name.length) && strlen(text) >= length;
    if (!named || pattern_match(stride, text + length, strlen(text + length)) < 0)
        fail_at(r->lexer.place, "write a step as %.80s -> %.80s+1 RATE", name.data, name.data);
    free(name.data);
    text += length;
    double size = strtod(text + pattern_start(stride, 2), NULL);
    if (size == 0)
        fail_at(r->lexer.place, "a state cannot move to itself");
    r->lexer.rest = text + pattern_end(stride, 0);
    lexer_advance(&r->lexer);
    return text[pattern_start(stride, 1)] == '-' ? -size : size;
}

/* A step goes by value where the states are numbers, and otherwise by their order. */
static void read_step(Reader *r)
{
    const char *arrow = lexer_ahead(&r->lexer);
    double stride = read_stride(r, arrow + 2 + strspn(arrow + 2, READER_BLANKS));
    const Variable *var = &r->model->vars[r->block.var];
    const double *numbers = formula_numbers(r->model, r->block.var);
    Text target = {0};
    text_add(&target, var->name);
    text_add(&target, stride > 0 ? "+" : "");
    text_add_number(&target, stride);
    Entry entry = read_rate(r, reader_rest(r), var->name, target.data);
    free(target.data);
    int size = var->states.count, before = r->block.count;
    cases_spend(&r->budget, size, r->lexer.place);
    InternTable places = {0}; /* needed only where the numbers are out of step with their order */
    for (int from = 0; from < size; from++) {
        double to = from + stride;
        bool inside = to >= 0 && to < size;
        if (numbers && !(inside && numbers[(int)to] == numbers[from] + stride)) {
            for (int s = places.count; s < size; s++)
                if (intern_add_bytes(&places, &(double){numbers[s] + 0.0}, sizeof(double)) != s)
                    fail_at(r->lexer.place, "two states of '%.80s' are the number %g", var->name,
                            numbers[s]);
            to = intern_find_bytes(&places, &(double){numbers[from] + stride}, sizeof(double));
        }
        if (to >= 0 && to < size && to != from)
            add_entry(r, from, (int)to, entry);
    }
    intern_free(&places);
    if (r->block.count == before)
        fail_at(r->lexer.place, "no two states of '%.80s' are %g apart%s", var->name, fabs(stride),
                model_range_hint(var));
}

static void read_arrow_row(Reader *r)
{
    Lexer *lexer = &r->lexer;
    int v = r->block.var;
    const char *name = lexer_name(lexer, "a state"), *ahead = lexer_ahead(lexer);
    const char *second = strstr(ahead + 2, " -> ");
    if (second && second < ahead + strcspn(ahead, "\"#"))
        fail_at(lexer->place, "a line has one move, and only one variable moves at a time: for a "
                              "reaction, count its firings in a variable and write the species as "
                              "lets, or give ctbn-expm a matrix");
    if (!strcmp(name, r->model->vars[v].name) && model_lookup_state(r->model, v, name) < 0) {
        read_step(r);
        return;
    }
    int from = model_find_state(r->model, lexer->place, v, name);
    lexer->rest = lexer_ahead(lexer) + 2;
    lexer_advance(lexer);
    int to = model_find_state(r->model, lexer->place, v, lexer_name(lexer, "a state"));
    if (from == to)
        fail_at(lexer->place, "a state cannot move to itself");
    lexer_advance(lexer);
    add_entry(r, from, to, read_rate(r, reader_rest(r), state_name(r, from), state_name(r, to)));
}

/* NaN if it varies with the state, and so cannot be checked. */
static double read_diagonal(Reader *r, const char *text)
{
    double value;
    if (number_parse(text, &value))
        return value;
    Expr expr = formula_parse(r->model, r->lexer.place, text, NULL);
    bool varies = symbols_vary(r->model->symbols, expr);
    value = varies ? NAN : expr_evaluate(expr, r->model->symbols->value);
    free(expr.steps);
    if (!varies && !isfinite(value))
        fail_at(r->lexer.place, "'%.80s' is not finite", text);
    return value;
}

static void read_matrix_row(Reader *r)
{
    const Variable *var = &r->model->vars[r->block.var];
    Place place = r->lexer.place;
    int from = r->block.matrix_rows++, size = var->states.count, to = 0;
    char *rest = reader_rest(r);
    if (strstr(rest, "->"))
        fail_at(place, "write a move as FROM -> TO RATE, with one state on each side, and spaces "
                       "around the arrow");
    if (from >= size)
        fail_at(place, "expected a keyword: the matrix of '%.80s' has its %d rows", var->name,
                size);
    double diagonal = NAN, sum = 0;
    for (char *word; (word = reader_word(&rest)); to++) {
        if (to != from && !strcmp(word, "."))
            fail_at(place, "a dot stands only on the diagonal");
        if (to != from) {
            add_entry(r, from, to, read_rate(r, word, state_name(r, from), state_name(r, to)));
            sum += r->block.entries[r->block.count - 1].rate;
        } else if (strcmp(word, ".") != 0) {
            diagonal = read_diagonal(r, word);
            reader_mark(r, (Span){.kind = SPAN_DIAGONAL}, word);
        }
    }
    if (to != size)
        fail_at(place, "a row of '%.80s' needs %d entries, not %d%s", var->name, size, to,
                model_range_hint(var));
    if (fabs(diagonal + sum) > (0.01 + 1e-12) * sum)
        fail_at(place, "the diagonal is %g but the row's rates sum to %g: write %g or a dot",
                diagonal, sum, 0 - sum);
}

void cim_read_row(Reader *r)
{
    bool arrow = reader_at_arrow_row(r);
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
                              : COMPARE(x->formula.line, y->formula.line);
}

/* Until its variable is resolved, the table has a move of rate 1 for each formula. */
static void keep_formulas(Variable *var)
{
    if (var->formulas)
        return;
    var->formulas = NEW(RateFormulas, 1);
    for (int count = 0; count < var->table.move_count;)
        PUSH(var->formulas->formula, count, (Formula){0});
}

static void add_move(Variable *var, const Entry *entry)
{
    bool symbolic = entry->formula.expr.count > 0;
    if (!symbolic && entry->rate == 0)
        return;
    if (symbolic)
        keep_formulas(var);
    if (var->formulas) {
        GROW(var->formulas->formula, var->table.move_count);
        var->formulas->formula[var->table.move_count] = entry->formula;
    }
    rates_add_move(var, entry->to, symbolic ? 1 : entry->rate);
}

void cim_close_block(Reader *r)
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
                fail_at((Place){r->block.place.file, entries[i].formula.line},
                        "this move already has a rate, on line %ld", entries[i - 1].formula.line);
            add_move(var, &entries[i]);
        }
        rates_end_row(var);
    }
    r->block.var = -1;
    r->block.count = r->block.matrix_rows = 0;
}

static void describe_block(const void *owner, int block, Text *out)
{
    const Variable *var = owner;
    for (int from = 0; from < var->states.count; from++) {
        const int *first = var->table.first + block * var->states.count + from;
        for (int m = first[0]; m < first[1]; m++) {
            Expr expr = var->formulas ? var->formulas->formula[m].expr : (Expr){0};
            double numbers[] = {from, var->table.moves[m].to, var->table.moves[m].rate, expr.count};
            text_append(out, numbers, sizeof numbers);
            if (expr.count)
                text_append(out, expr.steps, (size_t)expr.count * sizeof(Instruction));
        }
    }
}

void cim_resolve(Reader *r, int v)
{
    Model *model = r->model;
    Variable *var = &model->vars[v];
    CaseSet set = {.model = model,
                   .name = var->name,
                   .keyword = "cim",
                   .cases = r->drafts[v].cims,
                   .describe = describe_block,
                   .owner = var,
                   .budget = &r->budget};
    long line = set.cases.item[0].line;
    bool sparse = cases_are_sparse(&set);
    int selector = sparse ? cases_selector(&set) : -1;
    if (sparse)
        keep_formulas(var);
    else
        var->cim = cases_resolve(&set);
    RateFormulas *f = var->formulas;
    if (!f)
        return;
    f->moves = var->table;
    f->line = line;
    for (int m = 0; m < f->moves.move_count; m++)
        symbols_collect(model->symbols, f->formula[m].expr, &f->uses);
    f->by_block = !sparse && !f->uses.count;
    f->selector = sparse || f->by_block ? selector : cases_configuration(model->symbols, &var->cim);
    f->configs = sparse ? 0 : var->cim.configs;
    f->block = sparse ? NULL : var->cim.block;
    if (f->selector >= 0)
        PUSH(f->uses.var, f->uses.count, f->selector);
    varset_sort(&f->uses);
    rates_refresh(model, v);
}
