/* Which trajectories the totals that are merged stand for. */
#ifndef SHARDS_H
#define SHARDS_H

#include "paths/totals.h"

typedef struct {
    size_t count;
    struct PlacedShard *item;
} Shards;

/* Fails if it is of another model than those before. */
void shards_add(Shards *shards, Shard shard, Place place);
/* Fails if any trajectory is in two of them. Otherwise gives them to the totals, in fewest runs. */
void shards_close(Shards *shards, Totals *totals);

#endif
