#include "csv/rows.h"

#include "base/alloc.h"

Rows *rows_open(Input *input, const Dialect *dialect)
{
    char separator = dialect->separator;
    input->start += dialect->title_bytes;
    input->place.line += dialect->title_lines;
    Rows *rows = NEW(Rows, 1);
    *rows = (Rows){.place = input->place,
                   .separator = separator,
                   .lines_before = input->place.line,
                   .readahead = readahead_new(input, separator)};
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
    rows->chunk = readahead_next(rows->readahead, rows->lines_before);
    rows->next = rows->chunk->rows;
    rows->end = rows->chunk->rows_end;
    rows->next_field = rows->chunk->fields;
    return true;
}

void rows_close(Rows *rows)
{
    readahead_free(rows->readahead);
    free(rows);
}
