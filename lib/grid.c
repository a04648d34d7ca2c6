#include "grid.h"

#include <math.h>
#include <string.h>

#include "alloc.h"
#include "options.h"
#include "pattern.h"

enum { SAMPLE_LINES = 200, MAX_TITLE_ROWS = 100, MAX_NUMBERS = 1 << 28 };

typedef struct {
    Grid grid;
    GridShape shape;
    Rows *rows;
    List above;    /* the last row above the numbers: a header or a title */
    List top;      /* the first row of numbers, as text */
    List labels;   /* the first field of each row of a square */
    int width;     /* of the first row */
    bool numbered; /* the first column has counted up from 0 or 1 so far */
    bool ragged;
} Reader;

/* Judged on the lines that end in a number or are empty rows. `doubt` is a line whose commas,
 * like all the others, could as well be decimal marks or thousands separators. */
static char find_separator(Input *input, long *doubt)
{
    static Pattern *one_number, *numeric;
    if (!one_number) {
        one_number = pattern_anchored("\\s*+[-+]?(?:\\d++,\\d++(?:[eE][-+]?\\d++)?|\\d{1,3}(?:,\\d{"
                                      "3})++(?:\\.\\d*+)?)\\s*+\\z");
        numeric = pattern_anchored("(?:[^#]*\\d|\\s*+[,;])[\\s\",;]*+\\z");
    }
    size_t length, next;
    const char *text = input_peek(input, 1 << 16, &length), *best = " ", *order = ";\t, ";
    bool plain_commas = false, in_body = false;
    for (long line = 1; length && line <= SAMPLE_LINES; line++, text += next, length -= next) {
        size_t end = input_split_line(text, length, &next);
        if (pattern_match(numeric, text, end) < 0)
            continue;
        if (!in_body) { /* until a line starts with a number, each may be a title */
            best = " ";
            plain_commas = false;
        }
        in_body |= strchr("+-.0123456789", text[strspn(text, " \t\"")]) != NULL;
        bool quoted = false;
        for (size_t i = 0; i < end; i++) {
            quoted ^= text[i] == '"';
            const char *found = strchr(order, text[i]);
            if (!quoted && found && found < strchr(order, *best))
                best = found;
        }
        if (memchr(text, ',', end) && pattern_match(one_number, text, end) < 0)
            plain_commas = true;
        else if (memchr(text, ',', end) && !*doubt)
            *doubt = line;
    }
    if (plain_commas || *best != ',')
        *doubt = 0;
    return *best;
}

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

/* Whether a row can be the first of the numbers, rather than a title or a header. */
static bool opens_body(Reader *r)
{
    Rows trial = *r->rows;
    const Field *field = trial.field;
    double x;
    bool under_corner = r->above.count > 1 && !*r->above.item[0];
    if (r->shape != GRID_SQUARE && !under_corner) {
        static Pattern *spoilt; /* a faulty first number must not pass for a title */
        if (!spoilt)
            spoilt = pattern_anchored("(?i)[-+]?(?:\\.?\\d|(?:nan?|n/a|inf(?:inity)?)\\z)");
        return pattern_match(spoilt, field[0].text, field[0].length) >= 0;
    }
    if (!field[0].length && !(r->shape == GRID_SQUARE && r->above.count))
        return false;
    for (int i = trial.count > 1; i < trial.count; i++)
        if (!is_blank(field[i].text) && !rows_try_number(&trial, field[i].text, &x))
            return rows_try_number(&trial, field[0].text, &x) && !r->above.count;
    return true;
}

static void take_row(Reader *r)
{
    Rows *rows = r->rows;
    Grid *grid = &r->grid;
    bool square = r->shape == GRID_SQUARE, named = r->above.count > 1 && !*r->above.item[0];
    if (!grid->rows) {
        keep_row(&r->top, rows);
        r->width = rows->count;
    }
    r->ragged |= rows->count != r->width;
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
        if (i == 0 && (square || named))
            x = rows_try_number(rows, text, &x) ? x : NAN;
        else if (r->shape == GRID_LIST && !*text && i)
            continue;
        else if (!square || !is_blank(text))
            x = rows_number(rows, text, "value");
        PUSH(grid->values, grid->count, x);
    }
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
        if (r->grid.rows || opens_body(r))
            take_row(r);
        else if (++titles > MAX_TITLE_ROWS)
            break;
        else
            keep_row(&r->above, rows);
    }
    if (!r->grid.rows)
        fail_at((Place){r->grid.file, 1}, "expected a table of numbers, and found none");
}

/* Drops the first `rows` rows, and the first `columns` columns of the others. */
static void trim(Reader *r, size_t rows, size_t columns)
{
    Grid *grid = &r->grid;
    size_t width = (size_t)r->width, kept = width - columns;
    if (r->ragged && r->shape != GRID_SQUARE)
        fail_at((Place){grid->file, grid->line[0]}, "rows with names need a number in each column");
    grid->rows -= rows;
    grid->line += rows;
    for (size_t i = 0; i < grid->rows; i++)
        memmove(grid->values + i * kept, grid->values + (i + rows) * width + columns,
                kept * sizeof(double));
    grid->count = grid->rows * kept;
    r->width = (int)kept;
}

static void finish_columns(Reader *r, long doubt)
{
    Place place = {r->grid.file, r->grid.line[0]};
    int names = r->above.count, wanted = r->shape == GRID_PAIRS ? 2 : 1;
    bool corner = names > 1 && !*r->above.item[0];
    if (corner || (r->numbered && !r->ragged && r->width == wanted + 1 && names == wanted &&
                   r->grid.rows > 1 && (!doubt || r->shape == GRID_PAIRS))) {
        trim(r, 0, 1);
        names -= corner;
    } else if (doubt && r->shape == GRID_LIST && names != 2) {
        fail_at((Place){place.file, doubt},
                "the comma may be part of a number (1,5) or stand "
                "between two: use decimal points, with spaces or line ends between numbers");
    }
    if (r->shape == GRID_PAIRS && r->width != 2)
        fail_at(place, "expected two numbers to a line, not %d", r->width);
    if (r->shape == GRID_LIST && names > 1 && names == r->width && !r->ragged && r->grid.rows > 1)
        fail_at(place, "the header names %d columns: keep only the one with the data", names);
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
    name_square(r, headed ? r->above.item + extra : NULL, labelled ? r->labels.item + skip : NULL);
}

Grid grid_read(Input *input, GridShape shape)
{
    long doubt = 0;
    Reader r = {.grid.file = input->place.file, .shape = shape, .numbered = true};
    r.rows = rows_open(input, find_separator(input, &doubt), false);
    read_rows(&r);
    if (shape == GRID_SQUARE)
        finish_square(&r);
    else
        finish_columns(&r, doubt);
    rows_close(r.rows);
    return r.grid;
}
