/* ctbn-plot: draws the toolkit's tables with gnuplot. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "draws.h"
#include "estimates.h"
#include "gnuplot.h"
#include "laws.h"
#include "layout.h"
#include "marginals.h"
#include "paths.h"
#include "paths/trajectory_read.h"
#include "states.h"

enum { MIN_SIZE = 20, MAX_SIZE = 20000 };

static Format format_of(const char *output)
{
    static const char *const endings[] = {[FORMAT_SVG] = ".svg",
                                          [FORMAT_PNG] = ".png",
                                          [FORMAT_PDF] = ".pdf",
                                          [FORMAT_SCRIPT] = ".gp"};
    if (!output)
        return FORMAT_TEXT;
    const char *ending = strrchr(output, '.');
    for (size_t i = FORMAT_SVG; ending && i < LENGTH(endings); i++)
        if (!strcasecmp(ending, endings[i]))
            return (Format)i;
    fail_usage("-o needs a name that ends in .svg, .png, .pdf or .gp, not '%s'", output);
}

static void read_size(Figure *f, const char *text)
{
    if (text && (options_numbers(text, 'x', f->size, 2) != 2 ||
                 MIN(f->size[0], f->size[1]) < MIN_SIZE || MAX(f->size[0], f->size[1]) > MAX_SIZE))
        fail_usage("--size needs WIDTHxHEIGHT, each from %d to %d, such as 800x450; not '%s'",
                   MIN_SIZE, MAX_SIZE, text);
}

static void read_axes(Figure *f, const char *log, const char *range)
{
    f->log_x = log && strchr(log, 'x');
    f->log_y = log && strchr(log, 'y');
    if (log && (!*log || (int)strlen(log) != f->log_x + f->log_y))
        fail_usage("--log needs x, y or xy, not '%s'", log);
    double ends[2] = {-INFINITY, INFINITY};
    if (range && (options_numbers(range, ':', ends, 2) != 2 || !(ends[0] < ends[1])))
        fail_usage("--yrange needs LOW:HIGH in rising order, such as 0:0.5 or 0:inf; not '%s'",
                   range);
    for (int i = 0; i < 2; i++)
        f->range[i] = isfinite(ends[i]) ? ends[i] : NAN;
    if (f->log_y && (f->range[0] < 0 || f->range[1] <= 0))
        fail_usage("a logarithmic axis needs a --yrange above 0, not '%s'", range);
    if (f->log_y && f->range[0] == 0)
        f->range[0] = NAN;
}

typedef enum { PICTURE_LAWS, PICTURE_PATHS, PICTURE_ESTIMATES, PICTURE_DRAWS } Picture;

/* Rows of states are trajectories, except beside results. */
static Picture choose_picture(const PlotInput *sources, int count)
{
    static const Picture pictures[] = {
        [SOURCE_RESULTS] = PICTURE_LAWS,        [SOURCE_LOGLIK] = PICTURE_LAWS,
        [SOURCE_STATISTICS] = PICTURE_LAWS,     [SOURCE_ROWS] = PICTURE_PATHS,
        [SOURCE_ESTIMATES] = PICTURE_ESTIMATES, [SOURCE_ENVELOPE] = PICTURE_DRAWS,
        [SOURCE_DRAWS] = PICTURE_DRAWS};
    Picture picture = pictures[sources->kind];
    for (const PlotInput *s = sources; s < sources + count; s++)
        picture = picture == PICTURE_PATHS && s->kind == SOURCE_RESULTS ? PICTURE_LAWS : picture;
    for (const PlotInput *s = sources; s < sources + count; s++)
        if (pictures[s->kind] != picture && !(picture == PICTURE_LAWS && s->kind == SOURCE_ROWS))
            fail_at(s->table ? s->table->header_place : s->numbers.rows->place,
                    "this table cannot share a picture with the others");
    return picture;
}

typedef struct {
    List states, labels;
    const char *x;
    bool entered;
} Choices;

static void draw(Figure *f, List files, const Choices *choices)
{
    PlotInput *sources = source_open_all(files, choices->labels);
    Picture picture = choose_picture(sources, files.count);
    if (picture != PICTURE_LAWS && (choices->x || choices->states.count))
        fail_usage("%s is only for results, such as those of ctbn-expm",
                   choices->x ? "--x" : "--state");
    if (picture == PICTURE_LAWS) {
        Results results = results_read(sources, files.count, choices->x);
        states_choose(&results, choices->states);
        laws_draw(f, &results);
    } else if (picture == PICTURE_PATHS) {
        paths_draw(f, sources, files.count, choices->entered);
    } else if (picture == PICTURE_ESTIMATES) {
        estimates_draw(f, sources, files.count);
    } else if (marginals_suit(sources, files.count)) {
        marginals_draw(f, sources, files.count);
    } else {
        draws_draw(f, sources, files.count);
    }
    report_note("%d panels", f->count);
}

static void deliver(Text picture, const char *output)
{
    if (!output) {
        size_t skip = *picture.data == '\f';
        text_flush(&(Text){.data = picture.data + skip, .length = picture.length - skip});
        return;
    }
    FILE *file = fopen(output, "wb");
    if (!file || fwrite(picture.data, 1, picture.length, file) != picture.length || fclose(file))
        fail_at((Place){.file = output}, "cannot write: %s", strerror(errno));
}

int main(int argc, char **argv)
{
    Figure *f = NEW(Figure, 1);
    const char *output = NULL, *size = NULL, *log = NULL, *range = NULL;
    Choices choices = {0};
    const Option options[] = {
        {'o', "output", "FILE", "write .svg, .png, .pdf, or the script as .gp (default: text)",
         option_text, &output},
        {0, "title", "TEXT", "a title for the picture", option_text, &f->title},
        {0, "xlabel", "TEXT", "the label of the x axis", option_text, &f->xlabel},
        {0, "ylabel", "TEXT", "the label of the y axis", option_text, &f->ylabel},
        {0, "size", "WxH", "in pixels; for a PDF, 100 to the inch; as text, in characters",
         option_text, &size},
        {0, "state", "NAME", "draw only this state, or VARIABLE=STATE (repeatable)", option_list,
         &choices.states},
        {0, "label", "TEXT", "a file's name in the key (one for each file, in order)", option_list,
         &choices.labels},
        {0, "x", "COLUMN", "draw the output of ctbn-expm --each against this column", option_text,
         &choices.x},
        {0, "log", "AXES", "make x, y or xy logarithmic", option_text, &log},
        {0, "yrange", "A:B", "the range of the values; from 0, the axis is linear", option_text,
         &range},
        OPTION_ENTERED(&choices.entered),
        {0},
    };
    const Tool tool = {.name = "ctbn-plot",
                       .synopsis = "[-o FILE] [options] [FILE...]",
                       .purpose =
                           "Draw results, trajectories, fitted parameters, or rsample's output.",
                       .example = "ctbn-expm -t 0:10:0.1 weather.ctbn | ctbn-plot -o weather.svg",
                       .max_operands = INT_MAX,
                       .options = options};
    List files = options_parse(&tool, argc, argv);
    f->format = format_of(output);
    read_size(f, size);
    read_axes(f, log, range);
    draw(f, files, &choices);
    Text script = layout_script(f);
    deliver(f->format == FORMAT_SCRIPT ? script : gnuplot_run(script), output);
    return 0;
}
