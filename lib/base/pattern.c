#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "base/alloc.h"

struct Pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    const size_t *bounds;
};

static Pattern *compile(const char *source, uint32_t flags)
{
    Pattern *pattern = NEW(Pattern, 1);
    int error;
    size_t offset;
    pattern->code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, flags, &error, &offset, NULL);
    if (!pattern->code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(error, message, sizeof message);
        fail_usage("bad regular expression '%s': %s", source, (const char *)message);
    }
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    if (!pattern->match)
        fail("out of memory");
    pattern->bounds = pcre2_get_ovector_pointer(pattern->match);
    return pattern;
}

Pattern *pattern_anchored(const char *source)
{
    return compile(source, PCRE2_ANCHORED);
}

Pattern *pattern_search(const char *source)
{
    return compile(source, PCRE2_UTF | PCRE2_UCP);
}

static int run(Pattern *pattern, const char *subject, size_t length)
{
    return pcre2_match(pattern->code, (PCRE2_SPTR)subject, length, 0, 0, pattern->match, NULL);
}

int pattern_match(Pattern *pattern, const char *subject, size_t length)
{
    int result = run(pattern, subject, length);
    if (result < PCRE2_ERROR_NOMATCH) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(result, message, sizeof message);
        fail("cannot match '%.40s': %s", subject, (const char *)message);
    }
    return result > 0 ? result - 1 : -1;
}

size_t pattern_start(const Pattern *pattern, int group)
{
    return pattern->bounds[2 * (size_t)group];
}

size_t pattern_end(const Pattern *pattern, int group)
{
    return pattern->bounds[2 * (size_t)group + 1];
}

void pattern_require_utf8(Place place, const char *text, size_t length)
{
    static Pattern *anything;
    if (!anything)
        anything = compile("", PCRE2_UTF);
    if (memchr(text, 0, length) || run(anything, text, length) < 0)
        fail_at(place, "not UTF-8 text (UTF-16, Latin-1, compressed or binary?): save it as UTF-8");
}
