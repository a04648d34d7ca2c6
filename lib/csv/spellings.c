#include "csv/spellings.h"

#include <string.h>

#include "base/alloc.h"
#include "base/name.h"

void spellings_check(Spellings *spellings, Place place, int var, const char *state,
                     const char *advice)
{
    Text key = {0};
    name_fold(&key, state);
    text_append(&key, &var, sizeof var);
    int known = spellings->folded.count;
    int number = intern_add_bytes(&spellings->folded, key.data, key.length);
    free(key.data);
    if (number == known)
        PUSH(spellings->first, known, alloc_copy(state, strlen(state)));
    else if (strcmp(spellings->first[number], state) != 0)
        fail_at(place, "'%.80s' and '%.80s' above look like one state: spell them alike, or %s",
                state, spellings->first[number], advice);
}
