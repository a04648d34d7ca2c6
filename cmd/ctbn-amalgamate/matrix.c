#include "matrix.h"

#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/ordered.h"
#include "model/joint.h"

enum { ENTRIES_PER_TASK = 1 << 14, COMMENT_WIDTH = 1000, MAX_TABLE_STATES = 1 << 14 };

/* A number as text, short enough to be copied whole. */
typedef struct {
    char text[31];
    unsigned char length;
} Digits;

typedef struct {
    size_t column;
    const Digits *value;
} Entry;

typedef struct {
    const Model *model;
    size_t states, rows_per_task, widest;
    double entries;
    size_t *stride;
    Digits **rates; /* by variable and move */
    void (*write_row)(Text *out, const void *matrix, size_t row, const int *state,
                      const Entry *entries, size_t count);
} Matrix;

static Digits digits_of(double x)
{
    char text[NUMBER_ROOM] = {0};
    Digits digits = {.length = (unsigned char)(number_write_exact(text, x) - text)};
    memcpy(digits.text, text, sizeof digits.text);
    return digits;
}

static Matrix prepare(const Model *model, double max_states)
{
    double states = joint_size(model);
    if (states > max_states)
        fail("%d variables have %.3g joint states, past the limit of %.0f: use --keep, or give the "
             "model to ctbn-expm or ctbn-sample",
             model->count, states, max_states);
    Matrix matrix = {model,
                     (size_t)states,
                     .widest = 1,
                     .entries = states + joint_moves(model),
                     .stride = NEW(size_t, (size_t)model->count),
                     .rates = NEW(Digits *, (size_t)model->count)};
    size_t stride = 1;
    for (int v = 0; v < model->count; v++) {
        const Variable *var = &model->vars[v];
        int size = var->states.count;
        matrix.stride[v] = stride;
        stride *= (size_t)size;
        matrix.widest += (size_t)size - 1;
        matrix.rates[v] = NEW(Digits, (size_t)var->move_count);
        for (int m = 0; m < var->move_count; m++)
            matrix.rates[v][m] = digits_of(var->moves[m].rate);
    }
    report_note("%zu states, %.0f entries", matrix.states, matrix.entries);
    return matrix;
}

/* The entries of a row by rising column: moves to lower states grow leftwards from `middle`, where
 * the diagonal goes, and the others rightwards. Returns the first. */
static Entry *gather(const Matrix *matrix, size_t index, const int *state, Entry *middle,
                     Digits *diagonal, size_t *count)
{
    Entry *left = middle, *right = middle + 1;
    double exit = 0;
    for (int v = 0; v < matrix->model->count; v++) {
        const Variable *var = &matrix->model->vars[v];
        int row = model_row(matrix->model, v, state), first = var->first[row], split = first;
        size_t base = index - (size_t)state[v] * matrix->stride[v];
        while (split < var->first[row + 1] && (int)var->moves[split].to < state[v])
            split++;
        for (int m = split; m-- > first;)
            *--left = (Entry){base + var->moves[m].to * matrix->stride[v], &matrix->rates[v][m]};
        for (int m = split; m < var->first[row + 1]; m++)
            *right++ = (Entry){base + var->moves[m].to * matrix->stride[v], &matrix->rates[v][m]};
        exit += var->exit[row];
    }
    *diagonal = digits_of(-exit);
    *middle = (Entry){index, diagonal};
    *count = (size_t)(right - left);
    return left;
}

static void write_rows(Task *task, void *shared)
{
    const Matrix *matrix = shared;
    size_t first = task->number * matrix->rows_per_task, count;
    int *state = NEW(int, (size_t)matrix->model->count);
    Entry *room = NEW(Entry, 2 * matrix->widest);
    joint_decode(matrix->model, first, state);
    for (size_t i = first; i < MIN(first + matrix->rows_per_task, matrix->states); i++) {
        Digits diagonal;
        const Entry *entries = gather(matrix, i, state, room + matrix->widest, &diagonal, &count);
        matrix->write_row(&task->out, matrix, i, state, entries, count);
        joint_next(matrix->model, state);
    }
    report_progress("rows", (double)first, (double)matrix->states);
    free(state);
    free(room);
}

static void write_all_rows(Matrix *matrix, double entries_per_row)
{
    matrix->rows_per_task = (size_t)(ENTRIES_PER_TASK / entries_per_row) + 1;
    ordered_run((matrix->states - 1) / matrix->rows_per_task + 1, write_rows, matrix);
}

static void write_market_row(Text *out, const void *matrix, size_t row, const int *state,
                             const Entry *entries, size_t count)
{
    (void)matrix, (void)state;
    char start[NUMBER_ROOM] = {0}, *p = text_reserve(out, (count + 1) * 64);
    size_t length = (size_t)(number_write_integer(start, row + 1) - start);
    start[length++] = ' ';
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        memcpy(p, start, 16);
        p = number_write_integer(p + length, entry->column + 1);
        *p++ = ' ';
        memcpy(p, entry->value, sizeof(Digits));
        p += entry->value->length;
        *p++ = '\n';
    }
    out->length = (size_t)(p - out->data);
}

/* Long lines are folded between characters, as Matrix Market allows 1,024 to a line. */
static void write_comments(Text *out, const Model *model)
{
    Text lines = {0};
    text_add(&lines, JOINT_COMMENT_VERSION "\n");
    model_write(&lines, model, false);
    for (const char *c = lines.data; *c; c++) {
        for (const char *prefix = JOINT_COMMENT; *c != '\n'; prefix = JOINT_COMMENT_CONTINUED) {
            const char *end = memchr(c, '\n', strnlen(c, COMMENT_WIDTH));
            for (end = end ? end : c + COMMENT_WIDTH; (*end & 0xc0) == 0x80;)
                end--;
            text_add(out, prefix);
            text_append(out, c, (size_t)(end - c));
            text_end_line(out);
            c = end;
        }
    }
    free(lines.data);
}

void matrix_write_market(const Model *model)
{
    Matrix matrix = prepare(model, JOINT_MAX_STATES);
    matrix.write_row = write_market_row;
    Text out = {0};
    text_add(&out, "%%MatrixMarket matrix coordinate real general\n");
    write_comments(&out, model);
    const double sizes[] = {(double)matrix.states, (double)matrix.states, matrix.entries};
    for (int i = 0; i < 3; i++) {
        text_add_number(&out, sizes[i]);
        text_add(&out, i < 2 ? " " : "\n");
    }
    text_flush(&out);
    write_all_rows(&matrix, matrix.entries / (double)matrix.states);
}

static void write_state_name(Text *out, const Model *model, const int *state)
{
    Text name = {0};
    for (int v = 0; v < model->count; v++) {
        text_add(&name, v ? " " : "");
        model_write_term(&name, model, v, state[v]);
    }
    text_add_field(out, name.data);
    free(name.data);
}

static void write_table_row(Text *out, const void *shared, size_t row, const int *state,
                            const Entry *entries, size_t count)
{
    (void)row;
    const Matrix *matrix = shared;
    write_state_name(out, matrix->model, state);
    for (size_t column = 0, i = 0; column < matrix->states; column++) {
        bool given = i < count && entries[i].column == column;
        text_append(out, ",0", given ? 1 : 2);
        if (given) {
            text_append(out, entries[i].value->text, entries[i].value->length);
            i++;
        }
    }
    text_add(out, "\n");
}

/* Left empty where the model gives no start, as a table without one starts uniformly too. */
static void write_corner(Text *out, const Matrix *matrix)
{
    bool given = false;
    for (int v = 0; v < matrix->model->count; v++)
        given |= matrix->model->vars[v].start != NULL;
    if (!given)
        return;
    double *start = NEW(double, matrix->states);
    joint_start(matrix->model, start);
    for (size_t i = 0; i < matrix->states; i++) {
        text_add(out, i ? " " : JOINT_CORNER);
        text_add_exact(out, start[i]);
    }
    free(start);
}

void matrix_write_table(const Model *model)
{
    Matrix matrix = prepare(model, MAX_TABLE_STATES);
    matrix.write_row = write_table_row;
    Text out = {0};
    int *state = NEW(int, (size_t)model->count);
    write_corner(&out, &matrix);
    for (size_t i = 0; i < matrix.states; i++, joint_next(model, state)) {
        text_add(&out, ",");
        write_state_name(&out, model, state);
    }
    text_add(&out, "\n");
    text_flush(&out);
    write_all_rows(&matrix, (double)matrix.states);
}
