#include "cells.h"

#include <float.h>

#include "base/alloc.h"

/* An open side stops short of the largest double, so that sums over data do not overflow. */
#define FAR_END 1e300

void cells_add(Cells *cells, Cell cell)
{
    GROW(cells->heap, cells->count);
    PUSH(cells->cell, cells->count, cell);
}

static void add_box(Cells *cells, Box box, const Expansion *model)
{
    if (!isfinite(box.side->to - box.side->from) ||
        (!cells->target->mode && box.side->from < 0 && box.side->to > 0)) {
        Box below = box;
        below.side->to = box.side->from = 0;
        add_box(cells, below, model);
    }
    cells_add(cells, cell_make(cells->target, box, model));
}

Cells cells_start(const Target *target)
{
    Cells cells = {.target = target};
    Box box = target->support;
    Side *first = box.side;
    if (isinf(first->from))
        first->from = first->to > -FAR_END / 1e10 ? -FAR_END : -DBL_MAX;
    if (isinf(first->to))
        first->to = first->from < FAR_END / 1e10 ? FAR_END : DBL_MAX;
    /* Peel a slab off each face, down to each core in turn. */
    const Expansion *model = NULL;
    for (int k = target->mode ? target->mode->cores : 0; k-- > 0; model = target->mode->model[k])
        for (int i = 0; i < target->dims; i++) {
            Side inner = target->mode->model[k]->box.side[i], outer = box.side[i];
            const Side slabs[] = {{outer.from, inner.from}, {inner.to, outer.to}};
            for (size_t j = 0; j < LENGTH(slabs); j++) {
                box.side[i] = slabs[j];
                if (slabs[j].from < slabs[j].to)
                    add_box(&cells, box, model);
            }
            box.side[i] = inner;
        }
    add_box(&cells, box, model);
    return cells;
}

static Rank judged(const Cells *cells, size_t number)
{
    Cell *cell = &cells->cell[number];
    double badness = cells->judge(cells->context, cell);
    return (Rank){cell->final || isnan(badness) ? -INFINITY : badness, number};
}

/* Unbounded cells tie. Taking the newest follows a pole to its end, and so soon tells its kind. */
static bool is_worse(Rank a, Rank b)
{
    return a.badness > b.badness || (a.badness == b.badness && a.cell > b.cell);
}

static void sink(Cells *cells, size_t i, Rank rank)
{
    Rank *heap = cells->heap;
    for (size_t child; (child = 2 * i + 1) < cells->count; i = child) {
        child += child + 1 < cells->count && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], rank))
            break;
        heap[i] = heap[child];
    }
    heap[i] = rank;
}

void cells_rank(Cells *cells, double (*judge)(void *context, Cell *cell), void *context)
{
    cells->judge = judge;
    cells->context = context;
    for (size_t i = cells->count; i-- > 0;)
        sink(cells, i, judged(cells, i));
}

bool cells_split_worst(Cells *cells)
{
    Rank worst = *cells->heap;
    if (worst.badness == -INFINITY)
        return false;
    Cell part[2];
    int parts = cell_split(cells->target, &cells->cell[worst.cell], part);
    cells->cell[worst.cell] = part[0];
    sink(cells, 0, judged(cells, worst.cell));
    if (parts == 1)
        return true;
    size_t i = cells->count;
    cells_add(cells, part[1]);
    Rank rank = judged(cells, i);
    for (; i && is_worse(rank, cells->heap[(i - 1) / 2]); i = (i - 1) / 2)
        cells->heap[i] = cells->heap[(i - 1) / 2];
    cells->heap[i] = rank;
    return true;
}

void cells_sort(Cells *cells)
{
    qsort(cells->cell, cells->count, sizeof(Cell), compare_doubles);
}

static int locate(const void *x, const void *cell)
{
    const Side *s = ((const Cell *)cell)->box.side;
    return (*(const double *)x > s->to) - (*(const double *)x < s->from);
}

const Cell *cells_find(const Cells *cells, double x)
{
    return bsearch(&x, cells->cell, cells->count, sizeof(Cell), locate);
}
