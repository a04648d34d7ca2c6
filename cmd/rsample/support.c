#include "support.h"

#include <string.h>

#include "base/alloc.h"
#include "base/name.h"

/* An end is inf, -inf or an expression, such as 2*pi. */
static Side parse_side(const char *text, const Params *params)
{
    char *rest = alloc_copy(text, strlen(text));
    const char *first = strsep(&rest, ":"), *ends[] = {first, rest};
    double end[2] = {0};
    for (int i = 0; i < 2 && rest; i++)
        if (options_numbers(ends[i], ':', &end[i], 1) != 1)
            end[i] = params_constant(COMMAND_LINE, ends[i], params);
    if (end[0] >= end[1])
        fail_usage("--support needs A:B or NAME=A:B, with A below B, not '%s'", text);
    return (Side){end[0], end[1]};
}

/* Moves the text past NAME=, and returns the name; or NULL if there is none. */
static const char *take_name(const char **text)
{
    const char *start = *text + strspn(*text, " "), *equals = strchr(start, '=');
    if (!equals || equals[1] == '=')
        return NULL;
    size_t length = (size_t)(equals - start);
    while (length && start[length - 1] == ' ')
        length--;
    const char *name = alloc_copy(start, length);
    if (!expr_is_identifier(name))
        fail_usage("--support: '%s' cannot name a variable: use letters, digits and _", name);
    *text = equals + 1;
    return name;
}

Box support_parse(List options, const Params *params, InternTable *variables)
{
    Box box = {{{-INFINITY, INFINITY}}};
    int unnamed = 0;
    for (int i = 0; i < options.count; i++) {
        const char *text = name_normalise(&(Text){0}, options.item[i]), *name = take_name(&text);
        if (name && intern_find(variables, name) >= 0)
            fail_usage("--support names %s twice", name);
        if (name && variables->count == MAX_DIMS)
            fail_usage("--support: %s is a fourth variable; past three, an envelope needs too many "
                       "cells and a Markov chain is the better tool. Fix one with -D",
                       name);
        unnamed += !name;
        box.side[name ? intern_add(variables, name) : 0] = parse_side(text, params);
    }
    if (unnamed && options.count > 1)
        fail_usage("with several --support, each needs a name: NAME=A:B");
    if (!variables->count)
        intern_add(variables, "x");
    for (int i = 0; i < variables->count; i++) {
        const char *name = variables->key[i];
        if (intern_find(&params->names, name) >= 0)
            fail_usage("-D cannot set %s, which is a variable", name);
    }
    return box;
}

Box support_closed(Box box, int dims)
{
    for (Side *s = box.side; s < box.side + dims && dims > 1; s++) {
        double other = isfinite(s->from) ? s->from : isfinite(s->to) ? s->to : 0;
        double far = fmax(1e20, 1e6 * fabs(other));
        *s = (Side){isinf(s->from) ? -far : s->from, isinf(s->to) ? far : s->to};
        if (!isfinite(s->to - s->from))
            fail_usage("--support: a range is too wide for doubles: rescale its variable");
    }
    return box;
}
