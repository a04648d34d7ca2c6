/* Follows the event and the means of a question along one trajectory. */
#ifndef PATHS_OBSERVER_H
#define PATHS_OBSERVER_H

#include "paths/study.h"

typedef struct {
    const Study *study;
    Tracker *tracker;
    const int *state; /* the caller's, for messages */
    bool inside;      /* the event; for first passage, since it was first met */
    double entries;   /* so far */
} Observer;

Observer observer_new(const Study *study, const int *state);
/* Takes in the whole of `state`, and a phase's parameters unless that is -1. With `anew`, a
 * trajectory starts. */
void observer_look(Observer *observer, int phase, bool anew);
/* Call after the moves of one instant, each told to the tracker. */
void observer_settle(Observer *observer);
/* After first passage, it is 0. */
double observer_mean(const Observer *observer, int i);

#endif
