#include "base/name.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/number.h"

static bool is_ascii(const char *text)
{
    unsigned char bits = 0;
    for (; *text; text++)
        bits |= (unsigned char)*text;
    return bits < 0x80;
}

const char *name_normalise(Text *room, const char *text)
{
    char *normal = is_ascii(text) ? NULL : (char *)utf8proc_NFC((const utf8proc_uint8_t *)text);
    if (!normal)
        return text;
    room->length = 0;
    text_add(room, normal);
    free(normal);
    return room->data;
}

const char *name_fold(Text *room, const char *name)
{
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name);
    size_t length = folded ? strlen(folded) : 0;
    double value;
    room->length = 0;
    if (length && number_parse(folded, &value))
        text_add_exact(room, value);
    else if (length && folded[strspn(folded, (char[]){*folded, 0})])
        text_append(room, folded, length - (folded[length - 1] == '.'));
    else
        text_add(room, name);
    free(folded);
    return room->data;
}

/* Apostrophes that a name has of its own are passed over, so that it too reads back as it was. */
static bool needs_apostrophe(const char *name)
{
    while (*name == '\'')
        name++;
    bool formula = (*name == '=' || *name == '+' || *name == '-' || *name == '@') && name[1];
    return formula && !number_parse(name, &(double){0});
}

const char *name_from_cell(Text *room, const char *cell)
{
    return name_normalise(room, cell + (*cell == '\'' && needs_apostrophe(cell)));
}

static void add_quoted_if(Text *out, const char *prefix, const char *name, bool quote)
{
    if (quote)
        text_add(out, "\"");
    if (*prefix)
        text_add(out, prefix);
    if (!quote) {
        text_add(out, name);
        return;
    }
    for (const char *c = name; *c; c++)
        text_append(out, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
    text_add(out, "\"");
}

void name_add_cell(Text *out, const char *name)
{
    bool padded = *name && (*name == ' ' || name[strlen(name) - 1] == ' ');
    add_quoted_if(out, needs_apostrophe(name) ? "'" : "", name,
                  padded || strpbrk(name, ",\"\t\r\n"));
}

void name_add_word(Text *out, const char *name)
{
    add_quoted_if(out, "", name, strpbrk(name, " \t\f\v#|=\"") || strstr(name, "->"));
}
