#include "states.h"

#include <string.h>

#include "base/alloc.h"

enum { MAX_SUGGESTED = 12 };

/* The state whose probability only mirrors the other's, or -1. */
static int mirror_of(const Topic *t)
{
    static const char *const pairs[][2] = {
        {"no", "yes"}, {"0", "1"}, {"false", "true"}, {"off", "on"}};
    if (t->states.count != 2 || strcmp(t->quantity, "probability") != 0)
        return -1;
    for (size_t i = 0; i < LENGTH(pairs); i++)
        for (int s = 0; s < 2; s++)
            if (!strcasecmp(t->states.key[s], pairs[i][0]) &&
                !strcasecmp(t->states.key[1 - s], pairs[i][1]))
                return s;
    return -1;
}

/* A mean goes by its own name. A title may end with a subject. */
static bool is_named(const Topic *t, const char *state, const char *name)
{
    const char *subject = strrchr(t->title, '(');
    bool plain = !subject || subject == t->title || subject[-1] != ' ';
    size_t length = plain ? strlen(t->title) : (size_t)(subject - 1 - t->title);
    if (!strcmp(name, *state ? state : t->title))
        return true;
    return !strncmp(name, t->title, length) &&
           (*state ? name[length] == '=' && !strcmp(name + length + 1, state) : !name[length]);
}

static void require_state(const Results *r, const char *name)
{
    InternTable known = {0};
    for (const Topic *t = r->topic; t < r->topic + r->keys.count; t++)
        for (int s = 0; s < t->states.count; s++) {
            if (is_named(t, t->states.key[s], name))
                return;
            intern_add(&known, *t->states.key[s] ? t->states.key[s] : t->title);
        }
    const char *list = "";
    for (int i = 0; i < MIN(known.count, MAX_SUGGESTED); i++)
        list = joined(list, formatted("'%.40s'", known.key[i]));
    fail("the results have no state '%.80s', for --state; they have %s%s", name, list,
         known.count > MAX_SUGGESTED ? " and others" : "");
}

static void keep_states(Topic *t, List names)
{
    int mirror = mirror_of(t);
    InternTable states = {0};
    Points kept = {.item = t->points.item};
    for (Points rest = t->points, own; points_next_state(&rest, &own);) {
        const char *state = t->states.key[own.item->state];
        bool wanted = !names.count && own.item->state != mirror;
        for (int i = 0; i < names.count; i++)
            wanted |= is_named(t, state, names.item[i]);
        int number = wanted ? intern_add(&states, state) : -1;
        for (size_t k = 0; wanted && k < own.count; k++) {
            kept.item[kept.count] = own.item[k];
            kept.item[kept.count++].state = number;
        }
    }
    t->states = states;
    t->points = kept;
    t->chosen = names.count > 0;
}

void states_choose(Results *r, List names)
{
    for (int i = 0; i < names.count; i++)
        require_state(r, names.item[i]);
    for (int v = 0; v < r->keys.count; v++)
        keep_states(&r->topic[v], names);
}
