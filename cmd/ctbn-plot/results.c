#include "results.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "csv/sampled.h"

/* NULL past the most that fit. Sets the state's number. */
static Topic *find(Results *r, const char *title, const char *name, int *state)
{
    int v = intern_add(&r->titles, title);
    if (v >= FIGURE_MAX_PANELS)
        return NULL;
    Topic *var = &r->variable[v];
    if (intern_insert(&var->states, name, strlen(name), state)) {
        PUT(var->seen, *state, (DataSeries){0});
        PUT(var->rows, *state, NEW(DataSeries, (size_t)r->tables));
    }
    return var;
}

static void add(Results *r, int table, const char *title, const char *name, const double row[4])
{
    int state;
    Topic *var = find(r, title, name, &state);
    if (!var)
        return;
    series_add(&var->rows[state][table], row, 4);
    Origin *origin = &r->origin[table];
    origin->time = isnan(origin->time) ? row[0] : origin->time;
    r->over_time |= !isnan(row[0]) && row[0] != origin->time;
    r->negative |= row[1] < 0;
    r->infinite |= isinf(row[0]) || isinf(row[1]);
    if (isfinite(row[0])) {
        r->times += table == 0 && (row[0] > r->last || row[0] < r->first);
        r->first = fmin(r->first, row[0]);
        r->last = fmax(r->last, row[0]);
    }
}

typedef struct {
    int id, var, state, value, error, lower, upper;
    const char *quantity;
} ResultColumns;

static ResultColumns find_layout(const Table *table)
{
    ResultColumns at = {.id = table_column(table, "IdSample"),
                        .var = table_column(table, "var"),
                        .state = table_column(table, "state"),
                        .value = table_column(table, "probability"),
                        .error = table_column(table, "stderr"),
                        .quantity = "probability"};
    if (at.value < 0 && (at.value = table_column(table, "duration")) >= 0)
        at.quantity = "expected time";
    if (at.value < 0)
        at = (ResultColumns){.id = at.id,
                             .var = table_require(table, "name"),
                             .state = -1,
                             .value = table_require(table, "mean"),
                             .error = at.error,
                             .quantity = "mean"};
    at.lower = table_column(table, "lower");
    at.upper = table_column(table, "upper");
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

/* The columns of ctbn-expm --each stand before the time, and tell its answers apart. */
static void add_variation(Text *title, const Table *table, ResultColumns at)
{
    for (int c = 0; c < table->time_column && table->time_column < at.value; c++) {
        if (c == at.id || c == at.var || c == at.state || c == at.error ||
            table_is_aside(table, c) || !*source_text(table, c))
            continue;
        text_add(title, ", ");
        text_add(title, table->header[c]);
        text_add(title, " ");
        text_add(title, source_text(table, c));
    }
}

static void read_results(Results *r, int number, Table *table)
{
    Text title = {0}, name = {0};
    ResultColumns at = {0};
    do {
        at = table->fresh ? find_layout(table) : at;
        title.length = name.length = 0;
        text_add(&title, source_text(table, at.var));
        text_add(&name, at.var < 0 ? "" : at.state < 0 ? "mean" : source_text(table, at.state));
        for (int c = table->time_column + 1; at.var < 0 && c < at.value; c++) { /* a joint law */
            text_add(&title, title.length ? ", " : "");
            text_add(&title, table->header[c]);
            text_add(&name, name.length ? ", " : "");
            text_add(&name, source_text(table, c));
        }
        add_subject(&title, table, at.id);
        add_variation(&title, table, at);
        double value = source_number(table, at.value), error = source_number(table, at.error);
        add(r, number, title.data, name.data,
            (double[]){source_number(table, table->time_column), value,
                       at.lower < 0 ? value - 2 * error : source_number(table, at.lower),
                       at.upper < 0 ? value + 2 * error : source_number(table, at.upper)});
    } while (table_next(table));
    r->origin[number].sampled = at.error >= 0;
    r->origin[number].band = at.lower >= 0 ? "interval" : at.error >= 0 ? "± 2 s.e." : NULL;
    r->quantity = at.quantity;
    r->category = "state";
}

static void read_logliks(Results *r, int number, Table *table)
{
    do
        add(r, number, "", source_text(table, table_require(table, "IdSample")),
            (double[]){NAN, source_number(table, table->time_column), NAN, NAN});
    while (table_next(table));
    r->quantity = "log-likelihood";
    r->category = "subject";
}

static void read_statistics(Results *r, int number, Table *table)
{
    do {
        char *move = formatted("%s>%s %s", source_text(table, table_require(table, "from")),
                               source_text(table, table_require(table, "to")),
                               source_text(table, table_require(table, "given")));
        add(r, number, source_text(table, table_require(table, "var")), move,
            (double[]){NAN, source_number(table, table->time_column), NAN, NAN});
        free(move);
    } while (table_next(table));
    r->quantity = "moves";
    r->category = "move";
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
        int state;
        Topic *var = find(r, title.data, name, &state);
        double time = table_time(table), until = source_number(table, table_column(table, "until"));
        if (var)
            series_add(&var->seen[state], (double[]){time, fmax(time, until)}, 2);
        if (var && !shape.ruled_out)
            sampled_take_row(&shape, (int)(var - r->variable), state, time,
                             table->field[table->time_column].length);
    } while (table_next(table));
    sampled_end_trajectory(&shape);
    if (sampled_is_certain(&shape))
        fail_at(header, "trajectories cannot share a picture with results");
}

Results results_read(PlotInput *sources, int count)
{
    Results r = {.origin = NEW(Origin, (size_t)count), .first = INFINITY, .last = -INFINITY};
    bool by_subject = false;
    for (int i = 0; i < count; i++)
        r.tables += sources[i].kind != SOURCE_ROWS;
    for (int i = 0, number = 0; i < count; i++) {
        PlotInput *s = &sources[i];
        if (s->kind == SOURCE_ROWS)
            continue;
        r.origin[number] = (Origin){.name = s->name, .sampled = false, .time = NAN};
        by_subject |= table_column(s->table, "IdSample") >= 0;
        if (s->kind == SOURCE_RESULTS)
            read_results(&r, number++, s->table);
        else
            (s->kind == SOURCE_LOGLIK ? read_logliks : read_statistics)(&r, number++, s->table);
    }
    r.shown = r.titles.count;
    for (int i = 0; i < count; i++)
        if (sources[i].kind == SOURCE_ROWS)
            read_evidence(&r, sources[i].table, by_subject);
    return r;
}
