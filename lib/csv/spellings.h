/* In a table that people typed, and with no model to go by, two spellings of one state would pass
 * for two states. */
#ifndef CSV_SPELLINGS_H
#define CSV_SPELLINGS_H

#include "base/intern.h"
#include "base/report.h"

/* Zeroed at first. */
typedef struct {
    InternTable folded;
    char **first; /* spelling of each */
} Spellings;

/* Fails if a variable has had a state that looks like this one and is not. */
void spellings_check(Spellings *spellings, Place place, int var, const char *state,
                     const char *advice);

#endif
