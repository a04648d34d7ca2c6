#include "given/stays.h"

#include <stdbool.h>
#include <string.h>

static void reserve(Stays *stays, size_t count)
{
    if (count > stays->room || !stays->item)
        stays->item = alloc_resize(stays->item, stays->room = 2 * count + 4, sizeof(Stay));
}

void stays_append(Stays *stays, const Stay *more, size_t count)
{
    reserve(stays, stays->count + count);
    memcpy(stays->item + stays->count, more, count * sizeof *more);
    stays->count += count;
}

static const Stay *end_of_run(const Stay *stay, const Stay *end)
{
    for (stay += stay < end; stay < end && stay[-1].until <= stay->until;)
        stay++;
    return stay;
}

/* The natural merge sort: each pass merges pairs of runs. */
void stays_sort(Stays *stays, Stays *scratch)
{
    if (stays->count < 2)
        return;
    reserve(scratch, stays->count);
    scratch->count = stays->count;
    for (int merges = 2; merges > 1;) {
        const Stay *end = stays->item + stays->count;
        Stay *out = scratch->item;
        merges = 0;
        for (const Stay *a = stays->item; a < end; merges++) {
            const Stay *middle = end_of_run(a, end), *b = middle, *last = end_of_run(b, end);
            while (a < middle && b < last) {
                bool second = b->until < a->until;
                *out++ = *(second ? b : a);
                a += !second;
                b += second;
            }
            while (a < middle)
                *out++ = *a++;
            while (b < last)
                *out++ = *b++;
            a = last;
        }
        SWAP(*stays, *scratch);
    }
}
