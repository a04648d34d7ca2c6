#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/pattern.h"

enum { READ_SIZE = 1 << 19 };

static void fill(Input *input)
{
    Text *buffer = &input->buffer;
    if (input->start) {
        buffer->length -= input->start;
        memmove(buffer->data, buffer->data + input->start, buffer->length);
        input->start = 0;
    }
    ssize_t got = read(input->fd, text_reserve(buffer, READ_SIZE + INPUT_PADDING), READ_SIZE);
    if (got < 0 && errno != EINTR)
        fail_at((Place){input->place.file, 0}, "%s", strerror(errno));
    if (got == 0) {
        if (input->fd != STDIN_FILENO)
            close(input->fd);
        input->fd = -1;
    }
    buffer->length += (size_t)MAX(got, 0);
    buffer->data[buffer->length] = 0;
}

char *input_peek(Input *input, size_t wanted, size_t *length)
{
    for (size_t at = wanted - 1;; fill(input)) {
        char *text = input->buffer.data + input->start;
        size_t held = input->buffer.length - input->start, next = 0;
        if (at < held) {
            at += input_split_line(text + at, held - at, &next);
            input_split_line(text + at, held - at, &next);
        }
        if (at > INPUT_MAX_LINE + wanted)
            fail_at((Place){input->place.file, input->place.line + 1},
                    "a line is longer than the limit of 64 MiB: is this a text file?");
        /* A CR at the end of the buffer may be half of a CRLF. */
        if (at + next < held || input->fd < 0) {
            *length = MIN(at + next, held);
            return text;
        }
    }
}

size_t input_split_line(const char *text, size_t length, size_t *next)
{
    size_t end = strcspn(text, "\r\n");
    while (end < length && !text[end])
        end += 1 + strcspn(text + end + 1, "\r\n");
    end = MIN(end, length);
    *next = MIN(length, end + 1 + (text[end] == '\r' && text[end + 1] == '\n'));
    return end;
}

char *input_line(Input *input, size_t *length)
{
    char *line = input->buffer.data + input->start;
    size_t held = input->buffer.length - input->start, next;
    *length = input_split_line(line, held, &next);
    if (next == held) {
        line = input_peek(input, 1, &held);
        *length = input_split_line(line, held, &next);
    }
    if (!held)
        return NULL;
    line[*length] = 0;
    input->start += next;
    input->place.line++;
    return line;
}

size_t input_mark_length(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
}

static Input *check_encoding(Input *input)
{
    size_t length, next;
    const char *text = input_peek(input, 1, &length);
    pattern_require_utf8((Place){input->place.file, 1}, text,
                         input_split_line(text, length, &next));
    return input;
}

static Input *begin(Input *input)
{
    size_t length;
    const char *text = input_peek(input, 1, &length);
    input->start = input_mark_length(text);
    if (length == input->start)
        fail_at(input->place, "the input is empty: did the command that writes it fail?");
    return input;
}

Input *input_open_bytes(const char *path)
{
    Input *input = NEW(Input, 1);
    bool standard = !path || !strcmp(path, "-");
    input->place.file = standard ? "stdin" : path;
    input->fd = standard ? STDIN_FILENO : open(path, O_RDONLY);
    if (input->fd < 0)
        fail_at(input->place, "%s", strerror(errno));
    text_add(&input->buffer, "");
    return begin(input);
}

Input *input_open(const char *path)
{
    return check_encoding(input_open_bytes(path));
}

Input *input_from_text(const char *name, const char *text, size_t length)
{
    Input *input = NEW(Input, 1);
    *input = (Input){.place.file = name, .fd = -1};
    text_reserve(&input->buffer, length + INPUT_PADDING);
    text_append(&input->buffer, text, length);
    return check_encoding(begin(input));
}

void input_close(Input *input)
{
    free(input->buffer.data);
    free(input);
}
