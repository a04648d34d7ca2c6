#include "matrix/spmv_bands.h"

#include <string.h>

#include "base/alloc.h"
#include "base/buckets.h"
#include "base/intern.h"
#include "base/report.h"

enum {
    MAX_OPEN = 4096,      /* bands in one block */
    SLOTS = 4 * MAX_OPEN, /* 2^14, in the hash table of their offsets */
    MAX_WASTE = 6         /* lanes for each entry, past which stored rows are faster */
};

#define PATTERN_BYTES 16.0 /* for each entry of a matrix, past which stored rows are faster */

typedef struct {
    const double *pattern; /* NULL where one rate serves all lanes */
    double rate;
    ptrdiff_t offset;
} Band;

/* A band in a block's list. Those with patterns come first, and each kind ends with an offset of 0.
 */
typedef struct {
    union {
        const double *pattern;
        double rate;
    };
    ptrdiff_t offset;
} Entry;

struct Bands {
    size_t n, block, blocks, per_tile, slices; /* a tile is several blocks, or a slice of one */
    size_t count, *first;
    Entry *entry;
    /* While building. */
    double bands_left, bytes_left;
    size_t closed_count;
    Band *closed;
    size_t used_count;
    Band *used; /* by the block at hand */
    InternTable known;
    double **patterns;
    int open;
    ptrdiff_t offset[MAX_OPEN];
    double *lanes[MAX_OPEN];
    short slot[SLOTS]; /* a hash table from offset to 1 + its place among the open bands */
};

Bands *bands_new(size_t n, size_t block, double nonzeros, double pattern_bytes)
{
    Bands *b = NEW(Bands, 1);
    b->n = n;
    b->block = block;
    b->per_tile = MAX(TILE_STATES / block, 1);
    b->slices = (block - 1) / TILE_STATES + 1;
    b->first = NEW(size_t, n / block + 2);
    b->bands_left = MAX_WASTE * (nonzeros + (double)n) / (double)block;
    b->bytes_left = pattern_bytes + (1 << 20);
    return b;
}

static inline short *slot_of(Bands *b, ptrdiff_t offset)
{
    size_t i = (size_t)offset * 0x9e3779b97f4a7c15 >> 50;
    while (b->slot[i] && b->offset[b->slot[i] - 1] != offset)
        i = (i + 1) % SLOTS;
    return &b->slot[i];
}

void bands_put(Bands *b, size_t lane, ptrdiff_t offset, double rate)
{
    short *slot = slot_of(b, offset);
    if (!*slot) {
        if (b->open == MAX_OPEN || b->open >= b->bands_left) {
            b->bands_left = -1;
            return;
        }
        if (!b->lanes[b->open])
            b->lanes[b->open] = NEW(double, b->block + BANDS_LANES);
        b->offset[b->open] = offset;
        *slot = (short)++b->open;
    }
    b->lanes[*slot - 1][lane] = rate;
}

static const double *share(Bands *b, const double *lanes, size_t count)
{
    int number;
    if (intern_insert(&b->known, lanes, count * sizeof *lanes, &number)) {
        size_t bytes = (count + BANDS_LANES - 1) / BANDS_LANES * BANDS_LANES * sizeof *lanes;
        double *pattern = aligned_alloc(64, bytes);
        if (!pattern)
            fail("out of memory");
        PUT(b->patterns, number, memcpy(pattern, lanes, bytes));
        b->bytes_left -= (double)bytes;
    }
    return b->patterns[number];
}

IndexRange bands_close(Bands *b)
{
    IndexRange run = {b->closed_count, b->closed_count + (size_t)b->open};
    for (int i = 0; i < b->open; i++) {
        double *lanes = b->lanes[i];
        bool constant = !memcmp(lanes, lanes + 1, (b->block - 1) * sizeof *lanes);
        Band band = {.pattern = constant ? NULL : share(b, lanes, b->block),
                     .rate = *lanes,
                     .offset = b->offset[i]};
        PUSH(b->closed, b->closed_count, band);
        memset(lanes, 0, b->block * sizeof *lanes);
    }
    for (; b->open; b->open--)
        *slot_of(b, b->offset[b->open - 1]) = 0;
    return run;
}

void bands_use(Bands *b, IndexRange run)
{
    for (size_t i = run.from; i < run.to; i++)
        PUSH(b->used, b->used_count, b->closed[i]);
}

bool bands_end_block(Bands *b)
{
    for (const Band *band = b->used; band < b->used + b->used_count; band++)
        if (band->pattern)
            PUSH(b->entry, b->count, (Entry){.pattern = band->pattern, .offset = band->offset});
    PUSH(b->entry, b->count, (Entry){.offset = 0});
    for (const Band *band = b->used; band < b->used + b->used_count; band++)
        if (!band->pattern)
            PUSH(b->entry, b->count, (Entry){.rate = band->rate, .offset = band->offset});
    PUSH(b->entry, b->count, (Entry){.offset = 0});
    b->first[++b->blocks] = b->count;
    b->bands_left -= (double)b->used_count;
    b->used_count = 0;
    return b->bands_left >= 0 && b->bytes_left >= 0;
}

/* Gives the entries that were put to the next block. If bands do not pay, it frees them. */
static bool close_block(Bands *b)
{
    bands_use(b, bands_close(b));
    b->closed_count = 0;
    if (bands_end_block(b))
        return true;
    bands_free(b);
    return false;
}

Bands *bands_of_matrix(const Sparse *rows, size_t block)
{
    double nonzeros = (double)sparse_count(rows);
    Bands *b = bands_new(rows->n, block, nonzeros, PATTERN_BYTES * nonzeros);
    for (size_t base = 0; base < rows->n; base += block) {
        for (size_t i = base; i < MIN(base + block, rows->n); i++)
            for (size_t k = rows->start[i]; k < rows->start[i + 1]; k++)
                bands_put(b, i - base, (ptrdiff_t)rows->index[k] - (ptrdiff_t)i, rows->rate[k]);
        if (!close_block(b))
            return NULL;
    }
    return b;
}

/* A band of one block, as it reaches into another. */
typedef struct {
    Band band;
    size_t base;
} Reach;

/* Lists them by the block that they reach. */
static Reach *list_reaches(const Bands *b, int **first)
{
    Reach *reach = NULL;
    int count = 0, *target = NULL;
    for (size_t block = 0; block < b->blocks; block++) {
        bool constant = false;
        for (const Entry *e = b->entry + b->first[block]; e < b->entry + b->first[block + 1]; e++) {
            constant |= !e->offset;
            Reach own = {.band = {.pattern = constant ? NULL : e->pattern,
                                  .rate = constant ? e->rate : 0,
                                  .offset = e->offset},
                         .base = block * b->block};
            ptrdiff_t from = (ptrdiff_t)own.base + e->offset, to = from + (ptrdiff_t)b->block;
            for (size_t t = (size_t)MAX(from, 0) / b->block;
                 e->offset && t < b->blocks && (ptrdiff_t)(t * b->block) < to; t++) {
                PUT(reach, count, own);
                PUSH(target, count, (int)t);
            }
        }
    }
    reach = buckets_sort(reach, sizeof *reach, target, count, (int)b->blocks, first);
    free(target);
    return reach;
}

Bands *bands_transpose(const Bands *old, double nonzeros)
{
    int *first;
    Reach *reach = list_reaches(old, &first);
    ptrdiff_t lanes = (ptrdiff_t)old->block;
    Bands *b = bands_new(old->n, old->block, nonzeros, PATTERN_BYTES * nonzeros);
    for (size_t block = 0; b && block < old->blocks; block++) {
        for (const Reach *r = reach + first[block]; r < reach + first[block + 1]; r++) {
            ptrdiff_t shift = (ptrdiff_t)r->base + r->band.offset - (ptrdiff_t)block * lanes;
            for (ptrdiff_t i = MAX(-shift, 0); i < MIN(lanes - shift, lanes); i++) {
                double rate = r->band.pattern ? r->band.pattern[i] : r->band.rate;
                if (rate > 0)
                    bands_put(b, (size_t)(i + shift), -r->band.offset, rate);
            }
        }
        b = close_block(b) ? b : NULL;
    }
    free(reach);
    free(first);
    return b;
}

void bands_free(Bands *b)
{
    if (!b)
        return;
    for (int i = 0; i < b->known.count; i++)
        free(b->patterns[i]);
    for (int i = 0; i < MAX_OPEN; i++)
        free(b->lanes[i]);
    intern_free(&b->known);
    free(b->patterns);
    free(b->closed);
    free(b->used);
    free(b->entry);
    free(b->first);
    free(b);
}

size_t bands_tiles(const Bands *b)
{
    return ((b->blocks - 1) / b->per_tile + 1) * b->slices;
}

/* The list of bands ends on a sentinel: given a count, gcc vectorises that loop instead, and the
 * product takes five times as long. */
VECTORISED static void multiply_block(const Entry *first, IndexRange lanes,
                                      const double *restrict x, double *restrict y)
{
    for (size_t lane = lanes.from; lane < lanes.to; lane += BANDS_LANES, y += BANDS_LANES) {
        double sum[BANDS_LANES] = {0};
        const Entry *band = first;
        for (; band->offset; band++) {
            const double *pattern = band->pattern + lane, *from = x + band->offset + lane;
#pragma GCC unroll 32
            for (int i = 0; i < BANDS_LANES; i++)
                sum[i] += pattern[i] * from[i];
        }
        for (band++; band->offset; band++) {
            const double *from = x + band->offset + lane;
#pragma GCC unroll 32
            for (int i = 0; i < BANDS_LANES; i++)
                sum[i] += band->rate * from[i];
        }
        double whole[BANDS_LANES], *out = lane + BANDS_LANES <= lanes.to ? y : whole;
#pragma GCC unroll 32
        for (int i = 0; i < BANDS_LANES; i++)
            out[i] = sum[i];
        if (out == whole)
            memcpy(y, whole, (lanes.to - lane) * sizeof *y);
    }
}

IndexRange bands_tile(const Bands *b, size_t tile)
{
    size_t base = tile / b->slices * b->per_tile * b->block,
           from = base + tile % b->slices * TILE_STATES;
    return (IndexRange){MIN(from, b->n),
                        MIN(MIN(from + TILE_STATES, base + b->per_tile * b->block), b->n)};
}

void bands_multiply(const Bands *b, IndexRange tile, const double *x, double *out)
{
    for (size_t block = tile.from / b->block, from = tile.from; from < tile.to; block++) {
        size_t base = block * b->block, to = MIN(base + b->block, tile.to);
        multiply_block(b->entry + b->first[block], (IndexRange){from - base, to - base}, x + base,
                       out + (from - tile.from));
        from = to;
    }
}
