#include "base/text.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/report.h"

char *text_reserve(Text *text, size_t room)
{
    if (!text->data || text->length + room >= text->capacity) {
        text->capacity = 2 * (text->length + room) + 1;
        text->data = alloc_resize(text->data, text->capacity, 1);
    }
    return text->data + text->length;
}

void text_append(Text *text, const void *data, size_t length)
{
    char *end = text_reserve(text, length);
    if (length)
        memcpy(end, data, length);
    end[length] = 0;
    text->length += length;
}

void text_add(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_add_number(Text *text, double x)
{
    char digits[NUMBER_ROOM];
    text_append(text, digits, (size_t)(number_write(digits, x) - digits));
}

void text_add_exact(Text *text, double x)
{
    char digits[NUMBER_ROOM];
    text_append(text, digits, (size_t)(number_write_exact(digits, x) - digits));
}

void text_flush(Text *text)
{
    report_make_way();
    for (size_t done = 0; done < text->length;) {
        ssize_t written = write(STDOUT_FILENO, text->data + done, text->length - done);
        if (written < 0 && errno != EINTR)
            fail("cannot write the output: %s", strerror(errno));
        done += (size_t)MAX(written, 0);
    }
    text->length = 0;
}

void text_end_line(Text *text)
{
    text_add(text, "\n");
    if (text->length > 1 << 16)
        text_flush(text);
}
