/* What is asked, and the table of answers. */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include "base/times.h"
#include "input/source.h"
#include "model/condition.h"
#include "model/evidence.h"
#include "solve/job.h"

typedef enum { ASK_MARGINALS, ASK_JOINT, ASK_EVENT, ASK_PASSAGE, ASK_LOGLIK } Ask;

typedef struct {
    Source source;
    Ask ask;
    Measure measure;
    Times times;
    double tolerance;
    VarSet chosen; /* the variables that are reported, or that the events name */
    int events;
    Condition *event;
    bool joint_layout;
    Evidence evidence; /* no subjects if there is none */
    bool filter;
} Query;

/* `width` numbers for each subject and distinct time; for a likelihood, one for each subject. */
typedef struct {
    size_t rows, width;
    double *values;
} Answer;

#endif
