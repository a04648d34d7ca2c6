/* The layout of a table of numbers, which has no header to tell it by. */
#ifndef CSV_DIALECT_H
#define CSV_DIALECT_H

#include "base/input.h"

typedef struct {
    char separator;
    /* A line whose commas, like all others, could as well be part of a number; or 0. */
    long doubt;
    bool quoted_names; /* rows start with a quote and end in a bare number, as R writes them */
} Layout;

/* Also takes any title lines that would not parse. */
Layout sniff_numbers(Input *input);

#endif
