/* The sites of all variables that chains draw, each linked to its neighbours. */
#ifndef GIVEN_SITES_H
#define GIVEN_SITES_H

#include "given/evaluator.h"
#include "given/findings.h"
#include "given/site.h"

typedef struct {
    const Findings *findings;
    VarSet vars;
    Site *site;       /* by variable */
    int *start_order; /* of all the model's variables, each after the parents of its start */
    InternTable
        tables; /* of rates: sites that are alike share them, which keeps them in the cache */
} Sites;

/* The set holds the ancestors of its members, and must last. */
Sites sites_new(const Findings *findings, VarSet vars);
void sites_free(Sites *sites);

#endif
