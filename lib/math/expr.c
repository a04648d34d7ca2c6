#include "math/expr.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/number.h"
#include "base/pattern.h"

#define IDENTIFIER "[A-Za-z_\\x80-\\xff][\\w.\\x80-\\xff]*+"

typedef enum { NUMBER = 1, WORD, SYMBOL, END } Kind;

typedef struct {
    Place place;
    const char *text, *token, *limit;
    size_t length; /* of the token */
    Kind kind;
    const Params *params;
    bool has_x;
    int depth;
    Expr expr;
} Parser;

enum { CHOICE = 1, COMPARISON, SUM, PRODUCT, SIGN, POWER };

static const struct {
    const char *symbol;
    int level;
    Op op;
} operators[] = {
    {"<", COMPARISON, OP_LESS},
    {"<=", COMPARISON, OP_AT_MOST},
    {">", COMPARISON, OP_GREATER},
    {">=", COMPARISON, OP_AT_LEAST},
    {"==", COMPARISON, OP_EQUAL},
    {"!=", COMPARISON, OP_UNEQUAL},
    {"+", SUM, OP_ADD},
    {"-", SUM, OP_SUBTRACT},
    {"*", PRODUCT, OP_MULTIPLY},
    {"/", PRODUCT, OP_DIVIDE},
    {"^", POWER, OP_POWER},
    {"**", POWER, OP_POWER},
    {"?", CHOICE, OP_CHOOSE},
};

static const struct {
    const char *name;
    double (*apply)(double);
} functions[] = {
    [OP_EXP] = {"exp", exp},       [OP_LOG] = {"log", log},          [OP_LOG1P] = {"log1p", log1p},
    [OP_EXPM1] = {"expm1", expm1}, [OP_SQRT] = {"sqrt", sqrt},       [OP_ABS] = {"abs", fabs},
    [OP_SIN] = {"sin", sin},       [OP_COS] = {"cos", cos},          [OP_TANH] = {"tanh", tanh},
    [OP_ERF] = {"erf", erf},       [OP_LGAMMA] = {"lgamma", lgamma}, [OP_MIN] = {"min", NULL},
    [OP_MAX] = {"max", NULL},
};

static void advance(Parser *p)
{
    static Pattern *token;
    if (!token)
        token = pattern_anchored("\\s*+(?:((?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)"
                                 "|(" IDENTIFIER ")|(\\*\\*|[<>=!]=|\\S)|())");
    const char *rest = p->token + p->length;
    int group = pattern_match(token, rest, (size_t)(p->limit - rest));
    p->kind = (Kind)group;
    p->token = rest + pattern_start(token, group);
    p->length = pattern_end(token, group) - pattern_start(token, group);
}

static bool at(const Parser *p, const char *word)
{
    return strlen(word) == p->length && !memcmp(word, p->token, p->length);
}

static bool accept(Parser *p, const char *word)
{
    if (!at(p, word))
        return false;
    advance(p);
    return true;
}

_Noreturn static void unexpected(const Parser *p, const char *wanted)
{
    if (p->kind == END)
        fail_at(p->place, "expected %s at the end of '%.80s'", wanted, p->text);
    fail_at(p->place, "expected %s at '%.20s' in '%.80s'%s", wanted, p->token, p->text,
            at(p, ",") ? " (the decimal mark is a point)" : "");
}

static void expect(Parser *p, const char *symbol)
{
    if (!accept(p, symbol))
        unexpected(p, symbol);
}

static void emit(Parser *p, Op op, double number)
{
    PUSH(p->expr.steps, p->expr.count, (Step){op, number});
}

static void parse_from(Parser *p, int level);

static void parse_word(Parser *p)
{
    int param = intern_find_bytes(&p->params->names, p->token, p->length);
    if (param >= 0 || at(p, "pi") || (p->has_x && at(p, "x"))) {
        emit(p, param < 0 && at(p, "x") ? OP_X : OP_NUMBER,
             param < 0 ? M_PI : p->params->values[param]);
        advance(p);
        return;
    }
    for (Op op = OP_EXP; op <= OP_MAX; op++) {
        if (!accept(p, functions[op].name))
            continue;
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
        return;
    }
    fail_at(p->place, "'%.*s' in '%.80s' is not a finite number, a parameter or a function",
            (int)MIN(p->length, 80), p->token, p->text);
}

static void parse_operand(Parser *p)
{
    double number;
    if (p->kind == NUMBER) {
        if (!number_scan(p->token, &number))
            unexpected(p, "a finite number");
        emit(p, OP_NUMBER, number);
        advance(p);
    } else if (p->kind == WORD) {
        parse_word(p);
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
            fail_at(p->place, "comparisons do not chain: write a<x<b as (a<x)*(x<b)");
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

Expr expr_parse(Place place, const char *text, const Params *params, bool has_x)
{
    Parser p = {place, text, text, text + strlen(text), .params = params, .has_x = has_x};
    advance(&p);
    parse_from(&p, CHOICE);
    if (p.kind != END)
        unexpected(&p, "an operator");
    return p.expr;
}

static double apply(Op op, const double *v)
{
    if (isnan(v[0]) || (op_arity(op) == 2 && isnan(v[1])))
        return NAN;
    /* clang-format off */
    switch (op) {
    case OP_NEGATE:   return -v[0];
    case OP_MIN:      return fmin(v[0], v[1]);
    case OP_MAX:      return fmax(v[0], v[1]);
    case OP_ADD:      return v[0] + v[1];
    case OP_SUBTRACT: return v[0] - v[1];
    case OP_MULTIPLY: return v[0] * v[1];
    case OP_DIVIDE:   return v[0] / v[1];
    case OP_POWER:    return pow(v[0], v[1]);
    case OP_LESS:     return v[0] < v[1];
    case OP_AT_MOST:  return v[0] <= v[1];
    case OP_GREATER:  return v[0] > v[1];
    case OP_AT_LEAST: return v[0] >= v[1];
    case OP_EQUAL:    return v[0] == v[1];
    case OP_UNEQUAL:  return v[0] != v[1];
    case OP_CHOOSE:   return v[0] != 0 ? v[1] : v[2];
    default:          return functions[op].apply(v[0]);
    }
    /* clang-format on */
}

double expr_evaluate(const Expr *expr, double x)
{
    double stack[EXPR_STACK] = {0}, *top = stack;
    for (const Step *s = expr->steps; s < expr->steps + expr->count; s++, top++) {
        top -= op_arity(s->op);
        *top = s->op == OP_NUMBER ? s->number : s->op == OP_X ? x : apply(s->op, top);
    }
    return stack[0];
}

double expr_constant(Place place, const char *text, const Params *params)
{
    double value;
    if (number_parse(text, &value))
        return value;
    Expr expr = expr_parse(place, text, params, false);
    value = expr_evaluate(&expr, 0);
    free(expr.steps);
    if (!isfinite(value))
        fail_at(place, "'%.80s' is not finite", text);
    return value;
}

void params_set(Params *params, Place place, const char *name, double value)
{
    static Pattern *identifier;
    if (!identifier)
        identifier = pattern_anchored(IDENTIFIER "\\z");
    if (pattern_match(identifier, name, strlen(name)) < 0)
        fail_at(place, "'%s' cannot name a parameter: use letters, digits and _", name);
    GROW(params->values, params->names.count);
    int number = intern_add(&params->names, name);
    params->values[number] = value;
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
        params_set(&params, COMMAND_LINE, name, expr_constant(COMMAND_LINE, equals + 1, &params));
        free(name);
    }
    return params;
}
