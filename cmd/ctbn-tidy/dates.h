/* Dates and times of day, as ISO 8601 and people write them. */
#ifndef DATES_H
#define DATES_H

#include <stdbool.h>

#include "base/intern.h"
#include "base/report.h"

/* Zeroed at first. */
typedef struct {
    InternTable days; /* as written: a table has few, so each is converted once */
    double *midnight;
    long with_offset, without_offset; /* a line of each kind, or 0 */
} Calendar;

/* Microseconds in a unit of --unit. */
double dates_unit(const char *name);
/* Microseconds from the start of 2000, which a double holds exactly for 285 years either way. */
double dates_read(Calendar *calendar, Place place, const char *text);
/* Whether a number could be a date in the form 20240131. */
bool dates_is_compact(double number);

#endif
