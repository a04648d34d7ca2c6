/* The moves of a variable's neighbours, in order of time. */
#ifndef GIVEN_EVENTS_H
#define GIVEN_EVENTS_H

#include "given/site.h"
#include "given/stays.h"

typedef struct {
    double time;
    const Neighbour *neighbour;
    int from, to;
} Event;

/* A zeroed one is empty. */
typedef struct {
    size_t count, room;
    Event *item;
} Events;

static inline int compare_events(const void *a, const void *b)
{
    return compare_doubles(&((const Event *)a)->time, &((const Event *)b)->time);
}

/* `paths` is by variable. */
static inline void events_gather(Events *events, const Site *site, const Stays *paths)
{
    enum { FEW = 96 };
    size_t count = 0;
    for (const Neighbour *n = site->neighbour; n < site->neighbour + site->neighbours; n++) {
        const Stays *path = &paths[n->var];
        if (count + path->count > events->room) {
            events->room = 2 * (count + path->count);
            events->item = alloc_resize(events->item, events->room, sizeof(Event));
        }
        for (const Stay *stay = path->item; stay->until < INFINITY; stay++)
            events->item[count++] = (Event){
                .time = stay->until, .neighbour = n, .from = stay->state, .to = stay[1].state};
    }
    events->count = count;
    Event *event = events->item;
    if (count > FEW)
        qsort(event, count, sizeof *event, compare_events);
    for (size_t i = 1; i < count; i++) {
        Event own = event[i];
        size_t at = i;
        for (; at && event[at - 1].time > own.time; at--)
            event[at] = event[at - 1];
        event[at] = own;
    }
}

/* Whether the rate of a move by an additive child depends on the state of the site. */
static inline bool event_matters(const Site *site, const Site *child, const Event *event, int m)
{
    const double *gives = event->neighbour->gives + m;
    bool matters = false;
    for (int s = 1; s < site->size; s++)
        matters |= gives[s * child->count] != *gives;
    return matters;
}

/* That rate, but for what the site gives. */
static inline double event_rate_from_others(const Site *site, const Site *child, const Event *event,
                                            int m, const Stays *paths)
{
    double rate = child->base[m];
    for (const Influence *i = child->influence; i < child->influence + child->influences; i++) {
        const Stay *stay = paths[i->parent].item;
        while (stay->until < event->time)
            stay++;
        rate += i->parent == site->var ? 0 : i->rate[stay->state * child->count + m];
    }
    return rate;
}

#endif
