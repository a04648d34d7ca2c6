#include "csv/rows.h"

#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/pattern.h"

Rows *rows_open(Input *input, char separator, bool strict)
{
    Rows *rows = NEW(Rows, 1);
    *rows = (Rows){.place = input->place,
                   .separator = separator,
                   .lines_before = input->place.line,
                   .supply = supply_new(input, separator, strict)};
    return rows;
}

bool rows_refill(Rows *rows)
{
    if (rows->chunk) {
        rows->lines_before += rows->chunk->lines;
        if (rows->chunk->fault)
            fail_at((Place){rows->place.file, rows->lines_before + 1}, "%s", rows->chunk->fault);
        if (!rows->chunk->text.length)
            return false;
    }
    rows->chunk = supply_next(rows->supply, rows->lines_before);
    rows->next = rows->chunk->rows;
    rows->end = rows->chunk->rows_end;
    rows->next_field = rows->chunk->fields;
    return true;
}

void rows_close(Rows *rows)
{
    supply_free(rows->supply);
    free(rows);
}

static void note_decimal_mark(Rows *rows, const char *text, char mark)
{
    if (rows->decimal_mark && rows->decimal_mark != mark)
        fail_at(rows->place,
                "'%.40s' has a %s where numbers above have a decimal %s: remove any thousands "
                "separators",
                text, mark == ',' ? "comma" : "point", mark == ',' ? "point" : "comma");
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
        fail_at(rows->place,
                "the comma in '%s' may mark decimals or thousands: write %s, or drop the comma",
                text, copy);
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
        fail_at(rows->place,
                "the %s '%.40s' looks like a date or clock time: give a plain number, such as "
                "hours since the start",
                role, text);
    pattern_require_utf8(rows->place, text, strlen(text));
    fail_at(rows->place, "the %s '%.40s' is not a finite number", role, text);
}
