/* The closed classes that a chain can reach from its start. */
#ifndef SOLVE_CLASSES_H
#define SOLVE_CLASSES_H

#include "matrix/chain.h"

#define CLASS_UNREACHED 0
#define CLASS_TRANSIENT 1
#define CLASS_FIRST 2

typedef struct {
    uint32_t *of; /* by state */
    size_t count; /* one more than the greatest */
} Classes;

Classes classes_find(const Chain *chain, const double *start);

#endif
