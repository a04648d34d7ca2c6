/* Buffered input from a file or standard input, by lines that end in LF, CRLF or CR. */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <stddef.h>

#include "base/report.h"
#include "base/text.h"

/* INPUT_PADDING bytes past the end of what is held may be read. */
enum { INPUT_MAX_LINE = 64 << 20, INPUT_PADDING = 16 };

typedef struct {
    Place place; /* of the line last taken */
    int fd;      /* -1 once everything is in the buffer */
    Text buffer;
    size_t start; /* of what has not been taken */
} Input;

/* NULL or "-" is standard input. Skips a byte-order mark; fails on empty input. */
Input *input_open(const char *path);
/* The same, but the first line need not be UTF-8. */
Input *input_open_bytes(const char *path);
/* Input that is already in memory. */
Input *input_from_text(const char *name, const char *text, size_t length);
void input_close(Input *input);

/* Shows whole lines without taking them: at least `wanted` bytes, or all that is left. */
char *input_peek(Input *input, size_t wanted, size_t *length);
/* Takes a line and terminates it; NULL at the end. It lasts until the next call. */
char *input_line(Input *input, size_t *length);
/* The length of the first line of some text; `next` is where the second starts. */
size_t input_split_line(const char *text, size_t length, size_t *next);
/* The length of the byte-order mark that some text starts with, or 0. */
size_t input_mark_length(const char *text);

#endif
