/* libFuzzer's entry to the parser that $PARSER names. The tools exit on bad input and free little,
 * so here an error jumps back, and whatever a run has allocated is freed after it. */
#include <math.h>
#include <sanitizer/allocator_interface.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/alloc.h"
#include "base/pattern.h"
#include "csv/stream.h"
#include "dates.h"
#include "density/points.h"
#include "density/sheet.h"
#include "evidence/evidence.h"
#include "formula/factor.h"
#include "galileo.h"
#include "input/market.h"
#include "input/source.h"
#include "joint/reachable.h"
#include "kind.h"
#include "math/expr_parse.h"
#include "matrix/memory.h"
#include "parse/parse.h"
#include "parse/write.h"
#include "paths/trajectory_read.h"
#include "prism.h"
#include "render.h"
#include "statements.h"
#include "tree_model.h"

enum { MAX_LIVE = 1 << 22 };

static jmp_buf on_error;
static _Thread_local bool tracking;
static const volatile void *live[MAX_LIVE];
static size_t live_count;

static void note_malloc(const volatile void *memory, size_t size)
{
    (void)size;
    if (tracking && live_count < MAX_LIVE)
        live[live_count++] = memory;
}

static void note_free(const volatile void *memory)
{
    for (size_t i = live_count; tracking && i-- > 0;)
        if (live[i] == memory) {
            live[i] = live[--live_count];
            return;
        }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker and the sanitizer choose these names. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=64";
}

_Noreturn void __wrap_fail_at(Place place, const char *format, ...) PRINTF_LIKE(2);
void __wrap_fail_at(Place place, const char *format, ...)
{
    char message[256];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    (void)place;
    longjmp(on_error, 1);
}

_Noreturn void __wrap_fail(const char *format, ...);
void __wrap_fail(const char *format, ...)
{
    (void)format;
    longjmp(on_error, 1);
}

/* Patterns are compiled once and kept. */
static Pattern *untracked(Pattern *(*compile)(const char *), const char *source)
{
    static struct Kept {
        Pattern *(*compile)(const char *), *pattern;
        const char *source;
    } * kept;
    static int count;
    for (int i = 0; i < count; i++)
        if (kept[i].compile == compile && !strcmp(kept[i].source, source))
            return kept[i].pattern;
    tracking = false;
    PUSH(kept, count,
         (struct Kept){.compile = compile, .pattern = compile(source), .source = strdup(source)});
    tracking = true;
    return kept[count - 1].pattern;
}

Pattern *__real_pattern_anchored(const char *source), *__wrap_pattern_anchored(const char *source);
Pattern *__wrap_pattern_anchored(const char *source)
{
    return untracked(__real_pattern_anchored, source);
}

Pattern *__real_pattern_search(const char *source), *__wrap_pattern_search(const char *source);
Pattern *__wrap_pattern_search(const char *source)
{
    return untracked(__real_pattern_search, source);
}

/* A pattern keeps the memory that a match takes. */
int __real_pattern_match(Pattern *pattern, const char *subject, size_t length);
int __wrap_pattern_match(Pattern *pattern, const char *subject, size_t length);
int __wrap_pattern_match(Pattern *pattern, const char *subject, size_t length)
{
    bool was_tracking = tracking;
    tracking = false;
    int group = __real_pattern_match(pattern, subject, length);
    tracking = was_tracking;
    return group;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void ignore_begin(void *context, double start, double logweight)
{
    (void)context, (void)start, (void)logweight;
}

static void check_stays(void *model, const Stay *stays, size_t count)
{
    const Model *m = model;
    for (const Stay *stay = stays; stay < stays + count; stay++)
        if (stay->var >= m->count || stay->state >= m->vars[stay->var].states.count)
            abort();
}

static void ignore_end(void *context, double end)
{
    (void)context, (void)end;
}

static void read_trajectories(Input *input, bool entered)
{
    Model *model = NEW(Model, 1);
    TrajectorySink sink = {
        .begin = ignore_begin, .stays = check_stays, .end = ignore_end, .context = model};
    TrajectoryReader *reader = trajectory_reader(model, entered, sink);
    Table *table = stream_open_table(input, "");
    while (trajectory_read(reader, table))
        continue;
}

static void explore(Model *model)
{
    model_write(&(Text){0}, model, false);
    SearchBudget budget = {.states = 20, .bytes = 1e7};
    StateList *list = statelist_new(model);
    if (reachable_add_start(list, model, budget))
        reachable_extend(list, model, -1, budget);
}

/* What is written must be a model. */
static void import(Input *input, FileKind kind)
{
    if (kind == FILE_TRANSITIONS) {
        char *labels = strchr(input->buffer.data, '\f'); /* a form feed stands between the files */
        prism_write(
            input_from_text("", input->buffer.data,
                            labels ? (size_t)(labels - input->buffer.data) : input->buffer.length),
            labels ? input_from_text("", labels + 1, strlen(labels + 1)) : NULL, false);
        return;
    }
    BooleanNetwork net = {0};
    Text model = {0};
    if (kind == FILE_TREE) {
        FaultTree tree = galileo_read(input);
        tree_model_write(&tree, &model);
    } else {
        statements_read(&net, input);
        render_model(&net, &model);
    }
    if (setjmp(on_error))
        abort();
    model_parse(input_from_text("imported", model.data, model.length), (List){0}, true);
}

/* A date on each line; a first line with a % is their format. */
static void read_dates(Input *input)
{
    Calendar calendar = {0};
    size_t length;
    for (const char *line; (line = input_line(input, &length));) {
        if (input->place.line == 1 && strchr(line, '%'))
            calendar.format = alloc_copy(line, length);
        else if (!isfinite(dates_time(&calendar, dates_read(&calendar, input->place, line))))
            abort();
    }
    dates_finish(&calendar, input->place.file);
}

static void parse(const char *parser, const char *text, size_t size)
{
    static const char weather[] =
        "variable rain no \"a|b\" yes\nvariable cloudy no yes\n"
        "param z 0\nsensor wet a b\nemit wet 1 0\nsensor mm\nemit mm exp(-x)\n";
    Input *input = input_from_text("fuzz", text, size);
    if (!strcmp(parser, "model")) {
        explore(model_parse(input, (List){0}, true));
    } else if (!strcmp(parser, "import")) {
        import(input, kind_of_file(input));
    } else if (!strcmp(parser, "tree")) {
        import(input, FILE_TREE);
    } else if (!strcmp(parser, "dates")) {
        read_dates(input);
    } else if (!strcmp(parser, "expression")) {
        InternTable names = {0};
        intern_add(&names, "x");
        Expr expr = params_parse(COMMAND_LINE, input->buffer.data, &(Params){0}, &names);
        expr_evaluate(expr, &(double){0.5});
        Pass wide = {.box = {{{-1e300, 2}}}, .order = 1};
        const Factor *factor = factor_new(expr, size % 2, 1, &wide.box, NULL);
        factor_expand(factor, &wide);
        factor_expand(factor, &(Pass){.box = {{{1, 2}}}, .centre = {1.5}, .order = MAX_ORDER});
        factor_at(factor, &(double){1e300});
    } else if (!strcmp(parser, "market")) {
        market_read(input);
    } else if (!strcmp(parser, "trajectory")) {
        read_trajectories(input, size % 2);
    } else if (!strcmp(parser, "evidence")) {
        Model *model = model_parse(input_from_text("", weather, strlen(weather)), (List){0}, false);
        evidence_read(&(Evidence){.settings = settings_new(model)}, input, &(Counts){0});
    } else if (!strcmp(parser, "matrix")) {
        source_read(input, (List){0});
    } else if (size % 4 == 3) {
        sheet_read_named(input, (List){2, (char *[]){"y", "x"}}, "y");
    } else if (size % 4 == 0) {
        points_read_pairs(input);
    } else {
        points_read_list(input, size % 4 == 1 ? "x" : NULL);
    }
}

int LLVMFuzzerTestOneInput(const char *text, size_t size);
int LLVMFuzzerTestOneInput(const char *text, size_t size)
{
    static const char *parser;
    if (!parser) {
        parser = getenv("PARSER");
        if (!parser)
            abort();
        memory_start(0);
        setenv("TZ", "UTC0", 1); /* or else the C library keeps memory from each use of a zone */
        tzset();
        pattern_require_utf8(COMMAND_LINE, "", 0);
        __sanitizer_install_malloc_and_free_hooks(note_malloc, note_free);
    }
    tracking = true;
    if (!setjmp(on_error))
        parse(parser, text, size);
    tracking = false;
    while (live_count)
        free((void *)live[--live_count]);
    return 0;
}
