#include "matrix/operator.h"

#include "base/alloc.h"
#include "joint/joint.h"
#include "matrix/memory.h"
#include "matrix/spmv_model.h"
#include "matrix/statespace.h"

enum {
    MIN_BANDED_STATES = 128, /* fewer do not repay the building of bands */
    PLAIN_BLOCK = 64,        /* of the bands of a matrix that has no variables to go by */
    ALIGNMENT = 64           /* bytes: a cache line */
};

/* Each direction is set up when first needed: as bands if it suits them, or else as stored rows. */
typedef struct Store {
    const Model *model;
    Bands *bands[2];
    Sparse stored[2]; /* by target for FORWARD, by source for BACKWARD */
    bool has_matrix;  /* the rates are stored[BACKWARD], not the model's */
    bool borrowed;    /* that matrix is the caller's */
    bool ready[2];
    size_t block; /* of the bands */
    JointReader reader;
} Store;

static size_t margin(const Operator *op)
{
    return (op->store->block + BANDS_LANES + 8) / 8 * 8;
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
    const Sparse *s = &op->store->stored[BACKWARD];
    if (!s->n) {
        joint_seek(&op->store->reader, state);
        return (size_t)joint_row(&op->store->reader, moves).count;
    }
    size_t count = 0;
    for (size_t k = s->start[state]; k < s->start[state + 1]; k++)
        moves[count++] = (Move){s->index[k], s->rate[k]};
    return count;
}

const Sparse *operator_stored_rows(const Operator *op)
{
    return op->store->stored[BACKWARD].n ? &op->store->stored[BACKWARD] : NULL;
}

Sparse rows_gather(size_t n, double most, size_t widest, RowReader *read, const void *context)
{
    memory_require((double)n, 24 * most); /* the rows, and their transpose */
    size_t room = (size_t)most;
    Sparse s = sparse_new(n, room);
    Move *moves = NEW(Move, widest);
    for (size_t i = 0, k = 0; i < n; i++) {
        size_t count = read(context, i, moves);
        if (k + count > room) {
            room = 2 * (k + count);
            memory_require((double)n, 12.0 * (double)room);
            s.index = alloc_resize(s.index, room, sizeof *s.index);
            s.rate = alloc_resize(s.rate, room, sizeof *s.rate);
        }
        for (size_t m = 0; m < count; m++, k++) {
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
    Store *s = op->store;
    bool banded = op->n >= MIN_BANDED_STATES;
    if (banded && !s->has_matrix)
        s->bands[direction] = bands_of_model(s->model, direction == FORWARD, op->nonzeros);
    if (s->bands[direction])
        return;
    if (!s->stored[BACKWARD].n)
        s->stored[BACKWARD] = rows_gather(op->n, op->nonzeros, op->widest, read_own_row, op);
    if (banded && s->has_matrix && direction == BACKWARD)
        s->bands[BACKWARD] = bands_of_matrix(&s->stored[BACKWARD], s->block);
    if (s->has_matrix && direction == FORWARD && s->bands[BACKWARD])
        s->bands[FORWARD] = bands_transpose(s->bands[BACKWARD], op->nonzeros);
    if (direction == FORWARD && !s->bands[FORWARD])
        s->stored[FORWARD] = sparse_transpose(&s->stored[BACKWARD]);
}

size_t operator_prepare(Operator *op, Direction direction)
{
    if (direction == FORWARD && op->store->has_matrix) /* whose bands give those of this one */
        operator_prepare(op, BACKWARD);
    if (!op->store->ready[direction])
        set_up(op, direction);
    op->store->ready[direction] = true;
    return op->store->bands[direction] ? bands_tiles(op->store->bands[direction])
                                       : (op->n - 1) / TILE_STATES + 1;
}

IndexRange operator_tile(const Operator *op, Direction direction, size_t tile)
{
    if (op->store->bands[direction])
        return bands_tile(op->store->bands[direction], tile);
    return (IndexRange){tile * TILE_STATES, MIN((tile + 1) * TILE_STATES, op->n)};
}

void operator_multiply(const Operator *op, Direction direction, IndexRange range, const double *x,
                       double *out)
{
    if (op->store->bands[direction]) {
        bands_multiply(op->store->bands[direction], range, x, out);
        return;
    }
    const Sparse *s = &op->store->stored[direction];
    for (size_t i = range.from; i < range.to; i++)
        out[i - range.from] = sparse_dot(s, s->start[i], s->start[i + 1], x);
}

void operator_weigh_exits(Operator *op, const double *x, double *out)
{
    for (size_t tile = 0, tiles = operator_prepare(op, BACKWARD); tile < tiles; tile++) {
        IndexRange range = operator_tile(op, BACKWARD, tile);
        operator_multiply(op, BACKWARD, range, x, out + range.from);
    }
}

bool operator_is_structured(Operator *op)
{
    if (op->store->model->count == 1)
        return false;
    operator_prepare(op, FORWARD);
    return op->store->bands[FORWARD];
}

double operator_cost(Operator *op)
{
    operator_prepare(op, FORWARD);
    return 50 + (op->store->bands[FORWARD] ? 0.1 : 0.5) * op->nonzeros + 0.5 * (double)op->n;
}

/* The exit rates are the product with a vector of ones. */
static void sum_rows(Operator *op)
{
    double *ones = vector_new(op);
    for (size_t i = 0; i < op->n; i++)
        ones[i] = 1;
    if (op->store->has_matrix) {
        const Sparse *s = &op->store->stored[BACKWARD];
        for (size_t i = 0; i < op->n; i++) {
            op->exit[i] = sparse_dot(s, s->start[i], s->start[i + 1], ones);
            op->widest = MAX(op->widest, s->start[i + 1] - s->start[i]);
        }
    } else {
        operator_weigh_exits(op, ones, op->exit);
    }
    vector_free(op, ones);
}

/* Formulas are too slow to evaluate in each product, so their rows are stored. */
static void store_rows(Operator *op)
{
    Sparse rows = rows_gather(op->n, (double)op->n, op->widest, read_own_row, op);
    if (op->n >= MIN_BANDED_STATES) /* so that like blocks have their bands in one order */
        sparse_sort(&rows);
    op->store->stored[BACKWARD] = rows;
    op->store->has_matrix = true;
}

Operator *operator_new(const StateSpace *space, const Sparse *matrix)
{
    const Model *model = space->model;
    bool has_matrix = matrix->n > 0, has_layout = !space->list && (!has_matrix || model->count > 1);
    ASSERT(!has_matrix || matrix->n == space->size);
    Store *store = NEW(Store, 1);
    *store = (Store){.model = model,
                     .stored[BACKWARD] = *matrix,
                     .has_matrix = has_matrix,
                     .borrowed = has_matrix,
                     .block = has_layout ? bands_block(model) : PLAIN_BLOCK,
                     .reader = joint_reader(model, space->list, false)};
    Operator *op = NEW(Operator, 1);
    *op = (Operator){.n = space->size, .widest = store->reader.widest, .store = store};
    if (!has_matrix && !statespace_is_tabulated(space))
        store_rows(op);
    op->nonzeros = store->has_matrix ? (double)sparse_count(&store->stored[BACKWARD])
                                     : joint_moves(model, NULL);
    op->irreducible = !has_matrix && statespace_is_irreducible(space);
    op->exit = vector_new(op);
    sum_rows(op);
    return op;
}

void operator_free(Operator *op)
{
    for (Direction direction = FORWARD; direction <= BACKWARD; direction++) {
        bands_free(op->store->bands[direction]);
        if (direction == FORWARD || !op->store->borrowed)
            sparse_free(&op->store->stored[direction]);
    }
    vector_free(op, op->exit);
    joint_reader_free(&op->store->reader);
    free(op->store);
    free(op);
}
