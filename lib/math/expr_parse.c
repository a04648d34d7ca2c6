#include "math/expr_parse.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/number.h"
#include "base/pattern.h"
#include "math/density.h"

#define IDENTIFIER "[A-Za-z_\\x80-\\xff][\\w.\\x80-\\xff]*+"
#define STRING "\"(?:[^\"]++|\"\")*+\""

typedef enum { NUMBER = 1, WORD, QUOTED, BRACKET, SYMBOL, END } Kind;

typedef struct {
    Place place;
    const char *text, *token, *limit;
    size_t length; /* of the token */
    Kind kind;
    const Vocabulary *vocabulary;
    Text name;
    int depth;
    Expr expr;
} Parser;

enum { CHOICE = 1, EITHER, BOTH, COMPARISON, SUM, PRODUCT, SIGN, POWER };

static const struct {
    const char *symbol;
    int level;
    Op op;
} operators[] = {
    {"+", SUM, OP_ADD},
    {"||", EITHER, OP_OR},
    {"&&", BOTH, OP_AND},
    {"<", COMPARISON, OP_LESS},
    {"<=", COMPARISON, OP_AT_MOST},
    {">", COMPARISON, OP_GREATER},
    {">=", COMPARISON, OP_AT_LEAST},
    {"==", COMPARISON, OP_EQUAL},
    {"!=", COMPARISON, OP_UNEQUAL},
    {"-", SUM, OP_SUBTRACT},
    {"*", PRODUCT, OP_MULTIPLY},
    {"/", PRODUCT, OP_DIVIDE},
    {"^", POWER, OP_POWER},
    {"**", POWER, OP_POWER},
    {"?", CHOICE, OP_CHOOSE},
};

static void advance(Parser *p)
{
    static Pattern *token;
    if (!token)
        token = pattern_anchored("\\s*+(?:((?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)"
                                 "|(" IDENTIFIER ")|(" STRING ")|(\\[(?:[^]\"]++|" STRING ")*+])"
                                 "|(\\*\\*|&&|\\|\\||[<>=!]=|\\S)|())");
    const char *rest = p->token + p->length;
    int group = pattern_match(token, rest, (size_t)(p->limit - rest));
    p->kind = (Kind)group;
    p->token = rest + pattern_start(token, group);
    p->length = pattern_end(token, group) - pattern_start(token, group);
}

static bool at(const Parser *p, const char *word)
{
    return *word == *p->token && strlen(word) == p->length && !memcmp(word, p->token, p->length);
}

static bool accept(Parser *p, const char *word)
{
    if (!at(p, word))
        return false;
    advance(p);
    return true;
}

static const char *hint(const Parser *p)
{
    if (at(p, ","))
        return " (the decimal mark is a point)";
    if (at(p, "="))
        return " (compare numbers with ==, and test a state with [NAME=STATE])";
    if (at(p, "&") || at(p, "|"))
        return " (write && for and, and || for or)";
    return at(p, "[") || at(p, "\"") ? " (it is not closed)" : "";
}

_Noreturn static void unexpected(const Parser *p, const char *wanted)
{
    if (p->kind == END)
        fail_at(p->place, "expected %s at the end of '%.80s'", wanted, p->text);
    fail_at(p->place, "expected %s at '%.20s' in '%.80s'%s", wanted, p->token, p->text, hint(p));
}

static void expect(Parser *p, const char *symbol)
{
    if (!accept(p, symbol))
        unexpected(p, symbol);
}

static void emit(Parser *p, Op op, double number)
{
    expr_push(&p->expr, (Instruction){.op = op, .symbol = 0, .number = number});
}

static void parse_from(Parser *p, int level);

static void parse_call(Parser *p, Op op)
{
    expect(p, "(");
    parse_from(p, CHOICE);
    if (op_arity(op) == 1)
        emit(p, op, 0);
    else if (!at(p, ","))
        unexpected(p, "a second argument");
    while (op_arity(op) == 2 && accept(p, ",")) {
        parse_from(p, CHOICE);
        emit(p, op, 0);
    }
    expect(p, ")");
}

/* Its formula, in which the symbols are the arguments. */
static Expr formula_of(const Density *density)
{
    static Expr formula[DENSITIES];
    static InternTable arguments;
    intern_add(&arguments, "x");
    intern_add(&arguments, "a");
    intern_add(&arguments, "b");
    Expr *own = &formula[density - densities];
    if (!own->count)
        *own = params_parse(COMMAND_LINE, density->formula, &(Params){0}, &arguments);
    return *own;
}

/* As in R's sd = 2. */
static bool at_named_argument(const Parser *p)
{
    const char *next = p->token + p->length + strspn(p->token + p->length, " \t");
    return p->kind == WORD && next[0] == '=' && next[1] != '=';
}

static void parse_density(Parser *p, const Density *density)
{
    enum {
        LEVELS = 4,      /* of nesting, which make room on the stack for its formula */
        MAX_GROWTH = 500 /* steps for each byte of text, as the formula repeats its arguments */
    };
    Expr before = p->expr, argument[DENSITY_ARITY] = {{0}}, formula = formula_of(density);
    int count = 0;
    p->depth += LEVELS;
    expect(p, "(");
    do {
        if (count == DENSITY_ARITY || at_named_argument(p))
            fail_at(p->place,
                    "write %s(%s) without names or further arguments, and its logarithm as "
                    "log(%s(...))",
                    density->name, density->usage, density->name);
        p->expr = (Expr){0};
        parse_from(p, CHOICE);
        argument[count++] = p->expr;
    } while (accept(p, ","));
    expect(p, ")");
    p->depth -= LEVELS;
    if (count < density->required)
        fail_at(p->place, "too few arguments in '%.80s': write %s(%s)", p->text, density->name,
                density->usage);
    p->expr = before;
    for (const Instruction *step = formula.steps; step < formula.steps + formula.count; step++) {
        if (step->op != OP_SYMBOL)
            expr_push(&p->expr, *step);
        else if (step->symbol < count)
            expr_append(&p->expr, argument[step->symbol]);
        else
            emit(p, OP_NUMBER, density->fallback[step->symbol]);
        if (p->expr.count > MAX_GROWTH * (p->limit - p->text))
            fail_at(p->place, "densities are nested too deeply in '%.80s'", p->text);
    }
    for (int i = 0; i < count; i++)
        free(argument[i].steps);
}

/* The token without its quotes or brackets. */
static const char *unwrap(Parser *p)
{
    size_t wrapping = p->kind != WORD;
    p->name.length = 0;
    text_append(&p->name, p->token + wrapping, p->length - 2 * wrapping);
    if (p->kind == QUOTED) {
        char *to = p->name.data;
        for (const char *from = to; *from; from += 1 + (*from == '"'))
            *to++ = *from;
        *to = 0;
    }
    return p->name.data;
}

_Noreturn static void refuse_call(const Parser *p, const char *name)
{
    Text all = {0};
    for (Op op = OP_EXP; op <= OP_MAX; op++) {
        text_add(&all, " ");
        text_add(&all, op_name(op));
    }
    for (int i = 0; i < DENSITIES; i++) {
        text_add(&all, " ");
        text_add(&all, densities[i].name);
    }
    fail_at(p->place,
            "'%.80s' in '%.80s' is not a function: write * for a product, or use one of%s", name,
            p->text, all.data);
}

static void parse_name(Parser *p)
{
    const char *name = unwrap(p);
    advance(p);
    for (Op op = OP_EXP; op <= OP_MAX && at(p, "("); op++)
        if (!strcmp(name, op_name(op))) {
            parse_call(p, op);
            return;
        }
    for (int i = 0; i < DENSITIES && at(p, "("); i++)
        if (!strcmp(name, densities[i].name)) {
            parse_density(p, &densities[i]);
            return;
        }
    if (at(p, "("))
        refuse_call(p, name);
    Instruction step = {.op = OP_NUMBER, .symbol = 0, .number = M_PI};
    if (!p->vocabulary->name(p->vocabulary->context, name, &step) && strcmp(name, "pi") != 0) {
        bool is_time = !strcasecmp(name, "t") || !strcasecmp(name, "time");
        fail_at(p->place, "'%.80s' in '%.80s' is not a finite number, %s or a function%s", name,
                p->text, p->vocabulary->kinds,
                is_time && p->vocabulary->on_time ? p->vocabulary->on_time : "");
    }
    expr_push(&p->expr, step);
}

static void parse_operand(Parser *p)
{
    double number;
    if (p->kind == NUMBER) {
        if (!number_scan(p->token, &number))
            unexpected(p, "a finite number");
        emit(p, OP_NUMBER, number);
        advance(p);
    } else if (p->kind == WORD || p->kind == QUOTED) {
        parse_name(p);
    } else if (p->kind == BRACKET && p->vocabulary->bracket) {
        p->vocabulary->bracket(p->vocabulary->context, unwrap(p), &p->expr);
        advance(p);
    } else if (accept(p, "!")) {
        parse_from(p, SIGN);
        emit(p, OP_NOT, 0);
    } else if (accept(p, "-")) {
        parse_from(p, SIGN);
        emit(p, OP_NEGATE, 0);
    } else if (accept(p, "+")) {
        parse_from(p, SIGN);
    } else if (accept(p, "(")) {
        parse_from(p, CHOICE);
        expect(p, ")");
    } else {
        unexpected(p, "a number");
    }
}

/* Precedence climbing: takes operators of `level` and tighter. */
static void parse_from(Parser *p, int level)
{
    if (++p->depth > EXPR_MAX_DEPTH)
        fail_at(p->place, "an expression is nested past the limit of %d", EXPR_MAX_DEPTH);
    parse_operand(p);
    for (int last = 0;;) {
        size_t i = 0;
        while (i < LENGTH(operators) && !at(p, operators[i].symbol))
            i++;
        if (i == LENGTH(operators) || operators[i].level < level)
            break;
        if (last == COMPARISON && operators[i].level == COMPARISON)
            fail_at(p->place, "comparisons do not chain: write a<x<b as a<x && x<b");
        last = operators[i].level;
        advance(p);
        parse_from(p, last == POWER || last == CHOICE ? last : last + 1);
        if (last == CHOICE) {
            expect(p, ":");
            parse_from(p, CHOICE);
        }
        emit(p, operators[i].op, 0);
    }
    p->depth--;
}

Expr expr_parse(Place place, const char *text, const Vocabulary *vocabulary)
{
    Parser p = {.place = place,
                .text = text,
                .token = text,
                .limit = text + strlen(text),
                .vocabulary = vocabulary};
    advance(&p);
    parse_from(&p, CHOICE);
    if (p.kind != END)
        unexpected(&p, "an operator");
    free(p.name.data);
    return p.expr;
}

bool expr_is_identifier(const char *name)
{
    static Pattern *identifier;
    if (!identifier)
        identifier = pattern_anchored(IDENTIFIER "\\z");
    return pattern_match(identifier, name, strlen(name)) >= 0;
}

typedef struct {
    const Params *params;
    const InternTable *symbols;
} Names;

static bool find_name(void *context, const char *name, Instruction *step)
{
    const Names *names = context;
    int param = intern_find(&names->params->names, name),
        symbol = intern_find(names->symbols, name);
    if (param >= 0)
        *step = (Instruction){.op = OP_NUMBER, .symbol = 0, .number = names->params->values[param]};
    else if (symbol >= 0)
        *step = (Instruction){.op = OP_SYMBOL, .symbol = symbol};
    return param >= 0 || symbol >= 0;
}

Expr params_parse(Place place, const char *text, const Params *params, const InternTable *symbols)
{
    return expr_parse(place, text,
                      &(Vocabulary){.name = find_name,
                                    .bracket = NULL,
                                    .context = &(Names){params, symbols},
                                    .kinds = "a parameter"});
}

double params_constant(Place place, const char *text, const Params *params)
{
    Expr expr = params_parse(place, text, params, &(InternTable){0});
    double value = expr_evaluate(expr, &(double){0});
    free(expr.steps);
    if (!isfinite(value))
        fail_at(place, "'%.80s' is not finite", text);
    return value;
}

void params_set(Params *params, const char *name, double value)
{
    GROW(params->values, params->names.count);
    params->values[intern_add(&params->names, name)] = value;
}

Params params_from_options(List defines)
{
    Params params = {0};
    for (int i = 0; i < defines.count; i++) {
        const char *define = name_normalise(&(Text){0}, defines.item[i]),
                   *equals = strchr(define, '=');
        if (!equals)
            fail_usage("-D needs NAME=VALUE, not '%s'", define);
        char *name = alloc_copy(define, (size_t)(equals - define));
        if (!expr_is_identifier(name))
            fail_usage("'%s' cannot name a parameter: use letters, digits and _", name);
        params_set(&params, name, params_constant(COMMAND_LINE, equals + 1, &params));
        free(name);
    }
    return params;
}
