#include "density/points.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "csv/numbers.h"

typedef struct {
    Points points;
    NumberTable table;
    bool pairs;
    int width, widest; /* of the first row, and of any */
    bool named;        /* the header shows that the first column has row names */
    bool numbered;     /* the first column has counted up from 0 or 1 so far */
    bool ragged;
    bool whole_first; /* there are two columns, and the first has only whole numbers */
} Reader;

static void take_row(Reader *r)
{
    Rows *rows = r->table.rows;
    Points *points = &r->points;
    List header = r->table.header;
    if (!points->rows) {
        bool empty_corner = header.count > 1 && !*header.item[0];
        bool no_corner = header.count && header.count + 1 == rows->count;
        r->named = empty_corner || (no_corner && r->table.dialect.starts_quoted);
        r->width = rows->count;
    }
    if (r->pairs && rows->count != r->width)
        fail_at(rows->place, "%d fields where the rows above have %d", rows->count, r->width);
    if (points->count + (size_t)rows->count > NUMBERS_MAX)
        fail_at(rows->place, "the table is past the limit of 2^28 numbers");
    size_t first = points->count;
    for (int i = 0; i < rows->count; i++) {
        const char *text = rows->field[i].text;
        bool gap = i && !*text && !r->pairs && !r->named;
        if (!gap)
            PUSH(points->values, points->count,
                 i == 0 && r->named ? NAN : rows_number(rows, text, "value"));
    }
    double lead = points->values[first], origin = points->values[0];
    r->ragged |= points->count - first != (size_t)r->width;
    r->widest = MAX(r->widest, rows->count);
    r->whole_first &= lead == floor(lead) && rows->count == 2;
    r->numbered &= lead - (double)points->rows == origin && (origin == 0 || origin == 1);
    PUSH(points->line, points->rows, rows->place.line);
}

static void drop_row_names(Reader *r)
{
    Points *points = &r->points;
    size_t width = (size_t)r->width, kept = width - 1;
    if (r->ragged || !kept)
        fail_at((Place){points->file, points->line[0]},
                "rows with names need a number in each column");
    for (size_t i = 0; i < points->rows; i++)
        memmove(points->values + i * kept, points->values + i * width + 1, kept * sizeof(double));
    points->count = points->rows * kept;
    r->widest = r->width = (int)kept;
    r->table.dialect.ambiguous_comma = 0;
    if (r->table.header.count > r->width) {
        r->table.header.item += r->table.header.count - r->width;
        r->table.header.count = r->width;
    }
}

static Reader read_points(Input *input, bool pairs)
{
    Reader r = {
        .points.file = input->place.file, .pairs = pairs, .numbered = true, .whole_first = true};
    r.table = numbers_open(input);
    while (numbers_next(&r.table))
        take_row(&r);
    rows_close(r.table.rows);
    ASSERT(r.points.rows > 0);
    int wanted = pairs ? 2 : 1;
    bool one_extra = !r.ragged && r.width == wanted + 1 && r.table.header.count == wanted;
    bool counts_rows =
        r.numbered && r.points.rows > 1 && (pairs || !r.table.dialect.ambiguous_comma);
    if (r.named || (one_extra && counts_rows))
        drop_row_names(&r);
    return r;
}

static bool second_column_is_whole(const Points *points)
{
    for (size_t i = 1; i < points->count; i += 2)
        if (points->values[i] != floor(points->values[i]))
            return false;
    return true;
}

/* Refuses numbers that might be a table's columns, of which only one is the data. */
Points points_read_list(Input *input)
{
    Reader r = read_points(input, false);
    Place place = {r.points.file, r.points.line[0]};
    int names = r.table.header.count;
    long comma = r.table.dialect.ambiguous_comma;
    bool several_rows = r.points.rows > 1;
    if (names > 1 && names == r.widest && (several_rows || r.table.dialect.separator != ' '))
        fail_at(place, "the header names %d columns: keep only the one with the data%s", names,
                comma ? ", with decimal points" : "");
    if (comma)
        fail_at((Place){place.file, comma},
                "the comma may be part of a number (1,5) or stand between two: use decimal points, "
                "with spaces or line ends between numbers");
    if (names == 1 && r.widest == 2 && r.whole_first && several_rows &&
        !second_column_is_whole(&r.points))
        fail_at(place,
                "the whole numbers in the first column may be row names: remove them, or the "
                "header");
    return r.points;
}

Points points_read_pairs(Input *input)
{
    Reader r = read_points(input, true);
    if (r.width != 2)
        fail_at((Place){r.points.file, r.points.line[0]}, "expected two numbers to a line, not %d",
                r.width);
    if (r.table.header.count == 2 && !strcasecmp(r.table.header.item[1], "x"))
        for (size_t i = 0; i < r.points.rows; i++)
            SWAP(r.points.values[2 * i], r.points.values[2 * i + 1]);
    return r.points;
}
