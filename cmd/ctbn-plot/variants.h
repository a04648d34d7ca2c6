/* The variants of an answer: its file, and the row of ctbn-expm --each that stands in front of it.
 * This finds what tells them apart, and so their names and the column for the x axis. */
#ifndef VARIANTS_H
#define VARIANTS_H

#include "base/intern.h"
#include "source.h"

typedef struct {
    int column;
    const char *text;
    double number; /* or NaN */
} Cell;

typedef struct {
    int file, count;
    Cell *cell;
    const char *name; /* without that of the file */
    double x;
} Variant;

typedef struct {
    InternTable columns, keys;
    Variant *item; /* by key */
    int x_column;  /* or -1 */
    bool pooled;   /* some are draws, which share a name */
} Variants;

/* Returns the number of the current row's variant, which is in `count` columns of the table. */
int variants_add(Variants *variants, int file, Table *table, const int *columns, int count);
/* `x` is the user's column, or NULL. Without one, a swept parameter is taken if `may_sweep`. A
 * column of text gives no x. */
void variants_name(Variants *variants, const char *x, bool may_sweep);

#endif
