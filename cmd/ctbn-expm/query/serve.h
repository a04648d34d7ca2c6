/* --gradient: answers each row of parameters as soon as it is read, so that an optimiser can drive
 * it. */
#ifndef QUERY_SERVE_H
#define QUERY_SERVE_H

#include "query/query.h"

void serve_gradients(const Query *query, const char *path);

#endif
