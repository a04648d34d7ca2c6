/* The chunks of an input, in order. Once it proves long, several threads split them ahead. */
#ifndef CSV_READAHEAD_H
#define CSV_READAHEAD_H

#include "csv/split.h"

typedef struct Supply Supply;

Supply *supply_new(Input *input, char separator, bool strict);
/* Gives up the chunk before, whose last line was `line`. */
const Chunk *supply_next(Supply *s, long line);
/* Has this column converted as later chunks are split. */
void supply_expect_numbers(Supply *s, int column);
void supply_free(Supply *s);

#endif
