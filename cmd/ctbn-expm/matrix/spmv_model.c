/* Bands straight from a model. A block runs over the first few variables, the inner ones. What one
 * variable adds to a block depends only on its own state and its parents' outside the block, so it
 * is worked out once for each such case. */
#include "base/alloc.h"
#include "matrix/spmv_bands.h"
#include "model/joint.h"

enum { SMALLEST = BANDS_LANES, ENOUGH = 128, TOO_LARGE = 4096 };

size_t bands_block(const Model *model)
{
    size_t block = 1;
    for (int v = 0; v < model->count && block < ENOUGH; v++) {
        size_t larger = block * (size_t)model->vars[v].states.count;
        if (block >= SMALLEST && larger > TOO_LARGE)
            break;
        block = larger;
    }
    return block;
}

/* A variable's moves as a matrix over all its rows: the entries link rows of one block. */
static Sparse moves_of(const Variable *var, bool incoming)
{
    Sparse s = sparse_new((size_t)var->rows, (size_t)var->move_count);
    for (int row = 0; row < var->rows; row++) {
        for (int m = var->first[row]; m < var->first[row + 1]; m++) {
            s.index[m] = (uint32_t)(row - row % var->states.count) + var->moves[m].to;
            s.rate[m] = var->moves[m].rate;
        }
        s.start[row + 1] = (size_t)var->first[row + 1];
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
    Names cases;
    Range *runs; /* by case */
} Builder;

static Range run_for(Builder *b, int v, size_t base)
{
    /* At the start of a block the inner variables are all 0, so they drop out of the key. */
    const Rule *cim = &b->model->vars[v].cim;
    int key[] = {v, b->state[v], 0};
    for (int i = 0; i < cim->parents; i++)
        key[2] += cim->stride[i] * b->state[cim->parent[i]];
    int known = b->cases.count, number = names_intern_bytes(&b->cases, key, sizeof key);
    if (number < known)
        return b->runs[number];
    const Sparse *moves = &b->moves[v];
    joint_decode(b->model, base, b->walker);
    for (size_t lane = 0; lane < b->block; lane++, joint_next(b->model, b->walker)) {
        int row = model_row(b->model, v, b->walker);
        for (size_t k = moves->start[row]; k < moves->start[row + 1]; k++)
            bands_put(b->bands, lane, ((ptrdiff_t)moves->index[k] - row) * b->stride[v],
                      moves->rate[k]);
    }
    PUSH(b->runs, known, bands_close(b->bands));
    return b->runs[number];
}

Bands *bands_of_model(const Model *model, bool incoming, double nonzeros)
{
    size_t n = (size_t)joint_size(model), block = bands_block(model), vars = (size_t)model->count;
    Builder b = {model,
                 bands_new(n, block, nonzeros, 12 * nonzeros),
                 block,
                 NEW(Sparse, vars),
                 NEW(ptrdiff_t, vars),
                 NEW(int, vars),
                 NEW(int, vars)};
    for (int v = 0; v < model->count; v++) {
        b.moves[v] = moves_of(&model->vars[v], incoming);
        b.stride[v] = v ? b.stride[v - 1] * model->vars[v - 1].states.count : 1;
    }
    for (size_t base = 0; b.bands && base < n; base += block) {
        joint_decode(model, base, b.state);
        for (int v = 0; v < model->count; v++)
            bands_use(b.bands, run_for(&b, v, base));
        if (!bands_end_block(b.bands)) {
            bands_free(b.bands);
            b.bands = NULL;
        }
    }
    for (int v = 0; v < model->count; v++)
        sparse_free(&b.moves[v]);
    names_free(&b.cases);
    free(b.runs);
    free(b.moves);
    free(b.stride);
    free(b.state);
    free(b.walker);
    return b.bands;
}
