/* The pieces of the network that a query needs, each small enough to be solved apart. */
#ifndef QUERY_SUBNET_PLAN_H
#define QUERY_SUBNET_PLAN_H

#include "query/query.h"

typedef struct {
    int count;
    VarSet *item; /* closed under ancestors, in declared order */
} Subnets;

/* For marginals, subnets may overlap; otherwise they are independent, given the evidence. Between
 * them they cover the chosen and the observed variables. Fails if one is too large for memory. */
Subnets subnet_plan(const Query *query);

#endif
