/* Writes the joint generator, in either form of ctbn-matrix(5). */
#ifndef MATRIX_H
#define MATRIX_H

#include "states.h"

/* The states are those of a part of `whole`, and `held` is from variant_clamp. */
void matrix_write_market(const States *states, const Model *whole, const int *held);
void matrix_write_table(const States *states);

#endif
