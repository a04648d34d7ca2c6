/* rsample: exact draws from a density in up to three dimensions, by rejection. */
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "density/polyline.h"
#include "mode.h"
#include "output.h"
#include "support.h"

typedef struct {
    const char *kde, *column, *table, *density, *log_density, *data, *log_likelihood;
    const char *proposal, *curves, *seed;
    double factor, bandwidth, bound;
    int64_t draws, proposals;
    List defines, support;
    bool trace, summary;
} Flags;

static void check_usage(const Flags *f)
{
    int priors = !!f->kde + !!f->table + !!f->density + !!f->log_density;
    if (!f->data != !f->log_likelihood)
        fail_usage("--data and --log-likelihood go together");
    if (priors > 1 || (!priors && !f->data))
        fail_usage(
            "give one target: --kde, --table, --density, --log-density or --data; see --help");
    if ((f->factor > 0) + (f->bandwidth > 0) > !!f->kde)
        fail_usage("--kde takes one of --bw-factor and --bandwidth, and other targets neither");
    if (f->column && !f->kde)
        fail_usage("--column goes with --kde");
    if (f->defines.count && (f->kde || f->table) && !f->data)
        fail_usage("-D sets the parameters of --density, --log-density or --log-likelihood");
    if (f->draws >= 0 && f->proposals >= 0)
        fail_usage("-n and --proposals exclude each other");
    if (f->trace + f->summary + !!f->curves > 1)
        fail_usage("--trace, --curves and --summary exclude each other");
}

static void check_box(const Flags *f)
{
    if (f->kde || f->table)
        fail_usage("--kde and --table are densities of one variable, but --support names several");
    if (f->proposal && strcmp(f->proposal, "auto") != 0)
        fail_usage("with several variables, the only proposal is auto");
    if (f->curves)
        fail_usage("--curves is for one variable: with several, try --trace");
}

static Target read_target(const Flags *f)
{
    Params params = params_from_options(f->defines);
    InternTable variables = {0};
    Box support = support_parse(f->support, &params, &variables);
    if (intern_find(&params.names, "inf") < 0 && intern_find(&variables, "inf") < 0)
        params_set(&params, "inf", INFINITY);
    Target t = {.dims = variables.count,
                .name = variables.key,
                .region = support,
                .support = support_closed(support, variables.count)};
    if (t.dims > 1)
        check_box(f);
    if (f->kde)
        t.points = kde_new(f->kde, f->column, f->factor, f->bandwidth);
    if (f->table)
        t.points = &polyline_read(f->table)->density;
    if (f->density || f->log_density) {
        const char *text = name_normalise(&(Text){0}, f->density ? f->density : f->log_density);
        Expr expr = params_parse(COMMAND_LINE, text, &params, &variables);
        t.prior = factor_new(expr, !f->density, t.dims, &t.support, NULL);
    }
    if (f->data) {
        const char *text = name_normalise(&(Text){0}, f->log_likelihood);
        Expr expr;
        Data data = data_read(f->data, text, &params, &variables, &expr);
        t.likelihood = factor_new(expr, true, t.dims, &t.support, &data);
        factor_check_rows(t.likelihood, &t.support);
        mode_fit(&t);
    }
    return t;
}

static void run(const Flags *f)
{
    Times grid = f->curves ? times_parse("--curves", f->curves, true) : (Times){0};
    int64_t count = f->proposals >= 0 ? f->proposals : f->draws >= 0 ? f->draws : 1000;
    Request request = {.seed = options_seed(f->seed),
                       .count = (uint64_t)count,
                       .counts_proposals = f->proposals >= 0,
                       .trace = f->trace};
    Target target = read_target(f);
    const Proposal *proposal = proposal_parse(f->proposal ? f->proposal : "auto");
    Purpose purpose = {
        .draws = (double)count, .integrate = f->summary || proposal, .atoms = !proposal};
    Sampler sampler = sampler_new(envelope_build(&target, purpose), proposal, f->bound);
    if (f->curves)
        output_curves(&sampler, grid);
    else if (f->summary)
        output_summary(&sampler);
    else
        output_draws(&sampler, request);
}

int main(int argc, char **argv)
{
    Flags f = {.draws = -1, .proposals = -1};
    const Option options[] = {
        {0, "kde", "FILE", "target: a Gaussian kernel estimate of these numbers", option_text,
         &f.kde},
        {0, "column", "NAME", "with --kde: the column to take, by name or number", option_text,
         &f.column},
        {0, "bw-factor", "F", "kernel sd = F * sample sd (default: Scott's rule)", option_positive,
         &f.factor},
        {0, "bandwidth", "SD", "the kernel sd itself", option_positive, &f.bandwidth},
        {0, "table", "FILE", "target: straight lines through these x q points", option_text,
         &f.table},
        {0, "density", "EXPR", "target: an expression in x", option_text, &f.density},
        {0, "log-density", "EXPR", "target: its logarithm", option_text, &f.log_density},
        {0, "data", "FILE", "a table, for --log-likelihood", option_text, &f.data},
        {0, "log-likelihood", "EXPR", "add its sum over the rows to the log of the target",
         option_text, &f.log_likelihood},
        OPTION_DEFINE(&f.defines),
        {0, "support", "[NAME=]A:B",
         "where to draw (default: x=-inf:inf); two or three\n"
         "                              of them give a box",
         option_list, &f.support},
        {0, "proposal", "P",
         "auto (default), normal:MEAN,SD, student:DF,LOC,SCALE,\n"
         "                              uniform:A,B, exponential:RATE or linear:FILE",
         option_text, &f.proposal},
        {0, "bound", "M", "use this bound on q/g, after checking it", option_positive, &f.bound},
        {'n', "draws", "N", "number of draws (default: 1000)", option_count, &f.draws},
        {0, "proposals", "N", "number of proposals, in place of -n", option_count, &f.proposals},
        {0, "trace", NULL, "write every proposal with its verdict", option_flag, &f.trace},
        {0, "curves", "FROM:TO:STEP", "write the target and the envelope", option_text, &f.curves},
        {0, "summary", NULL, "write the bound and the acceptance", option_flag, &f.summary},
        OPTION_SEED(&f.seed),
        {0},
    };
    const Tool tool = {.name = "rsample",
                       .synopsis =
                           "TARGET [--support [NAME=]A:B]... [--proposal P] [-n N] [options]",
                       .purpose = "Draw exactly from an unnormalised density, by rejection.",
                       .example = "rsample --density 'x^2*exp(-x)' --support 0:inf -n 5",
                       .max_operands = 0,
                       .options = options};
    options_parse(&tool, argc, argv);
    check_usage(&f);
    run(&f);
    return 0;
}
