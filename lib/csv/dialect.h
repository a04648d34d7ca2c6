/* The one guess at how a table was saved: its separator, and where its title ends. */
#ifndef CSV_DIALECT_H
#define CSV_DIALECT_H

#include "base/input.h"

typedef struct {
    bool found; /* a table at all */
    char separator;
    size_t title_bytes;
    long title_lines;
    bool has_header;    /* the line after the title is one; if not, it is data */
    bool starts_quoted; /* the first row of data does, as R's row names do */
    /* A line whose commas, like all others, could as well be part of a number; or 0. */
    long ambiguous_comma;
} Dialect;

/* Takes nothing from the input. With `columns`, a list that ends with NULL, the header is the line
 * that names most of them, and it must name the first. Without, the table is known by its numbers,
 * and the line above them is its header. */
Dialect dialect_guess(Input *input, const char *const *columns);

/* Whether a field of a header is this column, case, spaces and underscores aside. */
bool dialect_is_named(const char *field, const char *column);
/* "# " opens a comment among numbers; #N/A does not. */
bool dialect_is_comment(const char *line);

#endif
