#include "shards.h"

#include <inttypes.h>

#include "base/alloc.h"

typedef struct PlacedShard {
    Shard shard;
    Place place;
} PlacedShard;

void shards_add(Shards *shards, Shard shard, Place place)
{
    const PlacedShard *first = shards->item;
    if (shards->count && shard.fingerprint != first->shard.fingerprint)
        fail_at(place,
                "these totals are of another model, or other parameters, start or evidence, than "
                "those at %s:%ld: draw them again, or to pool unlike runs, give their trajectories",
                first->place.file, first->place.line);
    PUSH(shards->item, shards->count, (PlacedShard){shard, place});
}

static int compare_shards(const void *a, const void *b)
{
    const Shard *x = a, *y = b;
    return x->seed != y->seed ? COMPARE(x->seed, y->seed) : COMPARE(x->first, y->first);
}

void shards_close(Shards *shards, Totals *totals)
{
    if (!shards->count)
        return;
    qsort(shards->item, shards->count, sizeof(PlacedShard), compare_shards);
    PUSH(totals->shards, totals->shard_count, shards->item->shard);
    for (const PlacedShard *next = shards->item + 1; next < shards->item + shards->count; next++) {
        Shard *run = &totals->shards[totals->shard_count - 1];
        bool same_seed = next->shard.seed == run->seed;
        double end = run->first + run->count;
        if (same_seed && next->shard.first < end)
            fail_at(next->place,
                    "these totals overlap those at %s:%ld, as both have trajectory %.0f of seed "
                    "%" PRIu64 ": give each shard once, with its own --first or --seed",
                    next[-1].place.file, next[-1].place.line, next->shard.first, run->seed);
        if (same_seed && next->shard.first == end)
            run->count += next->shard.count;
        else
            PUSH(totals->shards, totals->shard_count, next->shard);
    }
}
