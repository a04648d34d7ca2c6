/* Numbers in the cells of a table, and tables that hold little else. */
#ifndef CSV_NUMBERS_H
#define CSV_NUMBERS_H

#include "base/options.h"
#include "csv/rows.h"

/* Reads a finite number, with a decimal point or comma; fails where a comma is ambiguous. */
bool rows_try_number(Rows *rows, const char *text, double *x);
double rows_number(Rows *rows, const char *text, const char *role);
bool numbers_is_date(const char *text);

enum { NUMBERS_MAX = 1 << 28 }; /* in one table */

typedef struct {
    Rows *rows;
    Dialect dialect;
    List header; /* the row above the numbers, which may be a title; or empty */
    long header_line;
} NumberTable;

/* Takes over the input, and fails if it has no row of numbers. `column`, if given, is a name that
 * the header may have; then the other columns need not be numbers. */
NumberTable numbers_open(Input *input, const char *column);
/* Moves to the next row that is not a comment. */
bool numbers_next(NumberTable *table);
/* A copy of the fields of the current row. */
List numbers_copy_row(const Rows *rows);

#endif
