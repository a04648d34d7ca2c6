/* The joint generator, streamed a row at a time. */
#ifndef MATRIX_H
#define MATRIX_H

#include "model/model.h"

void matrix_write_market(const Model *model);
void matrix_write_table(const Model *model);

#endif
