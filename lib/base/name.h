/* Names as they are compared, and as they stand in the cells of a table. These return their
 * argument if it needs no change, and otherwise text in `room`. */
#ifndef BASE_NAME_H
#define BASE_NAME_H

#include <stdbool.h>

#include "base/text.h"

/* In Unicode's normal form C. Text that is not UTF-8 is left for the caller to refuse. */
const char *name_normalise(Text *room, const char *text);
/* The same, and without the apostrophe that name_add_cell adds. */
const char *name_from_cell(Text *room, const char *cell);
/* What names that look alike have in common, always in `room`: Up and UP., or 1 and 1.0. Case still
 * tells apart names of one letter, such as the genotypes AA, Aa and aa. */
const char *name_fold(Text *room, const char *name);
/* Quoted if CSV needs it, and after an apostrophe if a spreadsheet would run it as a formula. */
void name_add_cell(Text *out, const char *name);
/* Quoted if a model needs it. */
void name_add_word(Text *out, const char *name);

#endif
