/* What is asked of the input, and the sums gathered for it so far. */
#ifndef STUDY_H
#define STUDY_H

#include "model/choose.h"
#include "shards.h"

typedef struct {
    Model *model;  /* from --model, or learnt from the input */
    bool declared; /* the former */
    Choice choice;
    Totals *totals;
    Shards shards;
    bool adaptable; /* no option shapes the sums, so the first totals that are read may */
    VarSet chosen;  /* empty until the variables are known */
    int *lane;      /* by variable: its place among the chosen, or -1 */
} Study;

/* Call once the model has all its variables; later calls do nothing. */
void study_choose(Study *study);

#endif
