/* Regular expressions, by PCRE2. A Pattern serves one thread. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include <stddef.h>

#include "base/report.h"

typedef struct Pattern Pattern;

/* A built-in token pattern: matches bytes, and only at the start of the subject. */
Pattern *pattern_anchored(const char *source);
/* A user's pattern: matches UTF-8, anywhere. */
Pattern *pattern_search(const char *source);
/* The number of the last group that took part (0 if there are none), or -1 for no match. */
int pattern_match(Pattern *pattern, const char *subject, size_t length);
/* Where a group of the last match lies in its subject. */
size_t pattern_start(const Pattern *pattern, int group);
size_t pattern_end(const Pattern *pattern, int group);

void pattern_require_utf8(Place place, const char *text, size_t length);

#endif
