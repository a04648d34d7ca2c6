#include "base/intern.h"

#include <string.h>

#include "base/alloc.h"
#include "base/number.h"

/* Up to 16 bytes, head, tail and length are the whole key, so a look-up touches only its slot. */
struct NameSlot {
    uint64_t head, tail;
    uint32_t length;
    int number; /* from 1; 0 marks a free slot */
};

static inline uint64_t load(const char *bytes, size_t count)
{
    uint64_t word = 0;
    memcpy(&word, bytes, count);
    return word;
}

static inline uint64_t mix(uint64_t word)
{
    word *= 0x9e3779b97f4a7c15;
    return word ^ word >> 32;
}

static inline struct NameSlot digest(const char *key, size_t length)
{
    struct NameSlot slot = {.length = (uint32_t)length};
    if (length >= 4) {
        size_t step = length >= 8 ? 4 : 0;
        slot.head = load(key, 4) | load(key + step, 4) << 32;
        slot.tail = load(key + length - 4, 4) | load(key + length - 4 - step, 4) << 32;
        for (size_t i = 8; i + 8 < length; i += 8)
            slot.head = mix(slot.head) ^ load(key + i, 8);
    } else if (length) {
        slot.head = load(key, 1) | load(key + length / 2, 1) << 8 | load(key + length - 1, 1) << 16;
    }
    return slot;
}

/* The slot that holds the key, or the free one where it belongs. */
static inline struct NameSlot *probe(const Names *names, struct NameSlot sought, const void *key)
{
    for (size_t i = mix(mix(sought.head + sought.length) ^ sought.tail);; i++) {
        struct NameSlot *slot = &names->slots[i & names->mask];
        if (!slot->number ||
            (slot->head == sought.head && slot->tail == sought.tail &&
             slot->length == sought.length &&
             (sought.length <= 16 || !memcmp(names->name[slot->number - 1], key, sought.length))))
            return slot;
    }
}

int names_find_bytes(const Names *names, const void *key, size_t length)
{
    return names->count ? probe(names, digest(key, length), key)->number - 1 : -1;
}

static void enlarge(Names *names)
{
    struct NameSlot *old = names->slots;
    size_t size = old ? names->mask + 1 : 0;
    names->mask = size == 0 ? 3 : size < 4096 ? 8 * size - 1 : 2 * size - 1;
    names->slots = NEW(struct NameSlot, names->mask + 1);
    for (size_t i = 0; i < size; i++)
        if (old[i].number)
            *probe(names, old[i], names->name[old[i].number - 1]) = old[i];
    free(old);
}

int names_intern_bytes(Names *names, const void *key, size_t length)
{
    int found = names_find_bytes(names, key, length);
    if (found >= 0)
        return found;
    if (2 * (size_t)names->count >= names->mask)
        enlarge(names);
    struct NameSlot slot = digest(key, length);
    PUSH(names->name, names->count, alloc_copy(key, length));
    slot.number = names->count;
    *probe(names, slot, key) = slot;
    return names->count - 1;
}

int names_find(const Names *names, const char *name)
{
    return names_find_bytes(names, name, strlen(name));
}

int names_intern(Names *names, const char *name)
{
    return names_intern_bytes(names, name, strlen(name));
}

static int compare_naturally(const void *a, const void *b, void *list)
{
    const char *first = ((char **)list)[*(const int *)a];
    const char *second = ((char **)list)[*(const int *)b];
    double x, y;
    bool x_numeric = number_parse(first, &x), y_numeric = number_parse(second, &y);
    if (x_numeric != y_numeric)
        return x_numeric ? -1 : 1;
    return x_numeric && x != y ? COMPARE(x, y) : strverscmp(first, second);
}

int *names_natural_order(const Names *names)
{
    int *order = NEW(int, (size_t)names->count);
    for (int i = 0; i < names->count; i++)
        order[i] = i;
    qsort_r(order, (size_t)names->count, sizeof *order, compare_naturally, names->name);
    return order;
}

void names_free(Names *names)
{
    for (int i = 0; i < names->count; i++)
        free(names->name[i]);
    free(names->name);
    free(names->slots);
    *names = (Names){0};
}
