/* Solves one part of the network, for every subject and time. */
#ifndef QUERY_SUBNET_SOLVE_H
#define QUERY_SUBNET_SOLVE_H

#include "query/query.h"

/* `set` gives the variables of view->model in the whole model; `alive` confines the chain. With
 * no numbers in the view, the result is each subject's log-likelihood. */
Answer part_solve(const Query *query, VarSet set, const View *view, const char *alive,
                  double tolerance);

#endif
