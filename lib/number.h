/* Doubles to and from text: the results of strtod and printf, many times faster. */
#ifndef NUMBER_H
#define NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* The writers may scribble on this many bytes. They return the end, and add no terminator. */
enum { NUMBER_ROOM = 48 };

char *number_write(char *out, double x);       /* as %.15g */
char *number_write_exact(char *out, double x); /* reads back as x */
char *number_write_integer(char *out, uint64_t n);

/* Reads a finite decimal number at the start of `text`; returns its end, or NULL. */
const char *number_scan(const char *text, double *x);
/* The same, where the number must be all of `text`. */
bool number_parse(const char *text, double *x);

#endif
