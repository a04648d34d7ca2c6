/* Solves one subnet, for every subject and time. */
#ifndef QUERY_SUBNET_SOLVE_H
#define QUERY_SUBNET_SOLVE_H

#include "query/query.h"

/* `set` gives the variables of the projection's space in the whole model; `alive` confines the
 * chain. With no numbers in the projection, the result is each subject's log-likelihood. */
Answer subnet_solve(const Query *query, VarSet set, const Projection *projection, const char *alive,
                    double tolerance);

#endif
