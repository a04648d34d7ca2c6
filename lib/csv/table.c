#include "csv/table.h"

#include <string.h>

#include "base/alloc.h"

static int find_field(const Rows *rows, const char *name)
{
    for (int i = 0; i < rows->count; i++)
        if (dialect_is_named(rows->field[i].text, name))
            return i;
    return -1;
}

static bool starts_like_number(const Rows *rows, int column)
{
    return column < rows->count && (unsigned)(rows->field[column].text[0] - '0') < 10;
}

static void take_header(Table *table)
{
    const Rows *rows = table->rows;
    for (int i = 0; i < table->width; i++)
        free(table->header[i]);
    table->width = rows->count;
    table->header = alloc_resize(table->header, (size_t)rows->count, sizeof *table->header);
    table->padded = alloc_resize(table->padded, (size_t)rows->count, sizeof *table->padded);
    for (int i = 0; i < rows->count; i++) {
        const char *name = rows->field[i].text + input_mark_length(rows->field[i].text);
        table->header[i] = alloc_copy(name, strlen(name));
    }
    table->header_place = rows->place;
    table->time_column = table_require(table, "time");
    table->field = NULL;
    table->shift = 0;
}

Table *table_open(Input *input)
{
    static const char *const columns[] = {"time",  "IdSample", "var", "state",
                                          "until", "record",   NULL};
    Dialect dialect = dialect_guess(input, columns);
    if (!dialect.found)
        return NULL;
    Table *table = NEW(Table, 1);
    table->starts_quoted = dialect.starts_quoted;
    table->rows = rows_open(input, &dialect, true);
    rows_next(table->rows);
    take_header(table);
    if (!table_next(table))
        fail_at(table->header_place, "there are no rows under the header");
    return table;
}

static void fit_row(Table *table)
{
    Rows *rows = table->rows;
    /* R's write.table gives the column of row names no name. Unquoted, they count from 1. */
    if (table->fresh) {
        table->shift =
            rows->count == table->width + 1 &&
            (table->starts_quoted || (rows->separator != ',' && !strcmp(rows->field[0].text, "1")));
        readahead_expect_numbers(rows->readahead, table->time_column + table->shift);
    }
    int count = rows->count - table->shift;
    if (count > table->width)
        fail_at(rows->place, "%d fields where the header has %d%s", count, table->width,
                rows->separator == ',' ? ": a decimal comma, or a name that needs quotes?" : "");
    table->field = rows->field + table->shift;
    if (count < table->width) {
        for (int i = 0; i < table->width; i++)
            table->padded[i] = i < count ? table->field[i] : (Field){"", 0};
        table->field = table->padded;
    }
}

bool table_examine(Table *table)
{
    Rows *rows = table->rows;
    do {
        if (starts_like_number(rows, table->time_column + table->shift) ||
            find_field(rows, "time") < 0) {
            table->fresh = !table->field;
            fit_row(table);
            return true;
        }
        take_header(table);
    } while (rows_next(rows));
    return false;
}

void table_close(Table *table)
{
    for (int i = 0; i < table->width; i++)
        free(table->header[i]);
    free(table->header);
    free(table->padded);
    rows_close(table->rows);
    free(table);
}

int table_column(const Table *table, const char *name)
{
    int found = -1;
    for (int i = 0; i < table->width; i++) {
        if (!dialect_is_named(table->header[i], name))
            continue;
        if (found >= 0)
            fail_at(table->header_place, "the header has two %s columns", name);
        found = i;
    }
    return found;
}

int table_require(const Table *table, const char *name)
{
    int column = table_column(table, name);
    if (column < 0)
        fail_at(table->header_place, "the header has no %s column", name);
    return column;
}

double table_read_time(Table *table, int column)
{
    double time = rows_number(table->rows, table->field[column].text, "time");
    if (time < 0)
        fail_at(table->rows->place, "the time %g is negative: count from 0 or later", time);
    return time + 0.0;
}
