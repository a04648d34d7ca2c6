/* Walker's alias method (1977): a weighted choice in constant time. */
#ifndef MATH_ALIAS_H
#define MATH_ALIAS_H

#include <stddef.h>
#include <stdint.h>

/* Pick slot i uniformly; keep i with probability `cut`, and otherwise take `other`. */
typedef struct {
    double cut;
    uint32_t other;
} Alias;

Alias *alias_build(const double *weights, size_t count);

/* For u strictly between 0 and 1. */
static inline size_t alias_pick(const Alias *slots, size_t count, double u)
{
    double x = u * (double)(int)count;
    uint32_t slot = (uint32_t)(int)x, other = slots[slot].other;
    return slot ^ ((slot ^ other) & -(uint32_t)(x - (int)x >= slots[slot].cut));
}

#endif
