#include "results.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "csv/sampled.h"
#include "variants.h"

static Topic *find_topic(Results *r, const char *title, const char *quantity, const char *category)
{
    static Text key; /* as a string, it is the title */
    key.length = 0;
    text_append(&key, title, strlen(title) + 1);
    text_add(&key, quantity);
    int number;
    if (intern_insert(&r->keys, key.data, key.length, &number))
        PUT(r->topic, number,
            (Topic){.title = r->keys.key[number], .quantity = quantity, .category = category});
    return &r->topic[number];
}

typedef struct {
    int id, time, var, state, value, error, lower, upper; /* or -1 */
    const char *quantity, *category;
    int fronts, *front; /* the columns of ctbn-expm --each */
} ResultColumns;

static ResultColumns find_layout(const Table *table, SourceKind kind)
{
    ResultColumns at = {.id = table_column(table, "IdSample"),
                        .time = kind == SOURCE_RESULTS ? table->time_column : -1,
                        .var = table_column(table, "var"),
                        .state = table_column(table, "state"),
                        .value = table->time_column,
                        .error = table_column(table, "stderr"),
                        .lower = table_column(table, "lower"),
                        .upper = table_column(table, "upper"),
                        .category = "state"};
    if (kind == SOURCE_LOGLIK) {
        at.state = table_require(table, "IdSample");
        at.id = -1;
        at.quantity = "log-likelihood";
        at.category = "subject";
    } else if (kind == SOURCE_STATISTICS) {
        at.quantity = "moves";
        at.category = "move";
    } else if ((at.value = table_column(table, "probability")) >= 0) {
        at.quantity = "probability";
    } else if ((at.value = table_column(table, "duration")) >= 0) {
        at.quantity = "expected time";
    } else {
        at.var = table_require(table, "name");
        at.state = -1;
        at.value = table_require(table, "mean");
        at.quantity = "mean";
    }
    if (at.lower < 0 || at.upper < 0 || at.lower < table->time_column)
        at.lower = at.upper = -1;
    for (int c = 0; kind != SOURCE_STATISTICS && c < table->time_column; c++)
        if (c != at.id && c != at.var && c != at.state && c != at.value && c != at.error &&
            table->time_column <= at.value && !table_is_aside(table, c))
            PUSH(at.front, at.fronts, c);
    return at;
}

static void add_subject(Text *title, const Table *table, int column)
{
    if (column < 0)
        return;
    text_add(title, " (");
    text_add(title, source_text(table, column));
    text_add(title, ")");
}

static void name_row(Text *title, Text *state, const Table *table, const ResultColumns *at)
{
    title->length = state->length = 0;
    text_add(title, source_text(table, at->var));
    bool joint = at->var < 0 && at->time >= 0;
    text_add(state, joint ? "" : source_text(table, at->state));
    for (int c = at->time + 1; joint && c < at->value; c++) {
        text_add(title, title->length ? ", " : "");
        text_add(title, table->header[c]);
        text_add(state, state->length ? ", " : "");
        text_add(state, source_text(table, c));
    }
    if (!strcmp(at->category, "move"))
        text_add(state, formatted("%s>%s %s", source_text(table, table_require(table, "from")),
                                  source_text(table, table_require(table, "to")),
                                  source_text(table, table_require(table, "given"))));
    add_subject(title, table, at->id);
}

static void require_x(const Table *table, const ResultColumns *at, const char *x)
{
    const char *known = at->time < 0 ? "" : "time";
    for (int i = 0; i < at->fronts; i++) {
        if (dialect_match(table->header[at->front[i]], x) >= MATCH_ALIKE)
            return;
        known = joined(known, table->header[at->front[i]]);
    }
    fail_at(table->header_place,
            "--x needs a column of ctbn-expm --each, not '%.80s'; here it can be: %.200s", x,
            known);
}

/* For now, a point has its variant as its strand, and its time as its x. */
static void read_answers(Results *r, Variants *variants, int file, PlotInput *source, const char *x)
{
    Table *table = source->table;
    Text title = {0}, state = {0};
    ResultColumns at = {0};
    do {
        if (table->fresh || !at.quantity) {
            at = find_layout(table, source->kind);
            if (x)
                require_x(table, &at, x);
            const char *band = at.lower >= 0 ? "interval" : at.error >= 0 ? "± 2 s.e." : NULL;
            if (band && !(r->legend.band && strstr(r->legend.band, band)))
                r->legend.band =
                    r->legend.band ? formatted("%s or %s", r->legend.band, band) : band;
        }
        name_row(&title, &state, table, &at);
        Topic *topic = find_topic(r, title.data, at.quantity, at.category);
        Point p = {.state = intern_add(&topic->states, state.data),
                   .strand = variants_add(variants, file, table, at.front, at.fronts),
                   .x = source_number(table, at.time),
                   .value = source_number(table, at.value)};
        double error = source_number(table, at.error);
        p.lower = at.lower < 0 ? p.value - 2 * error : source_number(table, at.lower);
        p.upper = at.upper < 0 ? p.value + 2 * error : source_number(table, at.upper);
        PUSH(topic->points.item, topic->points.count, p);
    } while (table_next(table));
}

/* Results name a subject in their titles if they are of several; those of others are left out. */
static void read_evidence(Results *r, Table *table, bool by_subject)
{
    if (table_column(table, "var") < 0)
        fail_at(table->header_place, "beside results, a table of states must be evidence: make it "
                                     "so with ctbn-tidy --as panel");
    Place header = table->header_place;
    SampledShape shape = {.ruled_out = table_column(table, "until") >= 0};
    Text title = {0};
    InternTable ids = {0};
    do {
        int known = ids.count;
        if (intern_add(&ids, source_text(table, table_column(table, "IdSample"))) == known)
            sampled_end_trajectory(&shape);
        const char *name = source_text(table, table_require(table, "state"));
        title.length = 0;
        text_add(&title, source_text(table, table_require(table, "var")));
        if (!title.length || !*name)
            continue;
        add_subject(&title, table, by_subject ? table_column(table, "IdSample") : -1);
        Topic *var = find_topic(r, title.data, "probability", "state");
        int state, number = (int)(var - r->topic);
        if (intern_insert(&var->seen_states, name, strlen(name), &state))
            PUT(var->seen, state, (DataSeries){0});
        double time = table_time(table), until = source_number(table, table_column(table, "until"));
        series_add(&var->seen[state], (double[]){time, fmax(time, until)}, 2);
        if (number < FIGURE_MAX_PANELS && !shape.ruled_out)
            sampled_take_row(&shape, number, state, time, table->field[table->time_column].length);
    } while (table_next(table));
    sampled_end_trajectory(&shape);
    if (sampled_is_certain(&shape))
        fail_at(header, "trajectories cannot share a picture with results");
}

/* Sets the time that all rows share. Returns whether any answer has two finite times. */
static bool compare_times(Results *r)
{
    bool curves = false;
    ASSERT(r->topic && r->topic->points.item);
    r->time = r->topic->points.item->x;
    for (Topic *t = r->topic; t < r->topic + r->keys.count; t++) {
        points_sort(t->points);
        for (const Point *p = t->points.item; p < t->points.item + t->points.count; p++) {
            r->time = p->x == r->time ? r->time : NAN;
            curves |= p > t->points.item && p->state == p[-1].state && p->strand == p[-1].strand &&
                      p->x > p[-1].x && isfinite(p->x);
        }
    }
    return curves;
}

/* Tables are told apart as exact and sampled if that is enough, and otherwise by their files. */
static const char *file_name(const PlotInput *sources, int count, const PlotInput *source)
{
    int tables = 0, sampled = 0;
    for (const PlotInput *s = sources; s < sources + count; s++) {
        tables += s->kind != SOURCE_ROWS;
        sampled += s->kind != SOURCE_ROWS && table_column(s->table, "stderr") >= 0;
    }
    if (source->labelled || tables == 1)
        return source->labelled ? source->name : "";
    if (*source->name && !(tables == 2 && sampled == 1))
        return source->name;
    return table_column(source->table, "stderr") >= 0  ? "sampled"
           : table_column(source->table, "lower") >= 0 ? "median"
                                                       : "exact";
}

/* A series is a file and a name of a variant; and a time, if there are several and x is not it. */
static void assign_series(Results *r, const Variants *variants, const char **files)
{
    InternTable names = {0}, known = {0};
    int *series = NULL; /* by what is known */
    for (Topic *t = r->topic; t < r->topic + r->keys.count; t++) {
        for (Point *p = t->points.item; p < t->points.item + t->points.count; p++) {
            const Variant *variant = &variants->item[p->strand];
            bool timed = !r->over_time && isnan(r->time) && !isnan(p->x);
            double key[] = {p->strand, timed ? p->x : 0};
            int k;
            if (intern_insert(&known, key, sizeof key, &k)) {
                const char *name = joined(joined(files[variant->file], variant->name),
                                          timed ? formatted("t = %g", p->x) : "");
                PUT(series, k, intern_add(&names, formatted("%d %s", variant->file, name)));
                if (series[k] == r->legend.count)
                    PUSH(r->legend.name, r->legend.count, name);
            }
            ASSERT(series);
            p->series = series[k];
            p->strand = r->over_time && variants->pooled ? p->strand : 0;
            p->x = r->over_time ? p->x : variant->x;
        }
        points_sort(t->points);
    }
    for (int i = 0; r->legend.count > 1 && i < r->legend.count; i++)
        r->legend.name[i] = *r->legend.name[i] ? r->legend.name[i] : "unchanged";
}

Results results_read(PlotInput *sources, int count, const char *x)
{
    Results r = {0};
    Variants variants = {0};
    const char **files = NEW(const char *, (size_t)count);
    bool by_subject = false, time_asked = x && !strcasecmp(x, "time");
    for (int i = 0; i < count; i++) {
        if (sources[i].kind == SOURCE_ROWS)
            continue;
        files[i] = file_name(sources, count, &sources[i]);
        by_subject |= table_column(sources[i].table, "IdSample") >= 0;
        read_answers(&r, &variants, i, &sources[i], time_asked ? NULL : x);
    }
    bool curves = compare_times(&r);
    r.over_time = curves && (!x || time_asked);
    variants_name(&variants, time_asked ? NULL : x, !r.over_time);
    r.x_name = r.over_time             ? "time"
               : variants.x_column < 0 ? NULL
                                       : variants.columns.key[variants.x_column];
    r.legend.pooled = variants.pooled;
    r.legend.swept = !r.over_time;
    assign_series(&r, &variants, files);
    for (int i = 0; i < count; i++)
        if (sources[i].kind == SOURCE_ROWS) {
            r.observed = true;
            read_evidence(&r, sources[i].table, by_subject);
        }
    return r;
}
