/* A formula as a sum of terms, each a constant times a part of it that is no sum. */
#ifndef MODEL_TERMS_H
#define MODEL_TERMS_H

#include "model/symbols.h"

typedef struct {
    double factor; /* under the present values of the parameters */
    Expr expr;     /* borrowed; empty in a term that is constant */
    int common;    /* 0, or a further factor that varies, as numbered by a Sharing */
} Summand;

typedef struct {
    int count;
    Summand *item;
} Sum;

/* Symbols that many formulas use. They are not looked into, and are taken out of products. */
typedef struct {
    const bool *shared; /* by symbol */
    bool splits_sums;   /* in which all that varies is shared */
    int (*multiply)(void *context, int common, Operand by);
    void *context;
} Sharing;

/* Adds the terms of an expression, looking into the symbols under it as far as `budget` steps go.
 * `sharing` may be NULL. */
void terms_split(const Symbols *symbols, Expr expr, double budget, const Sharing *sharing,
                 Sum *sum);
/* Whether all that varies in an expression is shared. */
bool terms_are_shared(const Symbols *symbols, Expr expr, const bool *shared);

#endif
