/* Pieces of gnuplot's commands. The strings are new, and live until exit. */
#ifndef STYLE_H
#define STYLE_H

#include <stdarg.h>

#include "base/report.h"

#define GREY "rgb '#444444'"

char *formatted(const char *format, ...) PRINTF_LIKE(1);
char *formatted_list(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
/* With a comma, unless one is empty. */
const char *joined(const char *a, const char *b);
int text_width(const char *text); /* in characters */
/* For gnuplot, which then shows the text as it is. */
char *quoted(const char *text);
/* The i-th of each, from 0. Colours and dashes go together, so that lines differ in print too. */
char *style_colour(int i);
char *style_line(int i, double width);
int style_point(int i);
/* A colour from dark at 0 to light at 1. */
char *style_shade(double share);

#endif
