/* Tables with a header that names a time column, found under any title, with any separator. */
#ifndef TABLE_H
#define TABLE_H

#include "rows.h"

typedef struct {
    Rows *rows;
    int width, time_column;
    char **header;
    Place header_place;
    bool fresh;   /* the row is the first under its header, which may be a repeated one */
    Field *field; /* `width` of them */
    Field *padded;
    int shift; /* 1 where the rows start with a name that the header has no field for */
} Table;

/* Stops at the first row, which must exist. `expected` describes the table, for the message if no
 * header is found. */
Table *table_open(Input *input, const char *expected);
bool table_next(Table *table);
void table_close(Table *table);

/* Columns are matched without regard to case, spaces and underscores; -1 if absent. */
int table_column(const Table *table, const char *name);
int table_require(const Table *table, const char *name);
/* A time: finite and not negative. */
double table_time(Table *table, int column);

#endif
