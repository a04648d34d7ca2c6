#include "parse/formula.h"

#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "math/expr_parse.h"
#include "parse/condition.h"

typedef struct {
    const Model *model;
    Place place;
    const char *role;
    bool has_reading;
} Context;

static int number_symbol(const Model *model, int v)
{
    Symbols *s = model->symbols;
    while (s->number.count <= v)
        PUSH(s->number.var, s->number.count, 0);
    if (s->number.var[v])
        return s->number.var[v] - 1;
    const InternTable *states = &model->vars[v].states;
    double *numbers = NEW(double, (size_t)states->count);
    for (int i = 0; i < states->count; i++)
        if (!number_parse(states->key[i], &numbers[i])) {
            free(numbers);
            return -1;
        }
    s->number.var[v] =
        1 +
        symbols_add(
            s, (Symbol){.kind = SYMBOL_NUMBER, .varies = true, .var = v, .numbers = numbers}, 0);
    return s->number.var[v] - 1;
}

const double *formula_numbers(const Model *model, int v)
{
    int symbol = number_symbol(model, v);
    return symbol < 0 ? NULL : model->symbols->item[symbol].numbers;
}

static void require_constant(const Context *c, const char *what)
{
    if (c->role)
        fail_at(c->place, "%s cannot depend on the state, as '%.80s' does", c->role, what);
}

_Noreturn static void refuse_variable(const Context *c, int v)
{
    const Variable *var = &c->model->vars[v];
    Text test = {0};
    condition_write_term(&test, c->model, v, var->states.count - 1);
    fail_at(c->place,
            "the states of '%.80s' are not numbers, so test one in brackets, as in [%.160s]%s",
            var->name, test.data, model_range_hint(var));
}

static bool find_name(void *context, const char *name, Instruction *step)
{
    const Context *c = context;
    const Symbols *s = c->model->symbols;
    int defined = intern_find(&s->names, name), symbol;
    if (c->has_reading && !strcmp(name, "x")) {
        symbol = c->model->sensors.reading;
    } else if (defined >= 0) {
        symbol = s->definition[defined].symbol;
        if (symbol < 0)
            fail_at(c->place,
                    s->definition[defined].line == c->place.line
                        ? "the let '%.80s' uses itself"
                        : "the let '%.80s' must stand above the lets that use it",
                    name);
    } else {
        int v = strcmp(name, "pi") != 0 ? intern_find(&c->model->names, name) : -1;
        if (v < 0)
            return false;
        require_constant(c, name);
        symbol = number_symbol(c->model, v);
        if (symbol < 0)
            refuse_variable(c, v);
    }
    if (defined >= 0 && s->item[symbol].varies)
        require_constant(c, name);
    *step = (Instruction){.op = OP_SYMBOL, .symbol = symbol};
    return true;
}

static void add_bracket(void *context, const char *text, Expr *out)
{
    const Context *c = context;
    require_constant(c, text);
    Condition condition = condition_parse(c->model, c->place, text);
    condition_append(c->model, &condition, out);
    condition_free(&condition);
}

static Expr parse(Context context, const char *text)
{
    Vocabulary vocabulary = {
        .name = find_name,
        .bracket = add_bracket,
        .context = &context,
        .on_time = ": a model does not read the time, so change a param in steps with --schedule",
        .kinds = context.role ? "a parameter" : "a parameter, a variable, a let"};
    return expr_parse(context.place, text, &vocabulary);
}

Expr formula_parse(const Model *model, Place place, const char *text, const char *role)
{
    Expr expr = symbols_shorten(
        model->symbols, parse((Context){.model = model, .place = place, .role = role}, text));
    return symbols_stabilise(model->symbols, expr);
}

Expr formula_parse_density(const Model *model, Place place, const char *text)
{
    return parse((Context){.model = model, .place = place, .role = NULL, .has_reading = true},
                 text);
}
