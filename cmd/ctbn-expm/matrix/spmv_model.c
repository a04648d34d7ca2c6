/* A block runs over the first few variables, the inner ones. What one variable adds to a block
 * depends only on its own state and its parents' outside the block, so it is worked out once for
 * each such case. */
#include "matrix/spmv_model.h"

#include "base/alloc.h"
#include "joint/joint.h"

/* Of a block: it must fill the lanes, gains little past ENOUGH, and its patterns must stay in
 * cache. */
enum { SMALLEST = BANDS_LANES, ENOUGH = 64, TOO_LARGE = 4096 };

size_t bands_block(const Model *model)
{
    size_t block = 1;
    for (int v = 0; v < model->count; v++) {
        size_t larger = block * (size_t)model->vars[v].states.count;
        if (block >= ENOUGH || (block >= SMALLEST && larger > TOO_LARGE))
            break;
        block = larger;
    }
    return block;
}

/* A variable's moves as a matrix over the rows of its table: the entries link rows of one block. */
static Sparse moves_of(const Variable *var, bool incoming)
{
    int rows = rates_table_rows(var);
    size_t count = 0, k = 0;
    for (int row = 0; row < rows; row++)
        count += (size_t)rates_of_row(var, row).count;
    Sparse s = sparse_new((size_t)rows, count);
    for (int row = 0; row < rows; row++) {
        Rates rates = rates_of_row(var, row);
        for (int m = 0; m < rates.count; m++, k++) {
            s.index[k] = (uint32_t)(row - row % var->states.count) + rates.moves[m].to;
            s.rate[k] = rates.moves[m].rate;
        }
        s.start[row + 1] = k;
    }
    if (!incoming)
        return s;
    Sparse transposed = sparse_transpose(&s);
    sparse_free(&s);
    return transposed;
}

typedef struct {
    const Model *model;
    Bands *bands;
    size_t block;
    Sparse *moves;
    ptrdiff_t *stride;
    int *state, *walker;
    InternTable cases;
    IndexRange *runs; /* by case */
} Builder;

static IndexRange run_for(Builder *b, int v, size_t base)
{
    /* At the start of a block the inner variables are all 0, so they drop out of the key. */
    const Variable *var = &b->model->vars[v];
    VarSet parents = rates_parents(var);
    int key[] = {v, b->state[v], 0};
    for (int i = 0; i < parents.count; i++)
        key[2] += rates_stride(var, i) * b->state[parents.var[i]];
    int number;
    if (!intern_insert(&b->cases, key, sizeof key, &number))
        return b->runs[number];
    const Sparse *moves = &b->moves[v];
    joint_decode(b->model, base, b->walker);
    for (size_t lane = 0; lane < b->block; lane++, joint_next(b->model, b->walker)) {
        int row = rates_row_of(b->model, v, b->walker);
        for (size_t k = moves->start[row]; k < moves->start[row + 1]; k++)
            bands_put(b->bands, lane, ((ptrdiff_t)moves->index[k] - row) * b->stride[v],
                      moves->rate[k]);
    }
    PUT(b->runs, number, bands_close(b->bands));
    return b->runs[number];
}

Bands *bands_of_model(const Model *model, bool incoming, double nonzeros)
{
    size_t n = (size_t)joint_size(model), block = bands_block(model), vars = (size_t)model->count;
    Builder b = {.model = model,
                 .bands = bands_new(n, block, nonzeros, 12 * nonzeros),
                 .block = block,
                 .moves = NEW(Sparse, vars),
                 .stride = NEW(ptrdiff_t, vars),
                 .state = NEW(int, vars),
                 .walker = NEW(int, vars)};
    for (int v = 0; v < model->count; v++) {
        b.moves[v] = moves_of(&model->vars[v], incoming);
        b.stride[v] = v ? b.stride[v - 1] * model->vars[v - 1].states.count : 1;
    }
    for (size_t base = 0; base < n; base += block) {
        joint_decode(model, base, b.state);
        for (int v = 0; v < model->count; v++)
            bands_use(b.bands, run_for(&b, v, base));
        if (!bands_end_block(b.bands)) {
            bands_free(b.bands);
            b.bands = NULL;
            break;
        }
    }
    for (int v = 0; v < model->count; v++)
        sparse_free(&b.moves[v]);
    intern_free(&b.cases);
    free(b.runs);
    free(b.moves);
    free(b.stride);
    free(b.state);
    free(b.walker);
    return b.bands;
}
