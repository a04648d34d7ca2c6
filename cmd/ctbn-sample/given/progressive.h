/* Draws a progressive variable's path exactly, given all others, under a tempered law. Such a
 * variable passes through at most three states in order, as a person in an epidemic does, so its
 * law has a closed form between the moves of its neighbours. */
#ifndef GIVEN_PROGRESSIVE_H
#define GIVEN_PROGRESSIVE_H

#include "given/events.h"
#include "given/reference.h"

/* Room for one thread. A zeroed one is empty. */
typedef struct {
    size_t room;
    struct Piece *piece;
} Pieces;

/* The events are those of the site's neighbours. Returns false, and leaves the path, where the
 * weights would pass the range of a double. */
bool progressive_redraw(const Sites *sites, const Site *site, const Events *events, Stays *paths,
                        Temper temper, Random *random, Pieces *pieces);

#endif
