/* ctbn-expm: exact distributions over time, from a model or its matrix. */
#include <math.h>

#include "base/alloc.h"
#include "matrix/memory.h"
#include "model/choose.h"
#include "query/answer.h"
#include "query/output.h"

#define FINEST_TOLERANCE 1e-14

typedef struct {
    const char *times, *evidence;
    double memory;
    Choice choice;
    List initial, events, defines;
    bool joint, average, dwell, passage, filter, loglik;
} Flags;

static void check_usage(const Flags *f, const Times *times)
{
    bool chooses = f->choice.names.count || f->choice.patterns.count;
    if (f->average && f->dwell)
        fail_usage("--average and --dwell exclude each other");
    if (f->passage && !f->events.count)
        fail_usage("--first-passage needs --event");
    if (f->events.count && chooses)
        fail_usage("--event reports one derived variable, so --var and --match do not apply");
    if ((f->filter || f->loglik) && !f->evidence)
        fail_usage("--filter and --loglik need --evidence");
    if (f->loglik && (f->events.count || f->joint || f->average || f->dwell))
        fail_usage("--loglik replaces the distribution, so --event, --joint, --average and --dwell "
                   "do not apply");
    if (f->evidence && (f->passage || (f->dwell && isinf(times->sorted[times->distinct - 1]))))
        fail_usage("--evidence goes with neither --first-passage nor --dwell -t inf");
}

static void read_events(Query *query, List texts)
{
    const Model *model = query->source.model;
    bool *named = NEW(bool, (size_t)model->count);
    for (int e = 0; e < texts.count; e++) {
        PUSH(query->event, query->events, condition_parse(model, texts.item[e]));
        for (int t = 0; t < query->event[e].count; t++)
            named[query->event[e].terms[t].var] = true;
    }
    for (int v = 0; v < model->count; v++)
        if (named[v])
            PUSH(query->chosen.var, query->chosen.count, v);
    free(named);
}

static void read_inputs(Query *query, const Flags *f, const char *path)
{
    query->source = source_read(input_open(path), f->defines);
    Model *model = query->source.model;
    for (int i = 0; i < f->initial.count; i++)
        condition_set_initial(model, f->initial.item[i]);
    if (f->events.count)
        read_events(query, f->events);
    else if (!f->loglik)
        query->chosen = choose_variables(&f->choice, model, true);
    if (f->evidence)
        query->evidence = evidence_read(input_open(f->evidence), model);
}

int main(int argc, char **argv)
{
    Flags f = {0};
    Query query = {.tolerance = 1e-10};
    const Option options[] = {
        {'t', "times", "TIMES", "numbers, FROM:TO:STEP ranges and inf (default: 5000)", option_text,
         &f.times},
        OPTION_VAR(&f.choice),
        OPTION_MATCH(&f.choice),
        {0, "initial", "CONDITION", "start in these states", option_list, &f.initial},
        {0, "joint", NULL, "the joint law of the chosen variables", option_flag, &f.joint},
        {0, "average", NULL, "the mean over [0,t]", option_flag, &f.average},
        {0, "dwell", NULL, "the expected time in each state during [0,t]", option_flag, &f.dwell},
        {0, "event", "CONDITION", "report whether this holds (repeatable: any of them)",
         option_list, &f.events},
        {0, "first-passage", NULL, "report whether the event has held by t", option_flag,
         &f.passage},
        {0, "evidence", "FILE", "condition on these observations", option_text, &f.evidence},
        {0, "filter", NULL, "condition each result for t on the observations up to t", option_flag,
         &f.filter},
        {0, "loglik", NULL, "write the log-likelihood of the evidence", option_flag, &f.loglik},
        {0, "tolerance", "E", "bound on each distribution's total error (default: 1e-10)",
         option_positive, &query.tolerance},
        {0, "memory", "SIZE", "the most to use, such as 20G (default: half of the machine)",
         option_size, &f.memory},
        OPTION_DEFINE(&f.defines),
        {0},
    };
    const Tool tool = {"ctbn-expm",
                       "[-t TIMES] [options] [MATRIX | MODEL]",
                       "Compute the distribution p(0) exp(Qt).",
                       "ctbn-expm -t 0:10:0.5,inf --var rain weather.ctbn",
                       1,
                       options};
    const char *path = options_parse(&tool, argc, argv).item[0];
    query.times = times_parse("-t", f.times ? f.times : "5000", false);
    check_usage(&f, &query.times);
    if (query.tolerance < FINEST_TOLERANCE)
        fail("cannot bring the error within %g: doubles allow a --tolerance of %g at best",
             query.tolerance, FINEST_TOLERANCE);
    query.tolerance = fmin(query.tolerance, 0.01);
    query.ask = f.loglik         ? ASK_LOGLIK
                : f.passage      ? ASK_PASSAGE
                : f.events.count ? ASK_EVENT
                : f.joint        ? ASK_JOINT
                                 : ASK_MARGINALS;
    query.measure = f.dwell ? IN_TOTAL : f.average ? ON_AVERAGE : AT_INSTANT;
    query.joint_layout = f.joint;
    query.filter = f.filter;

    memory_start(f.memory);
    memory_keep_heap();
    read_inputs(&query, &f, path);
    if (!query.source.matrix.n && !f.loglik &&
        isfinite(query.times.sorted[query.times.distinct - 1]))
        memory_suggest(", or estimate with ctbn-sample");
    query_write(&query, query_answer(&query));
    return 0;
}
