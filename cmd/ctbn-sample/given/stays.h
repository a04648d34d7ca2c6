/* Paths as lists of stays. The last stay of each variable lasts for ever. */
#ifndef GIVEN_STAYS_H
#define GIVEN_STAYS_H

#include "base/alloc.h"
#include "paths/trajectory.h"

typedef struct {
    size_t count, room;
    Stay *item;
} Stays;

void stays_append(Stays *stays, const Stay *more, size_t count);
/* By time, and stably. It is quick on a few runs that are each in order. */
void stays_sort(Stays *stays, Stays *scratch);

static inline void stays_add(Stays *stays, Stay stay)
{
    if (stays->count == stays->room)
        stays->item = alloc_resize(stays->item, stays->room = 2 * stays->room + 4, sizeof stay);
    stays->item[stays->count++] = stay;
}

#endif
