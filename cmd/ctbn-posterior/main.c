/* ctbn-posterior: shares of time, or of trajectories at given times, from samples or totals. */
#include <limits.h>
#include <math.h>

#include "base/alloc.h"
#include "csv/stream.h"
#include "estimate.h"
#include "gather.h"
#include "merge.h"
#include "model/parse.h"
#include "paths/trajectory_read.h"

/* Variables that are not reported have no batches to show that they mix, so they must move this
 * many times more. */
enum { UNREPORTED_MOVES = 10 };

static void read_file(Study *study, TrajectoryReader *reader, const char *path)
{
    Table *table = stream_open_table(input_open(path), TRAJECTORY_TABLE ", or totals");
    for (bool more = true; more;)
        more = stream_of_table(table) == STREAM_TOTALS ? merge_totals(study, table)
                                                       : trajectory_read(reader, table);
    table_close(table);
}

/* A record that stops because of a move, such as a death, takes its state out of the sample. */
static void check_survivors(const Totals *totals, Exit exit, bool entered)
{
    if (totals->mode == TOTALS_OVERALL || exit.time >= totals->times.sorted[totals->windows - 1])
        return;
    fail_at(exit.place,
            "this trajectory ends with a move, at time %.15g, so those that go on are no fair "
            "sample of later times: estimate with ctbn-learn%s FILE | ctbn-expm -t TIMES",
            exit.time, entered ? " --entered" : "");
}

int main(int argc, char **argv)
{
    Study study = {0};
    const char *when = NULL, *model = NULL;
    List defines = {0};
    bool average = false, joint = false, entered = false, totals = false;
    const Option options[] = {
        {'t', "times", "TIMES", "the states at these times (default: shares of all time)",
         option_text, &when},
        {0, "average", NULL, "with -t: shares of time over [0,t]", option_flag, &average},
        OPTION_VAR(&study.choice),
        OPTION_MATCH(&study.choice),
        {0, "joint", NULL, "the joint law of the chosen variables", option_flag, &joint},
        {0, "model", "FILE", "take names and their order from this model", option_text, &model},
        OPTION_ENTERED(&entered),
        {0, "totals", NULL, "write mergeable sums in place of the result", option_flag, &totals},
        OPTION_DEFINE(&defines),
        {0},
    };
    const Tool tool = {"ctbn-posterior",
                       "[-t TIMES] [options] [FILE...]",
                       "Estimate probabilities, with standard errors, from trajectories or totals.",
                       "ctbn-sample -n 5 weather.ctbn | ctbn-posterior",
                       INT_MAX,
                       options};
    List files = options_parse(&tool, argc, argv);
    Times times = when ? times_parse("-t", when, false) : (Times){0};
    if (when && isinf(times.sorted[times.distinct - 1]))
        fail_usage("-t: no trajectory reaches inf; ctbn-expm computes limits");
    if (defines.count && !model)
        fail_usage("-D goes with --model");

    study.declared = model != NULL;
    study.model = model ? model_read(model, defines) : NEW(Model, 1);
    study.adaptable = !when && !joint;
    study.totals = totals_new(!when     ? TOTALS_OVERALL
                              : average ? TOTALS_AVERAGES
                                        : TOTALS_INSTANTS,
                              times, joint, true);
    TrajectoryReader *reader = trajectory_reader(study.model, entered, gather_sink(&study));
    for (int i = 0; i < files.count; i++)
        read_file(&study, reader, files.item[i]);
    if (study.chosen.count < study.model->count)
        study.totals->moves /= UNREPORTED_MOVES;
    shards_close(&study.shards, study.totals);
    check_survivors(study.totals, trajectory_first_exit(reader), entered);

    const Moments *weight = totals_at(study.totals, CELL_WEIGHT, 0);
    report_note("%.0f trajectories; effective sample size %.4g", study.totals->trajectories,
                weight->squares > 0 ? weight->sum * weight->sum / weight->squares : 0);
    if (totals)
        totals_write(study.totals, study.model);
    else
        estimate_write(&study);
    return 0;
}
