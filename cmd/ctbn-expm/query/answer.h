/* Solves each subnet that a query needs, and puts their results together. */
#ifndef QUERY_ANSWER_H
#define QUERY_ANSWER_H

#include "query/query.h"

Answer query_answer(const Query *query);

#endif
