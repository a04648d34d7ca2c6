#include "solve/stationary/subchain.h"

#include "base/alloc.h"

static size_t read_row(const void *subchain, size_t i, Move *moves)
{
    const Subchain *sub = subchain;
    size_t kept = 0;
    if (i == sub->count) {
        for (uint32_t j = 0; j < sub->count; j++)
            if (sub->start[sub->state[j]] > 0)
                moves[kept++] = (Move){j, sub->start[sub->state[j]]};
        return kept;
    }
    double leak = 0;
    for (size_t m = 0, count = chain_row(sub->chain, sub->state[i], moves); m < count; m++) {
        uint32_t to = sub->number[moves[m].to];
        if (to == SUBCHAIN_OUTSIDE)
            leak += moves[m].rate;
        else
            moves[kept++] = (Move){to, moves[m].rate};
    }
    if (leak > 0)
        moves[kept++] = (Move){(uint32_t)sub->count, leak};
    return kept;
}

Sparse subchain_rows(const Subchain *sub)
{
    const Operator *op = sub->chain->op;
    size_t back = sub->restarts ? sub->count : 0;
    double most = MIN(op->nonzeros, (double)sub->count * (double)op->widest) + (double)back;
    return rows_gather(subchain_size(sub), most, MAX(op->widest, back), read_row, sub);
}
