/* Bands straight from a model, over the full product of its variables. */
#ifndef MATRIX_SPMV_MODEL_H
#define MATRIX_SPMV_MODEL_H

#include "matrix/spmv_bands.h"
#include "model/model.h"

size_t bands_block(const Model *model);
/* NULL where the entries are too scattered for bands to pay. */
Bands *bands_of_model(const Model *model, bool incoming, double nonzeros);

#endif
