#include "given/retime.h"

enum { MOST_INSTANTS = 32, EXCHANGES_PER_WAIT = 2 };

/* The time between two moves. Its density falls at the rate `exit`, up to a common constant. */
typedef struct {
    double length, exit;
} Wait;

bool retime_suits(const Findings *findings)
{
    const Timeline *t = &findings->timeline;
    int instants = 0;
    for (size_t i = 0; i < t->observed; i++)
        instants += !i || t->step[i].time > t->step[i - 1].time;
    return instants <= MOST_INSTANTS;
}

/* Given their sum, the share of the first has a truncated exponential law. */
static void exchange(Wait *a, Wait *b, Random *random)
{
    if (a->exit < b->exit)
        SWAP(a, b);
    double sum = a->length + b->length;
    a->length = sum * random_truncated_exponential(random, (a->exit - b->exit) * sum);
    b->length = sum - a->length;
}

/* The moves from `first` on lie strictly between two steps. They stay as they are if rounding would
 * merge any two. */
static double retime_gap(EnergyRoom *room, size_t first, size_t count, double from, double to,
                         Temper temper, Random *random)
{
    Stay *move = room->moves.item + first;
    const struct ExitChange *change = room->changes + first;
    Wait *wait = NEW(Wait, count + 1);
    for (size_t i = 0; i <= count; i++) {
        wait[i].length = (i < count ? move[i].until : to) - (i ? move[i - 1].until : from);
        if (i)
            wait[i].exit =
                wait[i - 1].exit + change[i - 1].reference + temper.beta * change[i - 1].excess;
    }
    for (size_t k = 0; k < EXCHANGES_PER_WAIT * count; k++) {
        size_t i = k % (count + 1), offset = 1 + (size_t)(random_uniform(random) * (double)count);
        exchange(&wait[i], &wait[(i + offset) % (count + 1)], random);
    }
    bool apart = true;
    double time = from, score = 0;
    for (size_t i = 0; i < count; time += wait[i++].length)
        apart &= time + wait[i].length > time && time + wait[i].length < to;
    time = from;
    for (size_t i = 0; apart && i < count; i++) {
        time += wait[i].length;
        score += change[i].excess * (time - move[i].until);
        move[i].until = time;
    }
    free(wait);
    return score;
}

double retime(const Findings *findings, Stays *paths, EnergyRoom *room, Temper temper,
              Random *random)
{
    const Timeline *t = &findings->timeline;
    Stay *move = room->moves.item;
    size_t count = room->moves.count, last = 0;
    double from = findings->begin, score = 0;
    for (size_t i = 0; i <= t->observed; i++) {
        double to = i < t->observed ? t->step[i].time : t->end;
        size_t first = last;
        while (first < count && move[first].until <= from)
            first++;
        for (last = first; last < count && move[last].until < to;)
            last++;
        if (last > first)
            score += retime_gap(room, first, last - first, from, to, temper, random);
        from = fmax(from, to);
    }
    for (size_t i = 0; i < count; i++)
        paths[move[i].var].item[room->leaving[move[i].var].moves++].until = move[i].until;
    return score;
}
