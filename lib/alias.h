/* Walker's alias method: a weighted choice in constant time. */
#ifndef ALIAS_H
#define ALIAS_H

#include <stddef.h>
#include <stdint.h>

/* Pick slot i uniformly; keep i with probability `cut`, and otherwise take `other`. */
typedef struct {
    double cut;
    uint32_t other;
} Alias;

Alias *alias_build(const double *weights, size_t count);

#endif
