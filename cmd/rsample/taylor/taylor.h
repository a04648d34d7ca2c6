/* The arithmetic of Taylor models (Makino and Berz, 1996), for several rows of data at once. Each
 * step leaves room for rounding, so a model holds both the exact value and the computed one. */
#ifndef TAYLOR_TAYLOR_H
#define TAYLOR_TAYLOR_H

#include <stdint.h>

#include "taylor/series.h"

enum { LANES = 16 };
typedef double Lanes[LANES];

typedef struct {
    const Basis *basis;
    int order;
    int lanes; /* that are in use */
} Shape;

/* The variables u lie in [-1, 1], and t is the largest |u|. The value lies in
 * polynomial(u) + [below, above] +- tail t^(order + 1), and in [low, high]. In a lane where it may
 * be undefined or beyond the doubles, those four ends are NaN. A lane may be a group of
 * rows; a row's value then has a further part, within +- scatter, whose sum over the group is 0. */
typedef struct {
    _Alignas(64) Lanes term[MAX_TERMS];
    Lanes below, above, tail, scatter, low, high;
    Lanes size[MAX_ORDER + 1]; /* the sum of |term| by degree; at 0, over all degrees but 0 */
    uint64_t used;             /* a bit for each term but the constant; the others are 0 */
} Taylor;

/* Completes a model whose term[0], low and high are set. It is the variable of a term from 1 on, or
 * one of these. */
enum {
    LEAF_GROUP = -1,
    LEAF_RANGE = 0
}; /* a column, whose mean is term[0]; anything in the range */
void taylor_leaf(const Shape *shape, Taylor *leaf, int term);
/* For any operation but division, roots, and powers whose exponent is not a number. OP_MIN joins
 * two forms of one value. */
void taylor_apply(const Shape *shape, Function f, const Taylor *a, const Taylor *b, const Taylor *c,
                  Taylor *out);

#endif
