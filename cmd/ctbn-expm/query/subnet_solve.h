/* Solves one subnet, for every subject and time. */
#ifndef QUERY_SUBNET_SOLVE_H
#define QUERY_SUBNET_SOLVE_H

#include "query/view.h"

Answer subnet_solve(const Subnet *subnet, const View *view, double tolerance);

#endif
