#include "matrix/operator.h"

#include "base/alloc.h"
#include "matrix/memory.h"
#include "matrix/spmv_bands.h"
#include "model/joint.h"

enum { STORED_TILE = 1024, MIN_BANDED_STATES = 128, ALIGNMENT = 64 };

static size_t margin(const Operator *op)
{
    return (op->block + BANDS_LANES + 8) / 8 * 8;
}

/* The bytes skipped for alignment are recorded just before the front margin. */
double *vector_new(const Operator *op)
{
    char *base = alloc_zeroed(op->n + 2 * margin(op) + ALIGNMENT / sizeof(double), sizeof(double));
    char *aligned = base + ALIGNMENT - (uintptr_t)base % ALIGNMENT;
    aligned[-1] = (char)(aligned - base);
    return (double *)aligned + margin(op);
}

void vector_free(const Operator *op, double *vector)
{
    if (!vector)
        return;
    char *aligned = (char *)(vector - margin(op));
    free(aligned - aligned[-1]);
}

size_t operator_row(const Operator *op, size_t state, Move *moves)
{
    size_t count = 0;
    if (op->stored[BACKWARD].n) {
        const Sparse *s = &op->stored[BACKWARD];
        for (size_t k = s->start[state]; k < s->start[state + 1]; k++)
            moves[count++] = (Move){s->index[k], s->rate[k]};
        return count;
    }
    joint_decode(op->model, state, op->decoded);
    size_t stride = 1;
    for (int v = 0; v < op->model->count; v++) {
        const Variable *var = &op->model->vars[v];
        int row = model_row(op->model, v, op->decoded);
        size_t base = state - (size_t)op->decoded[v] * stride;
        for (int m = var->first[row]; m < var->first[row + 1]; m++)
            moves[count++] =
                (Move){(uint32_t)(base + var->moves[m].to * stride), var->moves[m].rate};
        stride *= (size_t)var->states.count;
    }
    return count;
}

Sparse operator_gather(const Operator *op, size_t n, RowReader *read, const void *context)
{
    budget_require((double)op->n, 24 * op->nonzeros);
    Sparse s = sparse_new(n, (size_t)op->nonzeros);
    Move *moves = NEW(Move, op->widest);
    for (size_t i = 0, k = 0; i < n; i++) {
        for (size_t m = 0, count = read(context, i, moves); m < count; m++, k++) {
            s.index[k] = moves[m].to;
            s.rate[k] = moves[m].rate;
        }
        s.start[i + 1] = k;
    }
    free(moves);
    return s;
}

static size_t read_own_row(const void *op, size_t state, Move *moves)
{
    return operator_row(op, state, moves);
}

static void set_up(Operator *op, Direction direction)
{
    bool banded = op->n >= MIN_BANDED_STATES;
    if (banded && !op->has_matrix)
        op->bands[direction] = bands_of_model(op->model, direction == FORWARD, op->nonzeros);
    if (op->bands[direction])
        return;
    if (!op->stored[BACKWARD].n)
        op->stored[BACKWARD] = operator_gather(op, op->n, read_own_row, op);
    if (direction == FORWARD)
        op->stored[FORWARD] = sparse_transpose(&op->stored[BACKWARD]);
    if (banded && op->has_matrix)
        op->bands[direction] = bands_of_matrix(&op->stored[direction], op->block);
    if (op->bands[direction] && direction == FORWARD)
        sparse_free(&op->stored[FORWARD]);
}

size_t operator_prepare(Operator *op, Direction direction)
{
    if (!op->ready[direction])
        set_up(op, direction);
    op->ready[direction] = true;
    return op->bands[direction] ? bands_tiles(op->bands[direction]) : (op->n - 1) / STORED_TILE + 1;
}

Range operator_multiply(const Operator *op, Direction direction, size_t tile, const double *x,
                        double *y)
{
    if (op->bands[direction])
        return bands_multiply(op->bands[direction], tile, x, y);
    const Sparse *s = &op->stored[direction];
    Range range = {tile * STORED_TILE, MIN((tile + 1) * STORED_TILE, op->n)};
    for (size_t i = range.from; i < range.to; i++)
        y[i] = sparse_dot(s, s->start[i], s->start[i + 1], x);
    return range;
}

double operator_cost(Operator *op)
{
    operator_prepare(op, FORWARD);
    return 50 + (op->bands[FORWARD] ? 0.1 : 0.5) * op->nonzeros + 0.5 * (double)op->n;
}

static void sum_rows(Operator *op)
{
    double *ones = vector_new(op);
    for (size_t i = 0; i < op->n; i++)
        ones[i] = 1;
    const Sparse *s = &op->stored[BACKWARD];
    size_t tiles = op->has_matrix ? 0 : operator_prepare(op, BACKWARD);
    for (size_t tile = 0; tile < tiles; tile++)
        operator_multiply(op, BACKWARD, tile, ones, op->exit);
    for (size_t i = 0; op->has_matrix && i < op->n; i++) {
        op->exit[i] = sparse_dot(s, s->start[i], s->start[i + 1], ones);
        op->widest = MAX(op->widest, s->start[i + 1] - s->start[i]);
    }
    vector_free(op, ones);
}

Operator *operator_new(const Model *model, const Sparse *matrix)
{
    Operator *op = NEW(Operator, 1);
    *op = (Operator){(size_t)joint_size(model), .model = model, .has_matrix = matrix->n > 0,
                     .decoded = NEW(int, (size_t)model->count), .stored[BACKWARD] = *matrix};
    op->block = op->has_matrix && model->count == 1 ? 256 : bands_block(model);
    op->nonzeros = op->has_matrix ? (double)sparse_count(matrix) : joint_moves(model);
    for (int v = 0; !op->has_matrix && v < model->count; v++)
        op->widest += (size_t)model->vars[v].states.count - 1;
    op->exit = vector_new(op);
    sum_rows(op);
    return op;
}

void operator_free(Operator *op)
{
    for (Direction direction = FORWARD; direction <= BACKWARD; direction++) {
        bands_free(op->bands[direction]);
        sparse_free(&op->stored[direction]);
    }
    vector_free(op, op->exit);
    free(op->decoded);
    free(op);
}
