/* PRISM's explicit files: transitions (.tra), and the labels (.lab) that give the start. */
#ifndef PRISM_H
#define PRISM_H

#include "base/input.h"

typedef enum {
    PRISM_NONE,
    PRISM_TRANSITIONS,
    PRISM_LABELS,
    PRISM_STATES,
    PRISM_LANGUAGE
} PrismFile;

PrismFile prism_kind(Input *input);
/* Writes a matrix to standard output. `labels` may be NULL. */
void prism_write(Input *transitions, Input *labels);

#endif
