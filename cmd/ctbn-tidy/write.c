#include "write.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/name.h"
#include "base/number.h"
#include "base/ordered.h"
#include "model/condition.h"

enum { RECORDS_PER_TASK = 1 << 14 };

typedef struct Writer {
    const Records *records;
    const char *header;
    const char *after_time;
    const double *until; /* by row, if it is written */
    bool **exact;        /* by variable and state; NULL if there is no such column */
    Text pairs;          /* the text ",var,state" of each, with any `entered` */
    size_t **pair_at;
    void (*write_subject)(const struct Writer *w, Task *task, const Text *id, const Record *first,
                          const Record *end);
} Writer;

static void prepare_pairs(Writer *w)
{
    const Model *model = w->records->model;
    w->pair_at = NEW(size_t *, (size_t)model->count);
    for (int v = 0; v < model->count; v++) {
        const InternTable *states = &model->vars[v].states;
        w->pair_at[v] = NEW(size_t, (size_t)states->count + 1);
        for (int s = 0; s < states->count; s++) {
            w->pair_at[v][s] = w->pairs.length;
            text_add(&w->pairs, w->after_time);
            name_add_cell(&w->pairs, model->vars[v].name);
            text_add(&w->pairs, ",");
            name_add_cell(&w->pairs, states->key[s]);
            if (w->exact)
                text_add(&w->pairs, w->exact[v][s] ? ",1" : ",0");
        }
        w->pair_at[v][states->count] = w->pairs.length;
    }
}

static void add_row(const Writer *w, Task *task, const Text *id, const Record *record,
                    const char *pair, size_t length)
{
    const Records *records = w->records;
    const size_t *kept = records->kept_at ? records->kept_at + record->row : (size_t[]){0, 0};
    char *p =
        text_reserve(&task->out, id->length + 2 * NUMBER_ROOM + length + (kept[1] - kept[0]) + 1);
    p = number_write_exact(mempcpy(p, id->data, id->length), record->time);
    if (w->until &&
        w->until[record->row] > record->time) { /* between the pair's first two commas */
        p = number_write_exact(mempcpy(p, pair++, 1), w->until[record->row]);
        length--;
    }
    p = mempcpy(p, pair, length);
    if (records->kept_at)
        p = mempcpy(p, records->kept.data + kept[0], kept[1] - kept[0]);
    *p++ = '\n';
    task->out.length = (size_t)(p - task->out.data);
    ordered_relieve(task);
}

static void add_pair(const Writer *w, Task *task, const Text *id, const Record *record, int v,
                     int state)
{
    const size_t *at = w->pair_at[v] + state;
    add_row(w, task, id, record, w->pairs.data + at[0], at[1] - at[0]);
}

static const int *states_of(const Records *records, const Record *record)
{
    return records->states + (size_t)record->row * (size_t)records->model->count;
}

static void write_log(const Writer *w, Task *task, const Text *id, const Record *first,
                      const Record *end)
{
    int variables = w->records->model->count;
    for (int v = 0; v < variables; v++)
        add_pair(w, task, id, first, v, states_of(w->records, first)[v]);
    for (const Record *record = first + 1; record < end; record++) {
        const int *before = states_of(w->records, record - 1), *now = states_of(w->records, record);
        for (int v = 0; v < variables; v++)
            if (now[v] != before[v])
                add_pair(w, task, id, record, v, before[v]);
    }
    Record last = end[-1];
    if (w->records->until)
        last.time = fmax(last.time, w->records->until[last.row]);
    for (int v = 0; v < variables; v++)
        add_pair(w, task, id, &last, v, states_of(w->records, &last)[v]);
}

static void write_looks(const Writer *w, Task *task, const Text *id, const Record *first,
                        const Record *end)
{
    const char *nothing = w->exact ? ",,,," : ",,,";
    for (const Record *record = first; record < end; record++) {
        const int *states = states_of(w->records, record);
        bool seen = false;
        for (int v = 0; v < w->records->model->count; v++)
            if (states[v] != RECORD_MISSING) {
                add_pair(w, task, id, record, v, states[v]);
                seen = true;
            }
        if (!seen && w->records->kept_at) /* its covariates still count */
            add_row(w, task, id, record, nothing, strlen(nothing));
    }
}

/* A task has the subjects that start among its records. */
static void write_task(Task *task, void *writer)
{
    const Writer *w = writer;
    const Records *records = w->records;
    size_t from = task->number * RECORDS_PER_TASK,
           to = MIN(from + RECORDS_PER_TASK, records->count);
    if (from == 0) {
        text_add(&task->out, w->header);
        text_add(&task->out, w->exact ? ",entered" : "");
        text_add(&task->out, records->kept_header.data);
        text_add(&task->out, "\n");
    }
    Text id = {0};
    int subject = records->sorted[from].subject;
    for (subject += records->first[subject] < from; records->first[subject] < to; subject++) {
        id.length = 0;
        name_add_cell(&id, records->ids.key[subject]);
        text_add(&id, ",");
        w->write_subject(w, task, &id, records->sorted + records->first[subject],
                         records->sorted + records->first[subject + 1]);
    }
    free(id.data);
}

static void write_all(Writer *w)
{
    prepare_pairs(w);
    ordered_run((w->records->count - 1) / RECORDS_PER_TASK + 1, write_task, w);
}

void write_trajectories(const Records *records)
{
    write_all(&(Writer){records, "IdSample,time,var,state", ",", .write_subject = write_log});
}

static bool **mark_exact(const Model *model, List conditions)
{
    bool **exact = NEW(bool *, (size_t)model->count);
    for (int v = 0; v < model->count; v++)
        exact[v] = NEW(bool, (size_t)model->vars[v].states.count);
    for (int i = 0; i < conditions.count; i++) {
        Condition condition = condition_parse(model, COMMAND_LINE, conditions.item[i]);
        for (const Term *term = condition.terms; term < condition.terms + condition.count; term++)
            for (int k = 0; k < term->count; k++)
                exact[term->var][term->states[k]] = true;
    }
    return exact;
}

/* Even if it is empty, the until column marks the table as evidence, which no tool takes for a log.
 */
void write_evidence(const Records *records, List exact)
{
    write_all(&(Writer){records, "IdSample,time,until,var,state", ",,", records->until,
                        exact.count ? mark_exact(records->model, exact) : NULL,
                        .write_subject = write_looks});
}
