#include "model/formula.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/number.h"
#include "math/expr_parse.h"
#include "model/condition.h"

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
        1 + symbols_add(s, (Symbol){SYMBOL_NUMBER, true, .var = v, .numbers = numbers}, 0);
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

static bool find_name(void *context, const char *name, Step *step)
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
    *step = (Step){OP_SYMBOL, symbol};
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
    Vocabulary vocabulary = {find_name, add_bracket, &context,
                             context.role ? "a parameter" : "a parameter, a variable, a let"};
    return expr_parse(context.place, text, &vocabulary);
}

Expr formula_parse(const Model *model, Place place, const char *text, const char *role)
{
    return symbols_shorten(model->symbols, parse((Context){model, place, role}, text));
}

Expr formula_parse_density(const Model *model, Place place, const char *text)
{
    return parse((Context){model, place, NULL, true}, text);
}

Program program_make(const Model *model, VarSet roots, double most)
{
    Program program = {symbols_closure(model->symbols, roots, most)};
    program.var = NEW(int, (size_t)MAX(program.symbols.count, 0));
    for (int i = 0; i < program.symbols.count; i++) {
        const Symbol *symbol = &model->symbols->item[program.symbols.var[i]];
        program.var[i] = symbol->kind == SYMBOL_FORMULA ? -1 : symbol->var;
        if (program.var[i] >= 0 && model->origin) {
            program.var[i] = varset_position((VarSet){model->count, model->origin}, symbol->var);
            ASSERT(program.var[i] >= 0);
        }
    }
    return program;
}

void program_run(const Model *model, const Program *program, const int *state, double *value)
{
    for (int i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &model->symbols->item[program->symbols.var[i]];
        value[program->symbols.var[i]] = program->var[i] < 0
                                             ? expr_evaluate(symbol->expr, value)
                                             : symbol_in_state(symbol, state[program->var[i]]);
    }
}

VarSet program_variables(const Program *program)
{
    VarSet set = {0, NEW(int, 1)};
    for (int i = 0; i < program->symbols.count; i++)
        if (program->var[i] >= 0)
            PUSH(set.var, set.count, program->var[i]);
    varset_sort(&set);
    return set;
}

void program_free(Program *program)
{
    free(program->symbols.var);
    free(program->var);
}

VarSet formula_variables(const Model *model, VarSet symbols)
{
    Program program = program_make(model, symbols, INFINITY);
    VarSet variables = program_variables(&program);
    program_free(&program);
    return variables;
}

/* The lets come first, as they sum up the rest. */
const char *program_describe(const Model *model, const Program *program, const int *state)
{
    enum { ENOUGH = 160 /* bytes */ };
    const Symbols *s = model->symbols;
    double *value = alloc_copy(s->value, (size_t)s->count * sizeof *value);
    program_run(model, program, state, value);
    VarSet vars = program_variables(program);
    Text out = {0};
    text_add(&out, vars.count ? " when" : "");
    for (int i = 0; i < s->names.count && out.length < ENOUGH; i++)
        if (varset_position(program->symbols, s->definition[i].symbol) >= 0) {
            text_add(&out, " ");
            name_add_word(&out, s->names.key[i]);
            text_add(&out, "=");
            text_add_number(&out, value[s->definition[i].symbol]);
        }
    int shown = 0;
    for (; shown < vars.count && out.length < ENOUGH; shown++) {
        text_add(&out, " ");
        condition_write_term(&out, model, vars.var[shown], state[vars.var[shown]]);
    }
    text_add(&out, shown < vars.count ? " ..." : "");
    return out.data;
}
