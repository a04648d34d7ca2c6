/* Finds each variable's parents. Cycles are allowed, so the searches are independent. */
#ifndef SEARCH_H
#define SEARCH_H

#include "moves.h"

void search_structure(const History *history, const Moves *moves, int max_parents);

#endif
