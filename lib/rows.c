#include "rows.h"

#include <csv.h>
#include <string.h>

#include "alloc.h"
#include "number.h"
#include "pattern.h"

enum { CHUNK = 1 << 15, SHORT_FIELD = 32 };

typedef struct {
    Field *end;
    long line;
} RowEnd;

/* libcsv pushes fields at us; they are gathered a chunk at a time, so that rows can be pulled. */
typedef struct Parser {
    struct csv_parser csv;
    Input *input;
    char *text, *text_end;
    Field *fields, *fields_end, *taken;
    RowEnd *ends, *ends_end, *next;
    size_t text_room, field_room;
    long line; /* lines finished so far */
    bool after_return, unended, done;
} Parser;

static void take_field(void *data, size_t length, void *parser)
{
    Parser *p = parser;
    char *text = p->text_end;
    if (length < SHORT_FIELD) /* libcsv's buffer is longer, and a fixed size copies faster */
        memcpy(text, data, SHORT_FIELD);
    else
        memcpy(text, data, length);
    text[length] = 0;
    *p->fields_end++ = (Field){text, length};
    p->text_end = text + length + 1;
}

/* For chunks with quotes, where a field may span lines, and for runs of spaces. */
static void take_field_carefully(void *data, size_t length, void *parser)
{
    Parser *p = parser;
    for (const char *c = data; c < (const char *)data + length; c++)
        p->line += *c == '\n';
    if (length || csv_get_delim(&p->csv) != ' ')
        take_field(data, length, parser);
}

static void end_row(int terminator, void *parser)
{
    Parser *p = parser;
    bool second_half = terminator == '\n' && p->after_return &&
                       p->fields_end == (p->ends_end > p->ends ? p->ends_end[-1].end : p->fields);
    p->after_return = terminator == '\r';
    if (!second_half)
        *p->ends_end++ = (RowEnd){p->fields_end, ++p->line};
}

/* Whole lines, which do not end inside quotes unless the input does. */
static const char *peek_rows(Parser *p, bool *quoted, size_t *length)
{
    for (size_t wanted = CHUNK;; wanted = 2 * *length) {
        const char *text = input_peek(p->input, wanted, length);
        size_t quotes = 0;
        *quoted = memchr(text, '"', *length);
        for (size_t i = 0; *quoted && i < *length; i++)
            quotes += text[i] == '"';
        if (quotes % 2 == 0 || *length < wanted || *length > INPUT_MAX_LINE)
            return text;
    }
}

static void make_room(Parser *p, const char *text, size_t length)
{
    size_t fields = length;
    if (length > 4 * (size_t)CHUNK) {
        fields = 0;
        for (size_t i = 0; i < length; i++)
            fields += text[i] == (char)csv_get_delim(&p->csv) || text[i] == '\n' || text[i] == '\r';
    }
    if (fields > ROWS_MAX_FIELDS)
        fail_at((Place){p->input->place.file, p->line + 1}, "a row is past the limit of 2^24 fields");
    if (length + 2 * (size_t)SHORT_FIELD > p->text_room) {
        p->text_room = length + length / 8 + 2 * (size_t)SHORT_FIELD;
        p->text = alloc_resize(p->text, p->text_room, 1);
    }
    if (fields + 2 > p->field_room) {
        p->field_room = fields + fields / 8 + 2;
        p->fields = alloc_resize(p->fields, p->field_room, sizeof(Field));
        p->ends = alloc_resize(p->ends, p->field_room, sizeof(RowEnd));
    }
    p->text_end = p->text;
    p->taken = p->fields_end = p->fields;
    p->next = p->ends_end = p->ends;
}

static void parse_chunk(Rows *rows)
{
    Parser *p = rows->parser;
    size_t length;
    const char *text = peek_rows(p, &rows->quoted, &length);
    make_room(p, text, length);
    p->done = length == 0;
    if (p->done)
        return;
    const char *zero = memchr(text, 0, length);
    size_t good = zero ? (size_t)(zero - text) : length;
    void (*take)(void *, size_t, void *) =
        rows->quoted || csv_get_delim(&p->csv) == ' ' ? take_field_carefully : take_field;
    bool parsed = csv_parse(&p->csv, text, good, take, end_row, p) == good;
    Place place = {p->input->place.file, p->line + 1};
    if (zero)
        pattern_require_utf8(place, zero, 1);
    if (!parsed && csv_error(&p->csv) == CSV_EPARSE)
        fail_at(place, "a quote is misplaced: quote the whole field, and double any quote in it");
    if (!parsed)
        fail_at(place, "out of memory");
    if (csv_fini(&p->csv, take, end_row, p))
        fail_at(place, "a quote is not closed");
    p->input->start += length;
    p->input->place.line = p->line;
    p->unended = text[length - 1] != '\n' && text[length - 1] != '\r';
}

Rows *rows_open(Input *input, char separator, bool strict)
{
    Parser *p = NEW(Parser, 1);
    p->input = input;
    p->line = input->place.line;
    csv_init(&p->csv, CSV_REPALL_NL | CSV_STRICT_FINI | CSV_APPEND_NULL | (strict ? CSV_STRICT : 0));
    csv_set_delim(&p->csv, (unsigned char)separator);
    csv_set_blk_size(&p->csv, 1 << 16);
    Rows *rows = NEW(Rows, 1);
    *rows = (Rows){.place = input->place, .separator = separator, .parser = p};
    return rows;
}

bool rows_next(Rows *rows)
{
    Parser *p = rows->parser;
    while (!p->done) {
        if (p->next == p->ends_end) {
            parse_chunk(rows);
            continue;
        }
        Field *end = p->next->end;
        rows->field = p->taken;
        p->taken = end;
        while (end > rows->field && !end[-1].length)
            end--;
        rows->count = (int)(end - rows->field);
        rows->place.line = p->next++->line;
        rows->unended = p->unended && p->next == p->ends_end;
        if (rows->count)
            return true;
    }
    return false;
}

void rows_close(Rows *rows)
{
    Parser *p = rows->parser;
    csv_free(&p->csv);
    input_close(p->input);
    free(p->text);
    free(p->fields);
    free(p->ends);
    free(p);
    free(rows);
}

static void note_decimal_mark(Rows *rows, const char *text, char mark)
{
    if (rows->decimal_mark && rows->decimal_mark != mark)
        fail_at(rows->place, "'%.40s' has a %s where numbers above have a decimal %s: remove any "
                             "thousands separators", text, mark == ',' ? "comma" : "point",
                mark == ',' ? "point" : "comma");
    rows->decimal_mark = mark;
}

bool rows_try_number(Rows *rows, const char *text, double *x)
{
    if (number_parse(text, x)) {
        if (rows->decimal_mark != '.' && strchr(text, '.'))
            note_decimal_mark(rows, text, '.');
        return true;
    }
    char copy[128];
    const char *comma = strchr(text, ','), *digits = text + (*text == '-' || *text == '+');
    if (!comma || !memccpy(copy, text, 0, sizeof copy))
        return false;
    copy[comma - text] = '.';
    if (!number_parse(copy, x))
        return false;
    if (rows->separator != ';' && !rows->decimal_mark && strlen(comma) == 4 && *digits != '0' &&
        comma - digits <= 3)
        fail_at(rows->place, "the comma in '%s' may mark decimals or thousands: write %s, or drop "
                             "the comma", text, copy);
    note_decimal_mark(rows, text, ',');
    return true;
}

double rows_number(Rows *rows, const char *text, const char *role)
{
    double x;
    if (rows_try_number(rows, text, &x))
        return x;
    if (!*text)
        fail_at(rows->place, "the %s is missing", role);
    size_t digits = strspn(text, "0123456789");
    if (digits && text[digits] && strchr("-/:.", text[digits]) &&
        (text[digits] == ':' || strchr(text + digits + 1, text[digits])))
        fail_at(rows->place, "the %s '%.40s' looks like a date or clock time: give a plain number, "
                             "such as hours since the start", role, text);
    pattern_require_utf8(rows->place, text, strlen(text));
    fail_at(rows->place, "the %s '%.40s' is not a finite number", role, text);
}
