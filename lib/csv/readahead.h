/* The chunks of an input, in order. Once it proves long, several threads split them ahead. */
#ifndef CSV_READAHEAD_H
#define CSV_READAHEAD_H

#include "csv/split.h"

typedef struct Readahead Readahead;

Readahead *readahead_new(Input *input, char separator);
/* Gives up the chunk before, whose last line was `line`. */
const Chunk *readahead_next(Readahead *s, long line);
/* Has this column converted as later chunks are split. */
void readahead_expect_numbers(Readahead *s, int column);
void readahead_free(Readahead *s);

#endif
