#include "source.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/intern.h"
#include "base/name.h"
#include "csv/stream.h"
#include "style.h"

#define EXPECTED "results, trajectories, estimates, or rsample's curves, trace or draws"

static Table *open_with(Input *input, const char *key, const char *other)
{
    return table_open(input, &(Columns){(const char *[]){key, other, NULL}, 2});
}

/* A variable of rsample may be called t or time. No states are all fractions. */
static bool has_draws(Table *table)
{
    bool fractions = table->width <= 3;
    for (int c = 0; fractions && c < table->width; c++) {
        double x;
        fractions = rows_try_number(table->rows, table->field[c].text, &x) && x != floor(x);
    }
    return fractions || (table_column(table, "draw") == 0 && table_column(table, "var") < 0);
}

static SourceKind kind_with_time(Table *table)
{
    Stream stream = stream_of_table(table);
    if (stream == STREAM_TOTALS)
        stream_refuse(table->header_place, stream, EXPECTED);
    bool dwells = table_column(table, "duration") == table->width - 1;
    return stream == STREAM_RESULTS || dwells ? SOURCE_RESULTS
           : has_draws(table)                 ? SOURCE_DRAWS
                                              : SOURCE_ROWS;
}

static PlotInput source_open(const char *path)
{
    static const char *const timed[] = {"time",  "IdSample", "var", "state",
                                        "until", "record",   NULL};
    PlotInput s = {0};
    Input *input = input_open(path);
    Place place = {input->place.file, 1};
    if ((s.table = open_with(input, "envelope", "target")))
        s.kind = SOURCE_ENVELOPE;
    else if ((s.table = open_with(input, "estimate", "param")))
        s.kind = SOURCE_ESTIMATES;
    else if ((s.table = open_with(input, "count", "given")))
        s.kind = SOURCE_STATISTICS;
    else if ((s.table = open_with(input, "loglik", "IdSample")))
        s.kind = SOURCE_LOGLIK;
    else if ((s.table = table_open(input, &(Columns){timed, 1})))
        s.kind = kind_with_time(s.table);
    if (s.table)
        return s;
    Stream stream = stream_of_text(input);
    if (stream == STREAM_MODEL || stream == STREAM_MARKET || !dialect_guess(input, NULL).found)
        stream_refuse(place, stream, EXPECTED);
    s.kind = SOURCE_DRAWS;
    s.numbers = numbers_open(input, NULL);
    return s;
}

static const char *file_stem(const char *path, bool with_folder)
{
    const char *slash = strrchr(path, '/'), *name = slash && !with_folder ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    bool table = dot && dot > name &&
                 (!strcasecmp(dot, ".csv") || !strcasecmp(dot, ".tsv") || !strcasecmp(dot, ".txt"));
    return !strcmp(path, "-") ? "" : table ? alloc_copy(name, (size_t)(dot - name)) : name;
}

PlotInput *source_open_all(List files, List labels)
{
    if (labels.count && labels.count != files.count)
        fail_usage("give one --label for each file, in order: there %s %d for %d",
                   labels.count == 1 ? "is" : "are", labels.count, files.count);
    PlotInput *sources = NEW(PlotInput, (size_t)files.count);
    InternTable stems = {0};
    for (int i = 0; i < files.count; i++)
        intern_add(&stems, file_stem(files.item[i], false));
    for (int i = 0; i < files.count; i++) {
        sources[i] = source_open(files.item[i]);
        sources[i].labelled = labels.count > 0;
        sources[i].name =
            labels.count ? labels.item[i] : file_stem(files.item[i], stems.count < files.count);
    }
    return sources;
}

List source_header(const PlotInput *s)
{
    return s->table ? (List){.count = s->table->width, .item = s->table->header}
                    : s->numbers.header;
}

const char *source_unnamed(int column, int width)
{
    return width > 1 ? formatted("x%d", column + 1) : "x";
}

Rows *source_next_draw(PlotInput *s)
{
    Rows *rows = s->table ? s->table->rows : s->numbers.rows;
    List *header = &s->numbers.header;
    do {
        if (s->table ? s->width && !table_next(s->table) : !numbers_next(&s->numbers))
            return NULL;
    } while (header->count && !strcmp(rows->field->text, *header->item));
    if (!s->width) {
        s->width = s->table ? s->table->width : rows->count;
        header->count = header->count == s->width ? s->width : 0;
    }
    if (rows->count != s->width)
        fail_at(rows->place, "%d fields where the first row has %d", rows->count, s->width);
    return rows;
}

double source_draw(Rows *rows, int column)
{
    double x;
    if (!rows_try_number(rows, rows->field[column].text, &x))
        fail_at(rows->place,
                "'%.40s' is not a finite number, and a table whose header is not known is taken "
                "for draws: "
                "to list values by name, head two columns param,estimate",
                rows->field[column].text);
    return x;
}

const char *source_setting(const char *column, const char *text)
{
    bool condition = !strcasecmp(column, "clamp") || !strcasecmp(column, "initial");
    return !*text || !strcasecmp(column, "label")
               ? formatted("%s", text)
               : formatted(condition ? "%s %s" : "%s = %s", column, text);
}

const char *source_text(const Table *table, int column)
{
    static Text room[4]; /* so that a few can be held at once */
    static size_t turn;
    return column < 0 ? ""
                      : name_from_cell(&room[turn++ % LENGTH(room)], table->field[column].text);
}

double source_number(Table *table, int column)
{
    const char *cell = column < 0 ? "" : table->field[column].text;
    if (dialect_is_missing(cell))
        return NAN;
    if (!strcasecmp(cell + (*cell == '-'), "inf"))
        return *cell == '-' ? -INFINITY : INFINITY;
    return rows_number(table->rows, cell, table->header[column]);
}
