/* The tables to draw, each known by its header. */
#ifndef SOURCE_H
#define SOURCE_H

#include "csv/table.h"

typedef enum {
    SOURCE_RESULTS, /* by time */
    SOURCE_LOGLIK,
    SOURCE_STATISTICS,
    SOURCE_ROWS, /* trajectories, or else evidence */
    SOURCE_ESTIMATES,
    SOURCE_ENVELOPE, /* curves, or a trace */
    SOURCE_DRAWS
} SourceKind;

typedef struct {
    SourceKind kind;
    const char *name; /* for the key; "" for standard input without a label */
    bool labelled;    /* the name is the user's */
    Table *table;     /* at its first row; NULL for draws without a time column, which have: */
    NumberTable numbers;
    int width; /* of the draws; 0 before the first */
} PlotInput;

/* `labels` is empty, or has one for each file. */
PlotInput *source_open_all(List files, List labels);
/* Of a table of draws; it may be empty. Before the first row is read, it may be a title. */
List source_header(const PlotInput *source);
const char *source_unnamed(int column, int width);
/* Moves to the next row of draws, or returns NULL. */
Rows *source_next_draw(PlotInput *source);
double source_draw(Rows *rows, int column);
/* How a key names a cell of a column of ctbn-expm --each; "" for an empty one. */
const char *source_setting(const char *column, const char *text);
/* A cell of the current row. The text is "" if there is no such column; the number may be infinite,
 * and is NaN if it is missing. */
const char *source_text(const Table *table, int column);
double source_number(Table *table, int column);

#endif
