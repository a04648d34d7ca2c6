/* TIMES: a comma list of numbers and FROM:TO:STEP ranges. */
#ifndef BASE_TIMES_H
#define BASE_TIMES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t count, distinct;
    double *given;  /* `count`, in the user's order */
    double *sorted; /* `distinct`, rising */
} Times;

Times times_parse(const char *option, const char *text, bool may_be_negative);
/* How many of the sorted times are before t: for one of them, its position. */
size_t times_before(const Times *times, double t);

static inline double times_last(const Times *times)
{
    return times->sorted[times->distinct - 1];
}

#endif
