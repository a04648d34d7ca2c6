/* Events across independent subnets. A subnet's states are labelled by which of the conditions they
 * leave possible; the event has happened where some condition is left by every subnet. */
#ifndef QUERY_EVENT_H
#define QUERY_EVENT_H

#include "query/query.h"

typedef struct {
    InternTable masks; /* a byte for each condition, then one for the event itself */
    Answer law;        /* a column for each mask */
} Outcomes;

/* Labels the states of a space whose variables are `vars` in the whole model. */
uint32_t *event_label(const Query *query, const StateSpace *space, VarSet vars, InternTable *masks);
/* For first passage: a symbol that is 1 where one of a subnet's conditions holds. */
int event_symbol(const Query *query, VarSet set);
/* For first passage: the joint states of a subnet in which none of its conditions holds. */
char *event_avoided(const Query *query, const StateSpace *space, VarSet set);
/* Before any subnet: every condition is still possible. */
Outcomes event_open(const Query *query, size_t rows);
/* Folds in one more subnet. `pending` marks the variables of the subnets still to come. */
void event_combine(const Query *query, Outcomes *so_far, const Outcomes *more, const bool *pending);
/* Two columns: no and yes. */
Answer event_answer(const Query *query, const Outcomes *outcomes);

#endif
