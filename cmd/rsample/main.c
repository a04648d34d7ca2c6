/* rsample: exact draws from a density in one dimension, by rejection. */
#include <string.h>

#include "base/alloc.h"
#include "density/polyline.h"
#include "math/expr_parse.h"
#include "output.h"

typedef struct {
    const char *kde, *column, *table, *density, *log_density, *support, *proposal, *curves, *seed;
    double factor, bandwidth, bound;
    int64_t draws, proposals;
    List defines;
    bool trace, summary;
} Flags;

static void check_usage(const Flags *f)
{
    if (!!f->kde + !!f->table + !!f->density + !!f->log_density != 1)
        fail_usage("give one target: --kde, --table, --density or --log-density; see --help");
    if ((f->factor > 0) + (f->bandwidth > 0) > !!f->kde)
        fail_usage("--kde takes one of --bw-factor and --bandwidth, and other targets neither");
    if (f->column && !f->kde)
        fail_usage("--column goes with --kde");
    if (f->defines.count && (f->kde || f->table))
        fail_usage("-D sets the parameters of --density or --log-density");
    if (f->draws >= 0 && f->proposals >= 0)
        fail_usage("-n and --proposals exclude each other");
    if (f->trace + f->summary + !!f->curves > 1)
        fail_usage("--trace, --curves and --summary exclude each other");
}

/* An end is inf, -inf or an expression, such as 2*pi. */
static void read_support(const Flags *f, double support[2])
{
    Params params = params_from_options(f->defines);
    char *rest = alloc_copy(f->support, strlen(f->support));
    const char *first = strsep(&rest, ":"), *ends[] = {first, rest};
    if (rest)
        for (int i = 0; i < 2; i++)
            if (options_numbers(ends[i], ':', &support[i], 1) != 1)
                support[i] = params_constant(COMMAND_LINE, ends[i], &params);
    if (!rest || support[0] >= support[1])
        fail_usage("--support needs A:B with A below B, not '%s'", f->support);
}

static const Density *read_target(const Flags *f)
{
    if (f->kde)
        return kde_new(f->kde, f->column, f->factor, f->bandwidth);
    if (f->table)
        return &polyline_read(f->table)->density;
    return formula_new(f->density ? f->density : f->log_density, !f->density, f->defines);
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
        OPTION_DEFINE(&f.defines),
        {0, "support", "A:B", "where to draw (default: -inf:inf)", option_text, &f.support},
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
    const Tool tool = {"rsample",
                       "TARGET [--support A:B] [--proposal P] [-n N] [options]",
                       "Draw exactly from an unnormalised density, by rejection.",
                       "rsample --density 'x^2*exp(-x)' --support 0:inf -n 5",
                       0,
                       options};
    options_parse(&tool, argc, argv);
    check_usage(&f);
    double support[2] = {-INFINITY, INFINITY};
    if (f.support)
        read_support(&f, support);
    Times grid = f.curves ? times_parse("--curves", f.curves, true) : (Times){0};
    Request request = {options_seed(f.seed),
                       (uint64_t)(f.proposals >= 0 ? f.proposals
                                  : f.draws >= 0   ? f.draws
                                                   : 1000),
                       f.proposals >= 0, f.trace};

    const Proposal *proposal = proposal_parse(f.proposal ? f.proposal : "auto");
    Envelope envelope = envelope_build(read_target(&f), support[0], support[1]);
    Sampler sampler = sampler_new(envelope, proposal, f.bound);
    if (f.curves)
        output_curves(&sampler, grid);
    else if (f.summary)
        output_summary(&sampler);
    else
        output_draws(&sampler, request);
    return 0;
}
