/* The rows of a delimited file, one at a time. */
#ifndef CSV_ROWS_H
#define CSV_ROWS_H

#include "csv/dialect.h"
#include "csv/readahead.h"

typedef struct {
    Place place;
    int count; /* up to the last field that is not empty */
    Field *field;
    char separator;
    char decimal_mark; /* as first seen beyond doubt */
    const Chunk *chunk;
    const RowEnd *next, *end;
    Field *next_field;
    long lines_before; /* the chunk */
    Readahead *readahead;
} Rows;

/* Takes over the input, and skips its title. */
Rows *rows_open(Input *input, const Dialect *dialect);
bool rows_refill(Rows *rows);
void rows_close(Rows *rows);

/* Moves to the next row that is not empty. Its fields last until the next call. */
static inline bool rows_next(Rows *rows)
{
    do {
        while (rows->next == rows->end)
            if (!rows_refill(rows))
                return false;
        Field *end = rows->next->end;
        rows->field = rows->next_field;
        rows->next_field = end;
        while (end > rows->field && !end[-1].length)
            end--;
        rows->count = (int)(end - rows->field);
        rows->place.line = rows->lines_before + rows->next++->line;
    } while (!rows->count);
    return true;
}

/* Whether the input stops in this row, without a line end. */
static inline bool rows_unended(const Rows *rows)
{
    return rows->chunk->unended && rows->next == rows->end;
}

#endif
