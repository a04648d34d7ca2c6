/* The comments in which a matrix from ctbn-amalgamate says what its states are. */
#ifndef INPUT_LEGEND_H
#define INPUT_LEGEND_H

#include "base/text.h"
#include "input/matrix_check.h"

typedef struct {
    bool begun;
    long lines; /* of the model so far, whose lines keep their numbers in the file */
    Text model, clamp, states;
    Text *open;       /* the one that a folded line goes on in */
    long first_state; /* its line */
} Legend;

/* Call with every comment line. */
void legend_take(Legend *legend, Place place, const char *line);
/* For a matrix of n states. The model is NULL if there were no such comments. */
Source legend_close(Legend *legend, Place place, size_t n);

#endif
