#include "csv/table.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/pattern.h"

enum { MAX_TITLE_LINES = 100 };

static const char *without_mark(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}

static bool is_named(const char *field, const char *name)
{
    if (!strcmp(name, "var") && is_named(field, "variable"))
        return true;
    for (field = without_mark(field);; field++) {
        if (*field == ' ' || *field == '_')
            continue;
        if (tolower((unsigned char)*field) != tolower((unsigned char)*name++))
            return false;
        if (!*field)
            return true;
    }
}

static int find_field(const Rows *rows, const char *name)
{
    for (int i = 0; i < rows->count; i++)
        if (is_named(rows->field[i].text, name))
            return i;
    return -1;
}

static bool starts_like_number(const Rows *rows, int column)
{
    return column < rows->count && (unsigned)(rows->field[column].text[0] - '0') < 10;
}

/* One line on its own, split at a separator; NULL if it has no fields. */
static Rows *split(const char *line, size_t length, char separator)
{
    size_t quotes = 0;
    for (size_t i = 0; i < length; i++)
        quotes += line[i] == '"';
    if (!length || quotes % 2)
        return NULL;
    Rows *rows = rows_open(input_from_text("", line, length), separator, false);
    if (rows_next(rows))
        return rows;
    rows_close(rows);
    return NULL;
}

typedef struct {
    int score, time_column;
    char separator;
    size_t offset;
    long line;
    bool starts_quoted;
} Candidate;

/* A line is the more likely to be the header, the more of our column names it has. */
static void consider(Candidate *best, const char *line, size_t length, Candidate here)
{
    static const char *const known[] = {"IdSample", "var", "state", "until", "record"};
    for (const char *separator = ",;\t "; *separator; separator++) {
        Rows *rows = split(line, length, *separator);
        if (!rows)
            continue;
        here.separator = *separator;
        here.time_column = find_field(rows, "time");
        here.score = *separator == ' ' ? 1 : 2;
        for (size_t i = 0; i < LENGTH(known); i++)
            here.score += 2 * (find_field(rows, known[i]) >= 0);
        if (here.time_column >= 0 && rows->count > 1 && here.score > best->score)
            *best = here;
        rows_close(rows);
    }
}

static bool is_data(const Candidate *header, const char *line, size_t length)
{
    Rows *rows = header->score ? split(line, length, header->separator) : NULL;
    if (!rows)
        return false;
    double x;
    bool data = rows->count > MAX(1, header->time_column) &&
                number_parse(rows->field[header->time_column].text, &x);
    rows_close(rows);
    return data;
}

static Candidate find_header(Input *input, const char *expected)
{
    size_t length, next;
    const char *text = input_peek(input, 1 << 16, &length);
    Candidate best = {0}, here = {0};
    for (; here.offset < length && here.line < MAX_TITLE_LINES; here.offset += next, here.line++) {
        const char *line = text + here.offset;
        size_t end = input_split_line(line, length - here.offset, &next);
        pattern_require_utf8((Place){input->place.file, here.line + 1}, line, end);
        if (best.score && here.line == best.line + 1)
            best.starts_quoted = *line == '"';
        if (is_data(&best, line, end))
            break;
        consider(&best, line, end, here);
    }
    Place place = {input->place.file, 1};
    if (!best.score)
        fail_at(place, "no header with a time column: expected %s%s", expected,
                !strncmp(text, "%%", 2)     ? ", but this is a matrix, for ctbn-expm"
                : strstr(text, "variable ") ? ", but this is a model, for ctbn-sample"
                                            : "");
    for (size_t at = 0; at < best.offset; at += next, place.line++)
        if (is_data(&best, text + at, input_split_line(text + at, length - at, &next)) &&
            at + next == best.offset)
            fail_at(place, "a row of data stands above the header");
    return best;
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
        const char *name = without_mark(rows->field[i].text);
        table->header[i] = alloc_copy(name, strlen(name));
    }
    table->header_place = rows->place;
    table->time_column = table_require(table, "time");
    table->field = NULL;
    table->shift = 0;
}

Table *table_open(Input *input, const char *expected)
{
    Candidate header = find_header(input, expected);
    input->start += header.offset;
    input->place.line += header.line;
    Table *table = NEW(Table, 1);
    table->starts_quoted = header.starts_quoted;
    table->rows = rows_open(input, header.separator, true);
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
        supply_expect_numbers(rows->supply, table->time_column + table->shift);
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
        if (!is_named(table->header[i], name))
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
