/* Time averages given evidence, by Gauss-Legendre quadrature of the laws at instants. These are
 * smooth between observations but change fast near them, so panels start at the width of the
 * fastest move on both sides and double inwards. All are then halved until the result stands still.
 */
#include "evidence/quadrature.h"

#include "base/alloc.h"
#include "matrix/vector.h"

enum { NODES = 8, MAX_HALVINGS = 10 };

static const double node[NODES / 2] = {0.1834346424956498, 0.5255324099163290, 0.7966664774136267,
                                       0.9602898564975363};
static const double weight[NODES / 2] = {0.3626837833783620, 0.3137066458778873, 0.2223810344533745,
                                         0.1012285362903763};

typedef struct {
    size_t count;
    double *time, *weight;
} Nodes;

static void add_panel(Nodes *nodes, double from, double to, int halvings)
{
    double middle = (from + to) / 2, radius = (to - from) / 2;
    if (halvings) {
        add_panel(nodes, from, middle, halvings - 1);
        add_panel(nodes, middle, to, halvings - 1);
        return;
    }
    if (radius == 0)
        return;
    for (int i = 0; i < NODES; i++) {
        int k = i < NODES / 2 ? NODES / 2 - 1 - i : i - NODES / 2;
        double time = middle + (i < NODES / 2 ? -radius : radius) * node[k];
        GROW(nodes->weight, nodes->count);
        nodes->weight[nodes->count] = radius * weight[k];
        PUSH(nodes->time, nodes->count, fmax(from, fmin(time, nextafter(to, 0))));
    }
}

static void add_stretch(Nodes *nodes, double from, double to, double width, int halvings)
{
    if (to - from <= 3 * width) {
        add_panel(nodes, from, to, halvings);
        return;
    }
    add_panel(nodes, from, from + width, halvings);
    add_stretch(nodes, from + width, to - width, 2 * width, halvings);
    add_panel(nodes, to - width, to, halvings);
}

/* Writes the averages up to the first `count` times, all above 0 and finite. */
static void integrate(Timeline *timeline, const Subject *subject, const Job *job, int halvings)
{
    size_t size = job->projection->size, next = 0;
    Nodes nodes = {0};
    double from = 0;
    for (size_t i = 0; i < job->count;) {
        bool observed = next < subject->count && subject->seen[next].time < job->times[i];
        double to = observed ? subject->seen[next++].time : job->times[i++];
        add_stretch(&nodes, from, to, 1 / job->chain->rate, halvings);
        from = to;
    }
    Job instants = {
        job->chain,  job->start, job->projection,    nodes.time,
        nodes.count, AT_INSTANT, job->tolerance / 4, NEW(double, (nodes.count + 1) * size)};
    smooth_instants(timeline, subject, &instants, false);
    double *area = instants.out + nodes.count * size;
    for (size_t i = 0, k = 0; i < job->count; i++) {
        for (; k < nodes.count && nodes.time[k] < job->times[i]; k++)
            vector_add(area, nodes.weight[k], instants.out + k * size, size);
        for (size_t c = 0; c < size; c++)
            job->out[i * size + c] = area[c] / job->times[i];
    }
    free(instants.out);
    free(nodes.time);
    free(nodes.weight);
}

static void refine(Timeline *timeline, const Subject *subject, const Job *job)
{
    size_t size = job->projection->size;
    double *coarse = NEW(double, job->count *size), change = INFINITY;
    for (int halvings = 0; change > job->tolerance; halvings++) {
        if (halvings > MAX_HALVINGS)
            fail("cannot bring the average within %g: the law oscillates too fast", job->tolerance);
        integrate(timeline, subject, job, halvings);
        change = 0;
        for (size_t i = 0; i < job->count; i++)
            change = fmax(change, vector_distance(job->out + i * size, coarse + i * size, size));
        vector_copy(coarse, job->out, job->count * size);
    }
    free(coarse);
}

static void integrate_all(Timeline *timeline, const Subject *subject, const Job *job)
{
    size_t size = job->projection->size;
    Job inner = *job;
    /* At 0 and at infinity, the average is the law itself. */
    for (size_t i = 0; i < job->count; i++) {
        if (job->times[i] > 0 && isfinite(job->times[i]))
            continue;
        Job end = {job->chain, job->start, job->projection, job->times + i,
                   1,          AT_INSTANT, job->tolerance,  job->out + i * size};
        smooth_instants(timeline, subject, &end, false);
        inner.count--;
        inner.times += job->times[i] == 0;
        inner.out += job->times[i] == 0 ? size : 0;
    }
    if (inner.count)
        refine(timeline, subject, &inner);
    if (job->measure == IN_TOTAL)
        for (size_t i = 0; i < job->count; i++)
            vector_scale(job->out + i * size, job->times[i], size);
}

/* What had been seen by a time. An interval that is still open then is cut off there, by one more
 * observation that says nothing. Returns the last time of which just the same is known. */
static double known_by(const Subject *subject, double time, int variables, Subject *known)
{
    bool *held = NEW(bool, (size_t)variables);
    int constraint = 0;
    known->count = 0;
    const Observation *next = subject->seen, *end = next + subject->count;
    for (; next < end && next->time <= time; next++) {
        constraint += (next->after != NULL) - held[next->var];
        held[next->var] = next->after != NULL;
        PUSH(known->seen, known->count, *next);
    }
    free(held);
    if (!constraint)
        return next < end ? nextafter(next->time, 0) : INFINITY;
    PUSH(known->seen, known->count, (Observation){time, next->var, .line = next->line});
    return time;
}

void quadrature_smooth(Timeline *timeline, const Subject *subject, const Job *job, bool filter)
{
    if (!filter) {
        integrate_all(timeline, subject, job);
        return;
    }
    smooth_loglik(timeline, subject, job->start); /* impossible rows are an error at any time */
    Subject known = {0};
    for (size_t first = 0, end = 0; first < job->count; first = end) {
        double until = known_by(subject, job->times[first], timeline->space->model->count, &known);
        while (end < job->count && job->times[end] <= until)
            end++;
        Job alike = *job;
        alike.times += first;
        alike.count = end - first;
        alike.out += first * job->projection->size;
        integrate_all(timeline, &known, &alike);
    }
    free(known.seen);
}
