#include "records.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/number.h"
#include "csv/spellings.h"
#include "dates.h"

enum { MAX_ROWS = 1000000000, FEW_ROWS = 100 /* which insertion sorts fastest */ };

/* The cells of a column as they were written, and what each stands for. */
typedef struct {
    InternTable cells;
    int *meaning;
} Cells;

typedef struct {
    const Request *request;
    Layout layout;
    Records *records;
    Record *unsorted;
    size_t state_count;
    Cells *states; /* by variable */
    Spellings spellings;
    Calendar calendar;
    bool all_compact_dates;
    Text room;
} Reader;

/* A number with a decimal comma is written with a point, as it will stand between commas. */
static const char *with_point(Reader *r, const char *cell, char digits[NUMBER_ROOM])
{
    double x;
    if (!strchr(cell, ',') || !rows_try_number(r->layout.table->rows, cell, &x))
        return cell;
    *number_write_exact(digits, x) = 0;
    return digits;
}

static int learn_state(Reader *r, int v, const char *cell)
{
    const Table *table = r->layout.table;
    if (r->request->panel && dialect_is_missing(cell))
        return RECORD_MISSING;
    table_refuse_missing(table, cell, table->header[r->layout.var[v]]);
    char digits[NUMBER_ROOM];
    const char *name = table_name(table, &r->room, with_point(r, cell, digits), "state");
    if (!r->request->panel) /* a panel's states will be checked against a model */
        spellings_check(&r->spellings, table->rows->place, v, name, "further apart");
    return intern_add(&r->records->model->vars[v].states, name);
}

static int state_of(Reader *r, int v)
{
    Field cell = r->layout.table->field[r->layout.var[v]];
    Cells *s = &r->states[v];
    int known = s->cells.count, number = intern_add_bytes(&s->cells, cell.text, cell.length);
    if (number == known)
        PUSH(s->meaning, known, learn_state(r, v, cell.text));
    return s->meaning[number];
}

static int subject_of(Reader *r)
{
    const Table *table = r->layout.table;
    InternTable *ids = &r->records->ids;
    if (r->layout.id < 0)
        return intern_add(ids, "0");
    Field cell = table->field[r->layout.id];
    if (r->unsorted) { /* most tables keep a subject's rows together */
        int last = r->unsorted[r->records->count - 1].subject;
        if (last == ids->count - 1 && !strcmp(ids->key[last], cell.text))
            return last;
    }
    int subject = intern_find_bytes(ids, cell.text, cell.length);
    if (subject >= 0)
        return subject;
    table_refuse_missing(table, cell.text, table->header[r->layout.id]);
    return intern_add(ids, table_name(table, &r->room, cell.text, "id"));
}

static double time_of(Reader *r)
{
    Table *table = r->layout.table;
    const char *cell = table->field[table->time_column].text;
    if (r->request->unit > 0 && dialect_is_missing(cell))
        fail_at(table->rows->place, "the time is missing: fill it in or remove the row");
    if (r->request->unit > 0)
        return dates_read(&r->calendar, table->rows->place, cell);
    double time = table_time(table);
    r->all_compact_dates = r->all_compact_dates && dates_is_compact(time);
    return time;
}

static void take_until(Reader *r, double time)
{
    Table *table = r->layout.table;
    const char *cell = table->field[r->layout.until].text;
    double until = dialect_is_missing(cell) ? NAN
                   : r->request->unit > 0   ? dates_read(&r->calendar, table->rows->place, cell)
                                            : table_read_time(table, r->layout.until);
    if (until < time)
        fail_at(table->rows->place, "the row ends (%.40s) before it starts", cell);
    GROW(r->records->until, r->records->count);
    r->records->until[r->records->count] = until;
}

static void keep_cells(Reader *r)
{
    Records *records = r->records;
    for (int i = 0; i < r->request->keep.count; i++) {
        const char *cell = r->layout.table->field[r->layout.keep[i]].text;
        char digits[NUMBER_ROOM];
        text_add(&records->kept, ",");
        if (!dialect_is_missing(cell))
            name_add_cell(&records->kept, name_from_cell(&r->room, with_point(r, cell, digits)));
    }
    GROW(records->kept_at, records->count + 1);
    records->kept_at[records->count + 1] = records->kept.length;
}

static void take_row(Reader *r)
{
    Records *records = r->records;
    if (records->count == MAX_ROWS)
        fail_at(r->layout.table->rows->place, "the table is past the limit of 1e9 rows");
    Record record = {time_of(r), (uint32_t)records->count, subject_of(r)};
    if (r->layout.roles)
        roles_take_row(r->layout.roles, record.time);
    for (int v = 0; v < records->model->count; v++)
        PUSH(records->states, r->state_count, state_of(r, v));
    if (r->layout.until >= 0)
        take_until(r, record.time);
    if (r->request->keep.count)
        keep_cells(r);
    PUSH(r->unsorted, records->count, record);
}

/* Byte `place` of a number that rises with the time. */
static unsigned digit_of(const Record *record, int place)
{
    uint64_t bits;
    memcpy(&bits, &record->time, sizeof bits);
    bits ^= record->time < 0 ? UINT64_MAX : (uint64_t)1 << 63;
    return bits >> 8 * place & 0xff;
}

/* Least significant byte first, which keeps the order of rows of one time. */
static void radix_sort(Record *from, Record *to, size_t count)
{
    for (int place = 0; place < 8; place++) {
        size_t next[257] = {0};
        for (size_t i = 0; i < count; i++)
            next[digit_of(&from[i], place) + 1]++;
        for (int digit = 0; digit < 256; digit++)
            next[digit + 1] += next[digit];
        for (size_t i = 0; i < count; i++)
            to[next[digit_of(&from[i], place)]++] = from[i];
        SWAP(from, to);
    }
}

static void sort_by_time(Record *records, Record *room, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && records[sorted - 1].time <= records[sorted].time)
        sorted++;
    if (count - sorted > FEW_ROWS) {
        radix_sort(records, room, count);
        return;
    }
    for (; sorted < count; sorted++)
        for (Record *at = records + sorted; at > records && at[-1].time > at->time; at--)
            SWAP(at[-1], at[0]);
}

/* A counting sort by subject, and then each subject apart. Takes over `unsorted`. */
static void sort(Records *records, Record *unsorted, double unit)
{
    size_t subjects = (size_t)records->ids.count, *first = NEW(size_t, subjects + 1);
    bool grouped = true;
    for (size_t i = 0; i < records->count; i++) {
        first[unsorted[i].subject + 1]++;
        grouped &= i == 0 || unsorted[i - 1].subject <= unsorted[i].subject;
    }
    for (size_t s = 0; s < subjects; s++)
        first[s + 1] += first[s];
    Record *sorted = unsorted, *room = NEW(Record, records->count);
    if (!grouped) {
        size_t *next = alloc_copy(first, subjects * sizeof *first);
        for (size_t i = 0; i < records->count; i++)
            room[next[unsorted[i].subject]++] = unsorted[i];
        free(next);
        SWAP(sorted, room);
    }
    for (size_t s = 0; s < subjects; s++) {
        sort_by_time(sorted + first[s], room, first[s + 1] - first[s]);
        double origin = sorted[first[s]].time;
        for (size_t i = first[s]; unit > 0 && i < first[s + 1]; i++) {
            sorted[i].time = (sorted[i].time - origin) / unit;
            if (records->until)
                records->until[sorted[i].row] = (records->until[sorted[i].row] - origin) / unit;
        }
    }
    free(room);
    records->sorted = sorted;
    records->first = first;
}

static Records *new_records(const Layout *layout, const Request *request)
{
    static const char *const own[] = {"IdSample", "time", "until", "var", "state", "entered"};
    Records *records = NEW(Records, 1);
    records->model = NEW(Model, 1);
    for (int v = 0; v < layout->var_names.count; v++) {
        const char *name = layout->var_names.item[v];
        if (!*name || model_add_variable(records->model, name) != v)
            fail_usage("the variable name '%s' is empty or stands twice: use --var NAME=COLUMN",
                       name);
    }
    text_add(&records->kept_header, "");
    for (int i = 0; i < request->keep.count; i++) {
        const char *name = layout->table->header[layout->keep[i]];
        for (size_t k = 0; k < LENGTH(own); k++)
            if (dialect_match(name, own[k]) > MATCH_SYNONYM)
                fail_usage("--keep: the output has a column %s of its own; rename this one",
                           own[k]);
        text_add(&records->kept_header, ",");
        name_add_cell(&records->kept_header, name);
    }
    records->kept_at = request->keep.count ? NEW(size_t, 1) : NULL;
    return records;
}

/* In a log, nothing can be unknown between two rows. */
static void check_spells(const Records *records, const char *file)
{
    for (const Record *r = records->sorted; r + 1 < records->sorted + records->count; r++) {
        double until = records->until[r->row];
        if (r[1].subject == r->subject && !isnan(until) && until != r[1].time)
            fail_at((Place){file},
                    "a row of subject '%.80s' ends at %.15g, but its next starts at %.15g: correct "
                    "that, or for records with gaps use --as panel",
                    records->ids.key[r->subject], until, r[1].time);
    }
}

static void join_header(const Table *table, Text *out)
{
    out->length = 0;
    text_add(out, "");
    for (int c = 0; c < table->width; c++)
        text_append(out, table->header[c], strlen(table->header[c]) + 1);
}

Records *records_read(const char *path, const Request *request)
{
    Reader r = {request, columns_find(path, request), .all_compact_dates = request->unit == 0};
    Table *table = r.layout.table;
    r.records = new_records(&r.layout, request);
    r.states = NEW(Cells, (size_t)r.layout.var_names.count);
    Text header = {0}, repeated = {0};
    join_header(table, &header);
    do {
        if (table->fresh) {
            join_header(table, &repeated);
            ASSERT(repeated.data && header.data);
            if (repeated.length != header.length ||
                memcmp(repeated.data, header.data, header.length) != 0)
                fail_at(table->header_place,
                        "this header is not the one above: tidy each table apart");
        }
        take_row(&r);
    } while (table_next(table));
    roles_finish(r.layout.roles);
    if (r.all_compact_dates)
        fail_at(table->header_place,
                "the times all look like dates, such as 20240131: give --unit, "
                "or if they are numbers count them from an earlier origin");
    sort(r.records, r.unsorted, request->unit);
    if (r.records->until && !request->panel)
        check_spells(r.records, table->header_place.file);
    report_note("%zu rows of %d subjects", r.records->count, r.records->ids.count);
    return r.records;
}
