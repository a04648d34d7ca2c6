/* The Taylor models of the terms of a sum over rows, a few rows or groups of rows at a time. */
#ifndef FORMULA_TERMS_H
#define FORMULA_TERMS_H

#include "density/groups.h"
#include "formula/sections.h"
#include "taylor/taylor.h"

/* One pass over the data. */
typedef struct {
    Box box;
    double centre[MAX_DIMS];
    int order;
    int level;     /* of the groups */
    bool estimate; /* only the polynomial is wanted, and groups are taken at their means */
    bool outward;  /* terms that have no polynomial hold the exact value too */
} Pass;

typedef struct {
    Tape tape;
    int dims;
    size_t columns, width; /* a group has the data's columns, and then the tape's section BY_DATA */
    bool *key;             /* by those: whether a node that varies takes it */
    Groups *groups;
    int *sign;     /* by node: whether the result seems to rise with it (1) or fall (-1) */
    Taylor *model; /* by node; a pass writes here, so threads cannot share one */
} Terms;

/* The tape is one that rewrite_smooth made. */
Terms terms_new(Tape tape, int dims, const Data *data);
void terms_start(const Terms *terms, const Pass *pass);
/* Of the groups from `first` on. */
const Taylor *terms_expand(const Terms *terms, const Pass *pass, size_t first);

#endif
