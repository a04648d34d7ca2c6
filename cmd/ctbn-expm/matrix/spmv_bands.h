/* A product in vector instructions, by diagonals (the DIA format, in blocks). States are cut into
 * blocks, and all the entries that a block reads at one distance form a band: y[i] += pattern[i] *
 * x[i + offset]. In a network few patterns ever occur, so they are shared, and a block needs a word
 * or two for each variable. */
#ifndef MATRIX_SPMV_BANDS_H
#define MATRIX_SPMV_BANDS_H

#include <stdbool.h>

#include "matrix/sparse.h"

enum { BANDS_LANES = 32 };

typedef struct Bands Bands;

/* NULL where the entries are too scattered for bands to pay. */
Bands *bands_of_matrix(const Sparse *rows, size_t block);
Bands *bands_transpose(const Bands *old, double nonzeros);
void bands_free(Bands *bands);

size_t bands_tiles(const Bands *bands);
IndexRange bands_tile(const Bands *bands, size_t tile);
/* Writes the range of one tile to `out`. Reads up to a block and BANDS_LANES beyond either end of
 * x. */
void bands_multiply(const Bands *bands, IndexRange tile, const double *x, double *out);

/* For the builders: put entries, close them into a run of bands, and give each block its runs. */
Bands *bands_new(size_t n, size_t block, double nonzeros, double pattern_bytes);
void bands_put(Bands *bands, size_t lane, ptrdiff_t offset, double rate);
IndexRange bands_close(Bands *bands);
void bands_use(Bands *bands, IndexRange run);
bool bands_end_block(Bands *bands);

#endif
