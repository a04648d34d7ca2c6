/* Observations of a model's variables, as ctbn-evidence(5) defines them. */
#ifndef MODEL_EVIDENCE_H
#define MODEL_EVIDENCE_H

#include "base/input.h"
#include "model/model.h"

/* A set of states has a byte for each, 1 or 0. NULL is no constraint. */
typedef const char *StateSet;

/* In place of a variable: from this time on, the parameters have another setting (schedule.h). */
enum { OBSERVED_SETTING = -1 };

/* All that is known of one variable at one time. */
typedef struct {
    double time;
    int var;
    StateSet at, after; /* at this instant, and from then to the variable's next observation */
    bool jump;          /* the variable was seen to enter `at` at this instant */
    long line;          /* of a row that says so */
    int setting;
} Observation;

typedef struct {
    const char *id;
    size_t count;
    Observation *seen; /* by time; at one time, any jump comes first */
} Subject;

typedef struct {
    const char *file;
    bool has_ids;
    int count;
    Subject *subjects; /* in order of first mention */
} Evidence;

Evidence evidence_read(Input *input, const Model *model);

#endif
