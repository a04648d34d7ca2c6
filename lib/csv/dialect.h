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

/* The names by which a header is known. */
typedef struct {
    const char *const *names; /* ends with NULL; the first is a column of numbers or dates */
    int required;             /* how many of the first it must have; the others only count for it */
} Columns;

/* Takes nothing from the input. With `columns`, the header is the line that names most of them.
 * Without, the table is known by its numbers, and the line above them is its header. */
Dialect dialect_guess(Input *input, const Columns *columns);

/* How a field of a header names a column. ALIKE is case, spaces and underscores aside. */
typedef enum { MATCH_NONE, MATCH_SYNONYM, MATCH_ALIKE, MATCH_EXACT } Match;
Match dialect_match(const char *field, const char *column);
/* Whether a column of this name is for people to read. */
bool dialect_is_note(const char *name);
/* Whether a cell is empty, or holds what R, pandas, NumPy or Excel write for a missing value. */
bool dialect_is_missing(const char *cell);
/* "# " opens a comment among numbers; #N/A does not. */
bool dialect_is_comment(const char *line);

#endif
