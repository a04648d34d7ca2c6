#include "csv/stream.h"

#include <string.h>

#include "base/number.h"
#include "base/pattern.h"

enum { SAMPLE_BYTES = 1 << 16 };

static const char *const descriptions[] = {
    [STREAM_UNKNOWN] = "not a table with a time column (ctbn-tidy takes other names)",
    [STREAM_MODEL] = "a model, for ctbn-sample or ctbn-expm",
    [STREAM_MARKET] = "a matrix, for ctbn-expm",
    [STREAM_TABLE] = "a table with no time column (ctbn-tidy takes other names)",
    [STREAM_TRAJECTORIES] = "a table of trajectories, for ctbn-posterior or ctbn-learn",
    [STREAM_EVIDENCE] = "a table of evidence or panel data, for ctbn-expm --evidence",
    [STREAM_TOTALS] = "a table of totals, for ctbn-posterior",
    [STREAM_RESULTS] = "a table of results"};

/* The first that fits a line that is not a comment tells the stream. */
static const struct {
    Stream stream;
    const char *pattern;
} openings[] = {
    {STREAM_MARKET, "\\h*+%"},
    {STREAM_TOTALS, "(?i)\"?record\"?[,;\\t].*\\bsquares\\b"},
    {STREAM_RESULTS,
     "(?i)\"?(?:IdSample|time)\"?[,;\\t].*\\b(?:probability|duration|loglik|name.{1,3}mean)\\b"},
    {STREAM_EVIDENCE, "(?i)\"?(?:IdSample|time)\"?[,;\\t].*\\buntil\\b"},
    {STREAM_TRAJECTORIES, "(?i)\"?(?:IdSample|time)\"?[,;\\t].*\\bvar\\b"},
    {STREAM_TABLE, ".*,"},
};

static Stream stream_of_line(const char *line, size_t length)
{
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++)
        if (pattern_match(pattern_anchored(openings[i].pattern), line, length) >= 0)
            return openings[i].stream;
    return STREAM_UNKNOWN;
}

/* A model has a declaration at the start of some line, or so far only comments. */
Stream stream_of_text(Input *input)
{
    Pattern *keyword = pattern_anchored("(?i)\\h*+(?:param|variable|cim)\\h");
    Stream stream = STREAM_MODEL;
    size_t length, next;
    for (const char *text = input_peek(input, SAMPLE_BYTES, &length); length;
         text += next, length -= next) {
        size_t end = input_split_line(text, length, &next), start = strspn(text, " \t");
        if (pattern_match(keyword, text, end) >= 0)
            return STREAM_MODEL;
        if (stream == STREAM_MODEL && start < end && text[start] != '#')
            stream = stream_of_line(text, end);
    }
    return stream;
}

Stream stream_of_table(const Table *table)
{
    int last = table->width - 1;
    bool joint_dwells = table_column(table, "duration") == last && table_column(table, "var") < 0 &&
                        number_parse(table->field[last].text, &(double){0});
    bool means = table_column(table, "name") >= 0 && table_column(table, "mean") >= 0;
    if (table_column(table, "probability") >= 0 || joint_dwells || means)
        return STREAM_RESULTS;
    if (table_column(table, "record") >= 0 && table_column(table, "squares") >= 0)
        return STREAM_TOTALS;
    bool marks_entries = table_column(table, "entered") >= 0 && table_column(table, "var") >= 0;
    return table_column(table, "until") >= 0 || marks_entries ? STREAM_EVIDENCE
                                                              : STREAM_TRAJECTORIES;
}

Table *stream_open_table(Input *input, const char *expected)
{
    static const char *const names[] = {"time",  "IdSample", "var", "state",
                                        "until", "record",   NULL};
    Table *table = table_open(input, &(Columns){names, 1});
    if (!table)
        stream_refuse((Place){input->place.file, 1}, stream_of_text(input), expected);
    return table;
}

void stream_refuse(Place place, Stream found, const char *expected)
{
    fail_at(place, "this is %s; expected %s", descriptions[found], expected);
}
