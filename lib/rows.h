/* Rows of fields, by libcsv, with their line numbers. */
#ifndef ROWS_H
#define ROWS_H

#include <stdbool.h>

#include "input.h"

enum { ROWS_MAX_FIELDS = 1 << 24 };

/* Terminated. Neighbours in a row are also neighbours in memory, one zero byte apart. */
typedef struct {
    char *text;
    size_t length;
} Field;

typedef struct {
    Place place;
    int count; /* up to the last field that is not empty */
    Field *field;
    bool unended;     /* the input stops here, without a line end */
    bool quoted;      /* this stretch of the input uses quotes */
    char separator;   /* a space stands for any run of spaces */
    char decimal_mark; /* as first seen beyond doubt */
    struct Parser *parser;
} Rows;

/* If `strict`, a quote that is misplaced or never closed is an error. */
Rows *rows_open(Input *input, char separator, bool strict);
/* Moves to the next row that is not empty. Its fields last until the next call. */
bool rows_next(Rows *rows);
void rows_close(Rows *rows);

/* Reads a finite number, with a decimal point or comma; fails where a comma is ambiguous. */
bool rows_try_number(Rows *rows, const char *text, double *x);
double rows_number(Rows *rows, const char *text, const char *role);

#endif
