#include "matrix/projection.h"

#include "base/alloc.h"
#include "matrix/parallel.h"
#include "matrix/vector.h"

enum { MAX_RUN = 4096, SLICE = 512 };

VECTORISED static void sum_slice(const double *restrict x, size_t stride, size_t count,
                                 size_t width, double *restrict y)
{
    for (size_t i = 0; i < width; i++)
        y[i] = x[i];
    for (size_t s = 1; s < count; s++)
        for (size_t i = 0; i < width; i++)
            y[i] += x[s * stride + i];
}

typedef struct {
    const double *x;
    double *y;
    size_t inner, count, slices;
} Summing;

static void sum_task(const void *summing, size_t task)
{
    const Summing *s = summing;
    size_t o = task / s->slices, i = task % s->slices * SLICE;
    const double *x = s->x + o * s->count * s->inner + i;
    if (s->inner == 1)
        s->y[o] = vector_sum(x, s->count);
    else
        sum_slice(x, s->inner, s->count, MIN(SLICE, s->inner - i), s->y + o * s->inner + i);
}

/* Sums x[outer][count][inner] over its middle index, into a new array. */
static double *sum_out(const double *x, size_t inner, size_t count, size_t outer)
{
    Summing s = {x, alloc_resize(NULL, inner * outer, sizeof *x), inner, count,
                 (inner - 1) / SLICE + 1};
    team_run(outer * s.slices, (double)(inner * count * outer), sum_task, &s);
    return s.y;
}

static size_t size_of(const Variable *vars, int count)
{
    size_t size = 1;
    for (int v = 0; v < count; v++)
        size *= (size_t)vars[v].states.count;
    return size;
}

/* Each half of the variables is summed out in turn, so all marginals cost about two passes. */
static double *marginals(const Variable *vars, int count, const double *x, double *out)
{
    if (count == 1) {
        vector_copy(out, x, (size_t)vars->states.count);
        return out + vars->states.count;
    }
    int half = (count + 1) / 2;
    size_t low = size_of(vars, half), high = size_of(vars + half, count - half);
    double *first = sum_out(x, low, high, 1), *second = sum_out(x, 1, low, high);
    out = marginals(vars + half, count - half, second, marginals(vars, half, first, out));
    free(first);
    free(second);
    return out;
}

static void joint(const View *view, const double *x, double *out)
{
    const Variable *vars = view->model->vars;
    double *owned = NULL;
    size_t inner = 1, outer = size_of(vars, view->model->count);
    for (int v = 0; v < view->model->count;) {
        size_t run = 1;
        for (; v < view->model->count && run < MAX_RUN && joint_position(view->vars, v) < 0; v++)
            run *= (size_t)vars[v].states.count;
        if (run > 1) {
            double *smaller = sum_out(x, inner, run, outer /= run);
            free(owned);
            x = owned = smaller;
        } else if (v < view->model->count) {
            inner *= (size_t)vars[v].states.count;
            outer /= (size_t)vars[v++].states.count;
        }
    }
    if (!view->label)
        vector_copy(out, x, inner);
    else
        vector_clear(out, view->size);
    for (size_t i = 0, end = 0; view->label && i < inner; i = end) {
        while (end < inner && view->label[end] == view->label[i])
            end++;
        out[view->label[i]] += end == i + 1 ? x[i] : vector_sum(x + i, end - i);
    }
    free(owned);
}

void view_project(const View *view, const double *x, double *out)
{
    if (view->kind == VIEW_MARGINALS) {
        marginals(view->model->vars, view->model->count, x, out);
    } else if (view->kind == VIEW_JOINT) {
        joint(view, x, out);
    } else {
        size_t n = size_of(view->model->vars, view->model->count);
        out[0] = vector_sum(x, n);
        out[1] = x[n];
    }
}
