#include "style.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/basics.h"
#include "base/text.h"

char *formatted_list(const char *format, va_list args)
{
    char *text;
    if (vasprintf(&text, format, args) < 0)
        fail("out of memory");
    return text;
}

char *formatted(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = formatted_list(format, args);
    va_end(args);
    return text;
}

const char *joined(const char *a, const char *b)
{
    return !*a ? b : !*b ? a : formatted("%s, %s", a, b);
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

/* Within single quotes, gnuplot has no escapes, macros or commands. It misreads some runs of such
 * quotes, so text that has one, or a backslash, gets double quotes and its signs in octal. */
char *quoted(const char *text)
{
    bool plain = !strpbrk(text, "'\\");
    Text out = {0};
    text_add(&out, plain ? "'" : "\"");
    for (const char *c = text; *c; c++)
        if (!plain && strchr("'\"\\`@", *c))
            text_add(&out, formatted("\\0%03o", (unsigned)*c));
        else
            text_append(&out, (unsigned char)*c < ' ' ? " " : c, 1);
    text_add(&out, plain ? "'" : "\"");
    return out.data;
}

/* After Okabe and Ito, whose colours people with colour blindness can tell apart. */
char *style_colour(int i)
{
    static const char *const colours[] = {"0072b2", "d55e00", "009e73", "cc79a7",
                                          "e69f00", "56b4e9", "444444", "999933"};
    return formatted("rgb '#%s'", colours[(size_t)i % LENGTH(colours)]);
}

char *style_line(int i, double width)
{
    static const char *const dashes[] = {"solid",      "(10,6)",         "(14,5,3,5)", "(3,4)",
                                         "(22,6)",     "(12,5,2,5,2,5)", "(5,11)",     "(22,5,7,5)",
                                         "(2,4,2,12)", "(7,4,7,14)"};
    return formatted("linewidth %g dashtype %s linecolor %s", width,
                     dashes[(size_t)i % LENGTH(dashes)], style_colour(i));
}

int style_point(int i)
{
    static const int shapes[] = {7, 4, 9, 12, 2, 5, 6, 10};
    return shapes[(size_t)i % LENGTH(shapes)];
}

char *style_shade(double share)
{
    return formatted("rgb '#%02lx%02lx%02lx'", lround(10 + 230 * share), lround(40 + 130 * share),
                     lround(130 - 110 * share));
}
