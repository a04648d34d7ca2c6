/* Growing text, and its checked way to standard output. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stddef.h>

typedef struct {
    char *data;
    size_t length, capacity;
} Text;

/* Returns the end of the text, with at least `room` bytes free after it. */
char *text_reserve(Text *text, size_t room);
/* Each of these leaves the text terminated. */
void text_append(Text *text, const void *data, size_t length);
void text_add(Text *text, const char *string);
void text_add_number(Text *text, double x);
void text_add_exact(Text *text, double x);

/* Writes the text to standard output and empties it. */
void text_flush(Text *text);
/* Ends a line, and flushes if much has gathered. */
void text_end_line(Text *text);

#endif
