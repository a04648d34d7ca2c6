#include "csv/dialect.h"

#include <string.h>

#include "base/pattern.h"
#include "csv/split.h"

enum { SAMPLE_LINES = 200 };

/* Enough to reach the numbers, also under a very long header. */
static const char *peek_sample(Input *input, size_t *length)
{
    input_peek(input, 1 << 16, length);
    return input_peek(input, *length + (1 << 16), length);
}

/* Judged on the lines that start or end with a number, or are empty rows. */
static Layout find_layout(Input *input)
{
    static Pattern *one_number, *numeric;
    if (!one_number) {
        one_number = pattern_anchored("\\s*+[-+]?(?:\\d++,\\d++(?:[eE][-+]?\\d++)?"
                                      "|\\d{1,3}(?:,\\d{3})++(?:\\.\\d*+)?)\\s*+\\z");
        numeric = pattern_anchored("[-+.]?\\d|(?:(?!\\s*+#\\s).*\\d|\\s*+[,;])[\\s\",;]*+\\z");
    }
    size_t length, next;
    const char *text = peek_sample(input, &length), *best = " ", *order = ";\t, ";
    Layout layout = {0};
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
        layout.quoted_names = *text == '"' && text[end - 1] != '"';
        bool quoted = false;
        for (size_t i = 0; i < end; i++) {
            quoted ^= text[i] == '"';
            const char *found = strchr(order, text[i]);
            if (!quoted && found && found < strchr(order, *best))
                best = found;
        }
        if (memchr(text, ',', end) && pattern_match(one_number, text, end) < 0)
            plain_commas = true;
        else if (memchr(text, ',', end) && !layout.doubt)
            layout.doubt = line;
    }
    if (plain_commas || *best != ',')
        layout.doubt = 0;
    layout.separator = *best;
    return layout;
}

/* A title is prose, whose quotes would run on into the table if they were read as CSV. */
static void skip_quoting_title(Input *input, char separator)
{
    size_t length, next, at = 0;
    const char *text = input_peek(input, 1 << 16, &length);
    Chunk line = {.quoted = true};
    for (long number = 1; at < length && number <= SAMPLE_LINES; number++) {
        size_t end = input_split_line(text + at, length - at, &next);
        if (end && strchr("+-.0123456789", text[at + strspn(text + at, " \t\"")]))
            break;
        line.text.length = 0;
        text_append(&line.text, text + at, end);
        chunk_split(&line, separator, true, -1);
        at += next;
        if (line.fault) {
            input->start = (size_t)(text + at - input->buffer.data);
            input->place.line = number;
        }
    }
    chunk_free(&line);
}

Layout sniff_numbers(Input *input)
{
    Layout layout = find_layout(input);
    skip_quoting_title(input, layout.separator);
    return layout;
}
