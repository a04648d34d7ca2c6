#include "math/alias.h"

#include "base/alloc.h"

/* Vose's construction (1991): each slot that is under its share is filled up from one that is over.
 */
Alias *alias_build(const double *weights, size_t count)
{
    Alias *slots = NEW(Alias, count);
    uint32_t *stacks = NEW(uint32_t, count);
    size_t under = 0, over = count;
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (uint32_t i = 0; i < count; i++) {
        slots[i] = (Alias){weights[i] / total * (double)count, i};
        stacks[slots[i].cut < 1 ? under++ : --over] = i;
    }
    while (under > 0 && over < count) {
        uint32_t small = stacks[--under], large = stacks[over];
        slots[small].other = large;
        slots[large].cut -= 1 - slots[small].cut;
        if (slots[large].cut < 1) {
            over++;
            stacks[under++] = large;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (slots[i].other == i)
            slots[i].cut = 1;
    free(stacks);
    return slots;
}
