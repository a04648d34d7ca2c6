#include "csv/numbers.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/options.h"
#include "base/pattern.h"
#include "csv/dialect.h"

enum { MAX_TITLE_ROWS = 100, MAX_NUMBERS = 1 << 28 };

typedef struct {
    Grid grid;
    GridShape shape;
    Layout layout;
    Rows *rows;
    List above; /* the last row above the numbers: a header or a title */
    long above_line;
    List top;                 /* the first row of numbers, as text */
    List labels;              /* the first field of each row of a square */
    int width;                /* of the first row */
    bool numbered;            /* the first column has counted up from 0 or 1 so far */
    bool named;               /* the header shows that the first column has row names */
    bool ragged, whole_first; /* the latter: the first column has only whole numbers */
    int widest;
} Reader;

static void keep_row(List *list, const Rows *rows)
{
    for (int i = 0; i < list->count; i++)
        free(list->item[i]);
    list->count = 0;
    for (int i = 0; i < rows->count; i++)
        PUSH(list->item, list->count, alloc_copy(rows->field[i].text, rows->field[i].length));
}

static bool is_blank(const char *text)
{
    return !*text || !strcmp(text, ".");
}

/* Whether a row is the first of the numbers, rather than a title or a header. One with a faulty
 * number in it must count, or it would be dropped without a word. */
static bool opens_body(Reader *r)
{
    static Pattern *numeral;
    if (!numeral)
        numeral =
            pattern_search("(?i)^(?:\\P{L}*?\\p{N}|#\\S+[!?]$|[-+#]?(?:nan?|n/a|inf(?:inity)?)$)");
    Rows trial = *r->rows;
    const Field *field = trial.field;
    pattern_require_utf8(trial.place, field->text, field->length);
    int numbers = 0, blanks = 0;
    for (int i = 1; i < trial.count; i++) {
        numbers += rows_try_number(&trial, field[i].text, &(double){0});
        blanks += is_blank(field[i].text);
    }
    bool numeric_start = pattern_match(numeral, field->text, field->length) >= 0;
    bool under_header = r->above.count && r->above_line + 1 == trial.place.line;
    if (!field->length && trial.count > 1 && (r->shape != GRID_SQUARE || !under_header))
        return false; /* a header over row names */
    if (trial.separator == ' ' && trial.count > 1 && !numbers && !under_header &&
        !strchr(field->text, '.') && r->shape != GRID_SQUARE)
        return false; /* a title that starts with a year */
    if (r->shape != GRID_SQUARE)
        return numeric_start || (under_header && numbers);
    if (trial.count == 1 || numbers + blanks == trial.count - 1)
        return numeric_start || trial.count > 1;
    return numbers && (numeric_start ? !r->above.count || under_header : under_header) &&
           (!r->above.count || abs(r->above.count - trial.count) <= 1);
}

static void take_row(Reader *r)
{
    Rows *rows = r->rows;
    Grid *grid = &r->grid;
    bool square = r->shape == GRID_SQUARE;
    if (!grid->rows) {
        r->named = (r->above.count > 1 && !*r->above.item[0]) ||
                   (r->above.count && r->above.count + 1 == rows->count && r->layout.quoted_names);
        keep_row(&r->top, rows);
        r->width = rows->count;
    }
    if (r->shape != GRID_LIST && rows->count != r->width &&
        !(square && rows->count + 1 == r->width))
        fail_at(rows->place, "%d fields where the rows above have %d", rows->count, r->width);
    if (grid->count + (size_t)rows->count > MAX_NUMBERS)
        fail_at(rows->place, "the table is past the limit of 2^28 numbers");
    if (square)
        PUSH(r->labels.item, r->labels.count, alloc_copy(rows->field->text, rows->field->length));
    size_t first = grid->count;
    for (int i = 0; i < (square ? r->width : rows->count); i++) {
        const char *text = i < rows->count ? rows->field[i].text : "";
        double x = NAN;
        if (i == 0 && (square || r->named))
            x = rows_try_number(rows, text, &x) ? x : NAN;
        else if (r->shape == GRID_LIST && !*text && i && !r->named)
            continue;
        else if (!square || !is_blank(text))
            x = rows_number(rows, text, "value");
        PUSH(grid->values, grid->count, x);
    }
    r->ragged |= grid->count - first != (size_t)r->width;
    r->widest = MAX(r->widest, rows->count);
    r->whole_first &= grid->values[first] == floor(grid->values[first]) && (rows->count == 2);
    r->numbered &= grid->values[first] - (double)grid->rows == grid->values[0] &&
                   (grid->values[0] == 0 || grid->values[0] == 1);
    PUSH(grid->line, grid->rows, rows->place.line);
}

static void read_rows(Reader *r)
{
    Rows *rows = r->rows;
    for (int titles = 0; rows_next(rows);) {
        const char *first = rows->field[0].text;
        if (first[0] == '#' && (!first[1] || first[1] == ' '))
            continue; /* a comment; #N/A is not one */
        if (r->shape == GRID_SQUARE && r->grid.rows == 1 && rows->count > r->width) {
            SWAP(r->above, r->top); /* it was a title or a header that ends in numbers */
            r->grid.rows = r->grid.count = 0;
            r->labels.count = 0;
            r->numbered = true;
        }
        if (r->grid.rows || opens_body(r)) {
            take_row(r);
        } else if (++titles <= MAX_TITLE_ROWS) {
            keep_row(&r->above, rows);
            r->above_line = rows->place.line;
        } else {
            break;
        }
    }
    if (!r->grid.rows)
        fail_at((Place){r->grid.file, 1}, "expected a table of numbers, and found none");
}

/* Drops the first `rows` rows, and the first `columns` columns of the others. */
static void trim(Reader *r, size_t rows, size_t columns)
{
    Grid *grid = &r->grid;
    size_t width = (size_t)r->width, kept = width - columns;
    if (r->ragged || !kept)
        fail_at((Place){grid->file, grid->line[0]}, "rows with names need a number in each column");
    grid->rows -= rows;
    grid->line += rows;
    for (size_t i = 0; i < grid->rows; i++)
        memmove(grid->values + i * kept, grid->values + (i + rows) * width + columns,
                kept * sizeof(double));
    grid->count = grid->rows * kept;
    r->width = (int)kept;
}

/* Whether the numbers of a list might be a table's columns, of which only one is the data. */
static void check_one_column(const Reader *r, int names, long doubt)
{
    Place place = {r->grid.file, r->grid.line[0]};
    if (names > 1 && names == r->widest && (r->grid.rows > 1 || r->rows->separator != ' '))
        fail_at(place, "the header names %d columns: keep only the one with the data%s", names,
                doubt ? ", with decimal points" : "");
    if (doubt)
        fail_at((Place){place.file, doubt},
                "the comma may be part of a number (1,5) or stand between two: use decimal points, "
                "with spaces or line ends between numbers");
    for (size_t i = 1;
         names == 1 && r->widest == 2 && r->whole_first && r->grid.rows > 1 && i < r->grid.count;
         i += 2)
        if (r->grid.values[i] != floor(r->grid.values[i]))
            fail_at(place, "the whole numbers in the first column may be row names: remove them, "
                           "or the header");
}

static void finish_columns(Reader *r, long doubt)
{
    int names = r->above.count, wanted = r->shape == GRID_PAIRS ? 2 : 1;
    if (r->named || (r->numbered && !r->ragged && r->width == wanted + 1 && names == wanted &&
                     r->grid.rows > 1 && (!doubt || r->shape == GRID_PAIRS))) {
        trim(r, 0, 1);
        r->widest = r->width;
        names = MIN(names, r->width);
        doubt = 0;
    }
    if (r->shape == GRID_LIST) {
        check_one_column(r, names, doubt);
        return;
    }
    if (r->width != 2)
        fail_at((Place){r->grid.file, r->grid.line[0]}, "expected two numbers to a line, not %d",
                r->width);
    bool x_last = names == 2 && !strcasecmp(r->above.item[r->above.count - 1], "x");
    for (size_t i = 0; x_last && i < r->grid.rows; i++)
        SWAP(r->grid.values[2 * i], r->grid.values[2 * i + 1]);
}

static bool counts_up(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] - (double)i != values[0])
            return false;
    return values[0] == 0 || values[0] == 1;
}

static void name_square(Reader *r, char **columns, char **labels)
{
    Grid *grid = &r->grid;
    for (int i = 0; (columns || labels) && i < r->width; i++) {
        const char *name = labels ? labels[i] : columns[i];
        Place place = {grid->file, grid->line[i]};
        pattern_require_utf8(place, name, strlen(name));
        /* R and pandas number the rows or the columns where only the other side has names. */
        if (columns && labels && r->numbered)
            name = columns[i];
        else if (columns && labels && strcmp(name, columns[i]) != 0)
            for (int j = 0; j < r->width; j++)
                if (!strcmp(name, columns[j]))
                    fail_at(place, "row '%.80s' is not in the order of the columns", name);
        if (columns && name == columns[i] && *name == 'V' && strtol(name + 1, NULL, 10) == i + 1)
            name++; /* R's V1, V2, ... name nothing */
        if (!*name || names_intern(&grid->names, name) != i)
            fail_at(place, "the state name '%.80s' is empty or stands twice", name);
    }
}

static void finish_square(Reader *r)
{
    Grid *grid = &r->grid;
    size_t width = (size_t)r->width, worded = 0, skip = 0;
    for (size_t i = 0; i < grid->rows; i++)
        worded += isnan(grid->values[i * width]) && !is_blank(r->labels.item[i]);
    bool labelled = worded == grid->rows ||
                    (width == grid->rows + 1 && (worded || r->numbered || r->above.count));
    size_t size = width - labelled;
    if (grid->rows == size + 1 && (labelled || counts_up(grid->values, width))) {
        SWAP(r->above, r->top);
        skip = 1;
    }
    for (size_t i = 0; !labelled && i < grid->rows; i++)
        if (isnan(grid->values[i * width]) && !is_blank(r->labels.item[i])) {
            r->rows->place.line = grid->line[i];
            rows_number(r->rows, r->labels.item[i], "value");
        }
    if (grid->rows - skip != size)
        fail_at((Place){grid->file, grid->line[grid->rows - 1]},
                "the table has %zu rows of %zu numbers; a generator is square", grid->rows, size);
    trim(r, skip, labelled);
    int extra = r->above.count - r->width;
    bool headed = extra == 0 || (extra == 1 && labelled);
    grid->corner = headed && extra ? r->above.item[0] : NULL;
    grid->corner_line = r->above_line;
    name_square(r, headed ? r->above.item + extra : NULL, labelled ? r->labels.item + skip : NULL);
}

Grid grid_read(Input *input, GridShape shape)
{
    Reader r = {.grid.file = input->place.file,
                .shape = shape,
                .numbered = true,
                .whole_first = true,
                .grid.values = NEW(double, 1)};
    r.layout = sniff_numbers(input);
    r.rows = rows_open(input, r.layout.separator, false);
    read_rows(&r);
    if (shape == GRID_SQUARE)
        finish_square(&r);
    else
        finish_columns(&r, r.layout.doubt);
    rows_close(r.rows);
    return r.grid;
}
