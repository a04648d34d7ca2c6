/* The rows of a table in memory, by subject and then by time. */
#ifndef RECORDS_H
#define RECORDS_H

#include "columns.h"
#include "model/model.h"

enum { RECORD_MISSING = -1 };

typedef struct {
    double time;
    uint32_t row; /* in the file */
    int subject;
} Record;

typedef struct {
    Model *model;    /* the variables, with the states that occur */
    InternTable ids; /* in order of first mention */
    size_t count;
    Record *sorted;
    size_t *first; /* by subject, and one more: where its records start */
    double *until; /* by row, NaN where it is missing; or NULL */
    int *states;   /* by row, then variable */
    /* The kept columns as text, each after a comma; `kept_at` is by row, and one more. */
    Text kept_header, kept;
    size_t *kept_at;
} Records;

/* Dates are counted from each subject's first row. */
Records *records_read(const char *path, const Request *request);

#endif
