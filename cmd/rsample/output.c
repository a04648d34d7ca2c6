#include "output.h"

#include <omp.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/ordered.h"
#include "base/report.h"

/* The first tasks are small, so that a few draws cost little. */
enum { DOUBLINGS = 7 };

/* e^height, also where that is beyond a double. */
static void add_height(Text *out, double height)
{
    if (fabs(height) < 700 || !(fabs(height) < 1e14)) {
        text_add_number(out, exp(height));
        return;
    }
    double decades = floor(height / M_LN10), digits = pow(10, 13 - floor(log10(fabs(height))));
    text_add_number(out, ceil(exp(height - decades * M_LN10) * digits) / digits);
    text_add(out, decades < 0 ? "e" : "e+");
    text_add_number(out, decades);
}

static void add_curves(Text *out, const Sampler *s, double x)
{
    add_height(out, sampler_target(s, x));
    text_add(out, ",");
    add_height(out, sampler_envelope(s, x));
}

typedef struct {
    const Sampler *sampler;
    Request request;
    bool all_digits;
    uint64_t proposed, accepted; /* by the tasks that are done */
} Run;

static void add_trace(Text *out, const Run *run, const Batch *batch, size_t i)
{
    (run->all_digits ? text_add_exact : text_add_number)(out, batch->x[i]);
    text_add(out, ",");
    add_height(out, sampler_envelope(run->sampler, batch->x[i]) + log(batch->level[i]));
    text_add(out, ",");
    add_curves(out, run->sampler, batch->x[i]);
    text_add(out, batch->accepted[i] ? ",1\n" : ",0\n");
}

static void add_draws(Text *out, const Run *run, const double *x, size_t count)
{
    char *p = text_reserve(out, (count + 1) * NUMBER_ROOM);
    Decimal decimals[BATCH + 1];
    number_round(decimals, x, count);
    for (size_t i = 0; i < count; i++) {
        p = run->all_digits ? number_write_exact(p, x[i]) : number_put(p, &decimals[i], 15);
        *p++ = '\n';
    }
    out->length = (size_t)(p - out->data);
}

/* Makes a task's proposals, or only as many as give `wanted` of what is counted. */
static Run make(const Run *run, Task *task, uint64_t wanted)
{
    Request request = run->request;
    Run made = {0};
    const uint64_t *counted = request.counts_proposals ? &made.proposed : &made.accepted;
    Random random, extra;
    random_start(&random, request.seed, 2 * task->number);
    random_start(&extra, request.seed, 2 * task->number + 1);
    task->out.length = 0;
    if (request.trace && task->number == 0)
        text_add(&task->out, "x,y,target,envelope,accepted\n");
    for (int left = 1 << MIN(task->number, DOUBLINGS); left && *counted < wanted; left--) {
        Batch batch;
        sampler_fill(run->sampler, &random, request.trace ? &extra : NULL, &batch);
        size_t used = 0, kept = 0, room = wanted - *counted;
        double draws[BATCH];
        for (; used < BATCH && (request.counts_proposals ? used : kept) < room; used++) {
            draws[kept] = batch.x[used];
            kept += batch.accepted[used];
        }
        if (request.trace)
            for (size_t i = 0; i < used; i++)
                add_trace(&task->out, run, &batch, i);
        else
            add_draws(&task->out, run, draws, kept);
        made.proposed += used;
        made.accepted += kept;
    }
    return made;
}

/* How many are still wanted is known only when the earlier tasks are done; the last is made again.
 */
static void work(Task *task, void *shared)
{
    Run *run = shared;
    bool proposals = run->request.counts_proposals;
    Run made = make(run, task, run->request.count);
    if (!ordered_wait(task))
        return;
    uint64_t done = proposals ? run->proposed : run->accepted, wanted = run->request.count - done;
    if ((proposals ? made.proposed : made.accepted) >= wanted) {
        made = make(run, task, wanted);
        ordered_stop(task);
    }
    run->proposed += made.proposed;
    run->accepted += made.accepted;
    report_progress("draws", (double)done, (double)run->request.count);
}

/* Whether much of the mass is in cells that 15 digits cannot divide finely. */
static bool needs_all_digits(const Envelope *e)
{
    double share = 0;
    for (const Cell *c = e->cells.cell; c < e->cells.cell + e->cells.count; c++)
        if (!c->left_out && c->to - c->from < 1e-12 * fabs(c->from))
            share += exp(c->log_width + c->bounds.high - e->log_mass);
    return share > 1e-4;
}

void output_draws(const Sampler *s, Request request)
{
    double acceptance = sampler_acceptance(s);
    if (!request.counts_proposals &&
        (acceptance < 1e-6 || (acceptance < 1e-3 && (double)request.count > 1e11 * acceptance)))
        fail("acceptance is hopeless: %.2g of the proposals would be kept; use a proposal or "
             "--bound nearer the target, or --proposal auto",
             acceptance);
    if ((double)request.count < 5e4 * (request.counts_proposals ? 1 : acceptance))
        omp_set_num_threads(1); /* too few to share */
    Run run = {s, request, needs_all_digits(&s->envelope)};
    ordered_run(UINT64_MAX / 2, work, &run);
    report_note("%.0f proposals, %.0f accepted; expected acceptance %.6g", (double)run.proposed,
                (double)run.accepted, acceptance);
}

void output_curves(const Sampler *s, Times grid)
{
    Text out = {0};
    text_add(&out, "x,target,envelope\n");
    for (size_t i = 0; i < grid.count; i++) {
        text_add_number(&out, grid.given[i]);
        text_add(&out, ",");
        add_curves(&out, s, grid.given[i]);
        text_end_line(&out);
    }
    text_flush(&out);
}

void output_summary(const Sampler *s)
{
    Text out = {0};
    text_add(&out, "bound,log_bound,acceptance\n");
    add_height(&out, s->log_bound);
    text_add(&out, ",");
    text_add_number(&out, s->log_bound);
    text_add(&out, ",");
    text_add_number(&out, sampler_acceptance(s));
    text_add(&out, "\n");
    text_flush(&out);
}
