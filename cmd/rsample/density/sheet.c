#include "density/sheet.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/number.h"
#include "csv/numbers.h"

enum { SAMPLE_ROWS = 1000 }; /* by which the layout is judged */

/* The first rows, as text. */
typedef struct {
    NumberTable table;
    int count;
    List *row;
    long *line;
    int width;
    bool even; /* all have that width, but for empty cells at the end */
} Sample;

static Sample take_sample(NumberTable table)
{
    Sample s = {table};
    while (s.count < SAMPLE_ROWS && numbers_next(&s.table)) {
        GROW(s.line, s.count);
        s.line[s.count] = table.rows->place.line;
        PUSH(s.row, s.count, numbers_copy_row(table.rows));
        s.width = MAX(s.width, table.rows->count);
    }
    if (!s.count)
        fail_at((Place){table.rows->place.file, table.header_line},
                "there are no rows under the header");
    s.even = true;
    for (int i = 0; i < s.count; i++)
        s.even &= s.row[i].count == s.width;
    return s;
}

static const char *cell(const Sample *s, int row, int column)
{
    return column < s->row[row].count ? s->row[row].item[column] : "";
}

static double value(const Sample *s, int row, int column)
{
    double x;
    return rows_try_number(&(Rows){.separator = ';'}, cell(s, row, column), &x) ? x : NAN;
}

/* pandas writes every float with a point, and no integer with one. Returns how many columns below
 * the first row are of floats, or -1 if one is of neither. */
static int count_float_columns(const Sample *s)
{
    int columns = 0;
    for (int c = 0; c < s->width; c++) {
        int floats = 0, integers = 0;
        for (int i = 1; i < s->count; i++) {
            bool is_float = strpbrk(cell(s, i, c), ".,e");
            floats += is_float;
            integers += !is_float && !dialect_is_missing(cell(s, i, c));
        }
        if (floats && integers)
            return -1;
        columns += floats > 0;
    }
    return columns;
}

typedef enum { IS_DATA, IN_DOUBT, IS_HEADER } Verdict;

/* Of a 0 over one column. */
static Verdict judge_zero(const Sample *s)
{
    double least = INFINITY, most = -INFINITY;
    bool sorted = true;
    for (int i = 1; i < s->count; i++) {
        if (!strcmp(cell(s, i, 0), "0"))
            return IS_DATA;
        sorted &= value(s, i, 0) >= value(s, i - 1, 0);
        least = fmin(least, value(s, i, 0));
        most = fmax(most, value(s, i, 0));
    }
    bool far_out = fmax(least, -most) > 3 * (most - least) && s->count > 4;
    return far_out ? IS_HEADER : sorted ? IS_DATA : IN_DOUBT;
}

/* pandas names columns 0, 1, ... unless they have names. */
static Verdict judge_first_row(const Sample *s, bool pairs)
{
    if (s->count < 3 || s->row[0].count != s->width)
        return IS_DATA;
    for (int c = 0; c < s->width; c++)
        if (value(s, 0, c) != c || cell(s, 0, c)[strspn(cell(s, 0, c), "0123456789")])
            return IS_DATA;
    int floats = count_float_columns(s);
    if (floats < 0)
        return IS_DATA;
    if (s->width == 1)
        return judge_zero(s);
    if (!pairs)
        return floats ? IS_HEADER : IS_DATA;
    double next = value(s, 1, 0);
    if (next < 0 || (next == 0 && floats))
        return IS_HEADER; /* a point at 0 cannot come before these */
    return floats == s->width ? IN_DOUBT : IS_DATA;
}

static void take_pandas_header(Sample *s, bool pairs)
{
    Verdict verdict = judge_first_row(s, pairs);
    if (verdict == IN_DOUBT)
        fail_at(
            (Place){s->table.rows->place.file, *s->line},
            "this line may be data, or the header that pandas writes: if it is data, write its 0 "
            "as 0.0; if not, remove it");
    if (verdict == IS_DATA)
        return;
    s->table.header = *s->row++;
    s->table.header_line = *s->line++;
    s->count--;
}

/* R leaves out the corner, so its header is one field short; pandas leaves the corner empty. */
static bool has_row_names(const Sample *s)
{
    List header = s->table.header;
    if (header.count > 1 && !*header.item[0])
        return true;
    bool quoted = s->table.dialect.starts_quoted;
    bool just_above = s->table.header_line + 1 == *s->line;
    if (!header.count || header.count + 1 != s->width || s->table.dialect.ambiguous_comma)
        return false;
    if (quoted || !s->even || s->count == 1)
        return quoted;
    for (int i = 0; i < s->count; i++)
        if (value(s, i, 0) != floor(value(s, i, 0)) && !isnan(value(s, i, 0)))
            return false; /* no row is named 2.5 */
    return just_above || (s->count > 1 && value(s, 1, 0) == value(s, 0, 0) + 1);
}

/* A line above the numbers that does not fit them is a title. */
static List column_names(const Sample *s, bool row_names)
{
    List header = s->table.header;
    int width = s->width - row_names;
    if (row_names && header.count > 1 && (!*header.item[0] || header.count > width))
        return (List){header.count - 1, header.item + 1};
    bool one_line = s->count == 1 && s->table.dialect.separator == ' ';
    bool lacks_last = header.count > width && s->table.dialect.separator != ' ';
    return (header.count == width && !one_line) || lacks_last ? header : (List){0};
}

static int find_column(const Sheet *sheet, const char *name, int width)
{
    int found = -1;
    Match best = MATCH_NONE;
    name = name_normalise(&(Text){0}, name);
    for (int c = 0; c < sheet->names.count; c++) {
        Match match = dialect_match(sheet->names.item[c], name);
        found = match > best ? c : found;
        best = MAX(best, match);
    }
    double number;
    if (found < 0 && number_parse(name, &number) && number >= 1 && number <= width &&
        number == floor(number))
        found = (int)number - 1;
    if (found < 0)
        fail_usage("--column: %s has no column '%s'", sheet->file, name);
    return found;
}

typedef struct {
    Sheet sheet;
    Rows *rows;
    int from, to; /* the fields that are read */
    int most;     /* in a row */
    size_t count;
} Reader;

static void take_cell(Reader *r, const char *text)
{
    if (r->count == NUMBERS_MAX)
        fail_at(r->rows->place, "the table is past the limit of 2^28 numbers");
    PUSH(r->sheet.values, r->count,
         dialect_is_missing(text) ? NAN : rows_number(r->rows, text, "value"));
}

static void end_row(Reader *r, int fields)
{
    Sheet *sheet = &r->sheet;
    if (fields > r->most)
        fail_at(r->rows->place, "%d fields where the rows above have %d", fields, r->most);
    size_t width = r->count - sheet->first[sheet->rows];
    sheet->ragged |= sheet->rows && width != sheet->width;
    sheet->width = MAX(sheet->width, width);
    GROW(sheet->first, sheet->rows + 1);
    sheet->first[sheet->rows + 1] = r->count;
    PUSH(sheet->line, sheet->rows, r->rows->place.line);
}

static void take_rows(Reader *r, Sample *sample)
{
    Rows *rows = r->rows;
    for (int i = 0; i < sample->count; i++) {
        rows->place.line = sample->line[i];
        for (int c = r->from; c < MIN(r->to, sample->row[i].count); c++)
            take_cell(r, sample->row[i].item[c]);
        end_row(r, sample->row[i].count);
    }
    while (numbers_next(&sample->table)) {
        for (int c = r->from; c < MIN(r->to, rows->count); c++)
            take_cell(r, rows->field[c].text);
        end_row(r, rows->count);
    }
}

_Noreturn static void refuse_columns(const Sheet *sheet, long line)
{
    Text all = {0};
    for (int c = 0; c < sheet->names.count; c++) {
        text_add(&all, c ? ", " : "");
        text_add(&all, sheet->names.item[c]);
    }
    fail_at((Place){sheet->file, line},
            "the header names %d columns (%.200s): choose one with --column%s", sheet->names.count,
            all.data, sheet->ambiguous_comma ? ", or write decimal points" : "");
}

Sheet sheet_read(Input *input, const char *column, bool pairs)
{
    const char *file = input->place.file;
    bool by_name = column && column[strspn(column, "0123456789")];
    Sample sample =
        take_sample(numbers_open(input, by_name ? name_normalise(&(Text){0}, column) : NULL));
    bool row_names = has_row_names(&sample);
    if (!row_names && !column_names(&sample, false).count)
        take_pandas_header(&sample, pairs);
    Reader r = {{file, column_names(&sample, row_names), row_names,
                 row_names ? 0 : sample.table.dialect.ambiguous_comma, .first = NEW(size_t, 1)},
                sample.table.rows,
                row_names,
                INT32_MAX,
                INT32_MAX};
    if (column || row_names || r.sheet.names.count > 1)
        r.most = MAX(r.sheet.names.count + row_names, r.sheet.names.count ? 0 : sample.width);
    List *names = &r.sheet.names;
    if (!column && names->count > 1 && dialect_is_note(names->item[names->count - 1]))
        r.to = r.from + --names->count;
    if (column) {
        r.from += find_column(&r.sheet, column, sample.width - row_names);
        r.to = r.from + 1;
    } else if (!pairs && r.sheet.names.count > 1) {
        refuse_columns(&r.sheet, sample.table.header_line);
    }
    take_rows(&r, &sample);
    rows_close(r.rows);
    return r.sheet;
}
