/* From the conditions on a variable's cim or initial lines to its Rule. */
#ifndef MODEL_CASES_H
#define MODEL_CASES_H

#include "model/condition.h"

typedef struct {
    Condition condition;
    long line;
} Case;

typedef struct {
    int count;
    Case *item; /* the i-th is the condition of block i */
} Cases;

/* In each configuration the matching case that names the most variables wins. Frees the cases.
 * `budget` is what is left of the whole model's allowance of table entries. */
Rule cases_resolve(Cases *cases, const Model *model, int v, const char *keyword, const char *file,
                   double *budget);
void cases_spend(double *budget, double entries, Place place);

#endif
