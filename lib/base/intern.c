#include "base/intern.h"

#include <string.h>

#include "base/alloc.h"
#include "base/number.h"

/* Up to 16 bytes, head, tail and length are the whole key, so a look-up touches only its slot. */
struct InternSlot {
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

/* Fibonacci hashing: the constant is 2^64 over the golden ratio. */
static inline uint64_t mix(uint64_t word)
{
    word *= 0x9e3779b97f4a7c15;
    return word ^ word >> 32;
}

static inline struct InternSlot digest(const char *key, size_t length)
{
    struct InternSlot slot = {.length = (uint32_t)length};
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
static inline struct InternSlot *probe(const InternTable *table, struct InternSlot sought,
                                       const void *key)
{
    for (size_t i = mix(mix(sought.head + sought.length) ^ sought.tail);; i++) {
        struct InternSlot *slot = &table->slots[i & table->mask];
        if (!slot->number ||
            (slot->head == sought.head && slot->tail == sought.tail &&
             slot->length == sought.length &&
             (sought.length <= 16 || !memcmp(table->key[slot->number - 1], key, sought.length))))
            return slot;
    }
}

int intern_find_bytes(const InternTable *table, const void *key, size_t length)
{
    return table->count ? probe(table, digest(key, length), key)->number - 1 : -1;
}

/* Small tables grow eightfold, as rehashing them costs more than their room. */
static void enlarge(InternTable *table)
{
    struct InternSlot *old = table->slots;
    size_t size = old ? table->mask + 1 : 0;
    table->mask = size == 0 ? 3 : size < 4096 ? 8 * size - 1 : 2 * size - 1;
    table->slots = NEW(struct InternSlot, table->mask + 1);
    for (size_t i = 0; i < size; i++)
        if (old[i].number)
            *probe(table, old[i], table->key[old[i].number - 1]) = old[i];
    free(old);
}

int intern_add_bytes(InternTable *table, const void *key, size_t length)
{
    int found = intern_find_bytes(table, key, length);
    if (found >= 0)
        return found;
    if (2 * (size_t)table->count >= table->mask)
        enlarge(table);
    struct InternSlot slot = digest(key, length);
    PUSH(table->key, table->count, alloc_copy(key, length));
    slot.number = table->count;
    *probe(table, slot, key) = slot;
    return table->count - 1;
}

int intern_find(const InternTable *table, const char *key)
{
    return intern_find_bytes(table, key, strlen(key));
}

int intern_add(InternTable *table, const char *key)
{
    return intern_add_bytes(table, key, strlen(key));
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

int *intern_natural_order(const InternTable *table)
{
    int *order = NEW(int, (size_t)table->count);
    for (int i = 0; i < table->count; i++)
        order[i] = i;
    qsort_r(order, (size_t)table->count, sizeof *order, compare_naturally, table->key);
    return order;
}

void intern_free(InternTable *table)
{
    for (int i = 0; i < table->count; i++)
        free(table->key[i]);
    free(table->key);
    free(table->slots);
    *table = (InternTable){0};
}
