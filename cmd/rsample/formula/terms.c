#include "formula/terms.h"

#include "base/alloc.h"

/* A guess is enough, so a factor is taken to be positive unless it is a number. */
static int *find_signs(const Tape *tape)
{
    int *sign = NEW(int, (size_t)tape->count);
    sign[tape->count - 1] = 1;
    for (int k = tape->count; k-- > 0;) {
        const Node *n = &tape->node[k];
        Op op = n->step.op;
        for (int i = 0; i < op_arity(op); i++) {
            bool by_negative = (op == OP_MULTIPLY || op == OP_POWER) &&
                               tape->node[n->argument[!i]].step.number < 0;
            bool falls =
                by_negative || op == OP_NEGATE || op == OP_ERFC || (op == OP_SUBTRACT && i);
            int *own = &sign[n->argument[i]];
            *own = COMPARE(*own + (falls ? -sign[k] : sign[k]), 0);
        }
    }
    return sign;
}

Terms terms_new(Tape tape, int dims, const Data *data)
{
    int first = tape.first[BY_DATA], end = tape.first[BY_DATA + 1];
    Terms t = {.tape = tape,
               .dims = dims,
               .columns = data->columns,
               .width = data->columns + (size_t)(end - first),
               .sign = find_signs(&tape)};
    char *room = (char *)NEW(char, ((size_t)tape.count + 1) * sizeof(Taylor));
    t.model = (Taylor *)(room + -(uintptr_t)room % _Alignof(Taylor));
    t.key = NEW(bool, t.width);
    for (int k = end; k < tape.count; k++)
        for (int i = 0; i < op_arity(tape.node[k].step.op); i++)
            if (tape.node[k].argument[i] >= first && tape.node[k].argument[i] < end)
                t.key[t.columns + (size_t)(tape.node[k].argument[i] - first)] = true;
    if (end == tape.count && end > first)
        t.key[t.width - 1] = true;
    t.groups =
        groups_new(data->rows, t.width, sections_tabulate(&tape, dims, data), data->count, t.key);
    return t;
}

static void apply_node(const Terms *t, const Shape *shape, int k)
{
    const Node *n = &t->tape.node[k];
    const int *from = n->argument;
    Function f = {.op = n->step.op,
                  .divided = n->step.symbol == DIVIDED,
                  .sign = t->sign[k],
                  .exponent = t->tape.node[from[1]].step.number};
    taylor_apply(shape, f, &t->model[from[0]], &t->model[from[1]], &t->model[from[2]],
                 &t->model[k]);
}

static size_t group_count(const Terms *t, const Pass *pass)
{
    return groups_at(t->groups, pass->level)->count;
}

static Shape shape_of(const Terms *t, const Pass *pass, size_t first)
{
    return (Shape){.basis = basis_of(t->dims),
                   .order = pass->order,
                   .lanes = (int)MIN(LANES, group_count(t, pass) - first)};
}

void terms_start(const Terms *t, const Pass *pass)
{
    Shape shape = shape_of(t, pass, 0);
    for (int k = 0; k < t->tape.first[BY_BOTH]; k++) {
        Instruction step = t->tape.node[k].step;
        Section section = t->tape.node[k].section;
        Taylor *m = &t->model[k];
        if (section == FIXED) {
            for (int l = 0; l < shape.lanes; l++)
                m->term[0][l] = m->low[l] = m->high[l] = step.op == OP_NUMBER ? step.number : NAN;
            taylor_leaf(&shape, m, LEAF_RANGE);
        } else if (section == BY_VARIABLE && step.op == OP_SYMBOL) {
            for (int l = 0; l < shape.lanes; l++) {
                m->term[0][l] = pass->centre[step.symbol];
                m->low[l] = pass->box.side[step.symbol].from;
                m->high[l] = pass->box.side[step.symbol].to;
            }
            taylor_leaf(&shape, m, 1 + step.symbol);
        } else if (section == BY_VARIABLE) {
            apply_node(t, &shape, k);
        }
    }
}

const Taylor *terms_expand(const Terms *t, const Pass *pass, size_t first)
{
    const Level *level = groups_at(t->groups, pass->level);
    Shape shape = shape_of(t, pass, first);
    bool spread = pass->level > 0 && !pass->estimate;
    const double *low = spread ? level->low : level->mean,
                 *high = spread ? level->high : level->mean;
    for (size_t c = t->columns; c < t->width; c++) {
        if (!t->key[c])
            continue;
        Taylor *m = &t->model[(size_t)t->tape.first[BY_DATA] + c - t->columns];
        for (int l = 0; l < shape.lanes; l++) {
            size_t place = (first + (size_t)l) * t->width + c;
            m->term[0][l] = level->mean[place];
            m->low[l] = low[place];
            m->high[l] = high[place];
        }
        taylor_leaf(&shape, m, spread ? LEAF_GROUP : LEAF_RANGE);
    }
    for (int k = t->tape.first[BY_BOTH]; k < t->tape.count; k++)
        apply_node(t, &shape, k);
    return &t->model[t->tape.count - 1];
}
