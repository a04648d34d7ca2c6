/* The input: a model, a Matrix Market file or a square table. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "matrix/sparse.h"
#include "model/model.h"

typedef struct {
    Model *model;  /* the variables and the initial law; the rates too, unless there is a matrix */
    Sparse matrix; /* n is 0 for none */
} Source;

Source source_read(Input *input, List defines);
/* market.c. The model is NULL if the file does not describe its states. */
Source market_read(Input *input);

#endif
