#include "variants.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "style.h"

enum { MIN_SWEEP = 3, MAX_SWEEP = 30 }; /* values; a parameter with more is taken for draws */

int variants_add(Variants *v, int file, Table *table, const int *columns, int count)
{
    static Text key;
    key.length = 0;
    text_append(&key, &file, sizeof file);
    for (int i = 0; i < count; i++) {
        const char *name = table->header[columns[i]], *text = source_text(table, columns[i]);
        text_append(&key, name, strlen(name) + 1);
        text_append(&key, text, strlen(text) + 1);
    }
    int number;
    if (!intern_insert(&v->keys, key.data, key.length, &number))
        return number;
    Variant variant = {.file = file, .name = "", .x = NAN};
    for (int i = 0; i < count; i++) {
        const char *name = table->header[columns[i]];
        Cell cell = {.column = intern_add(&v->columns, name),
                     .text = formatted("%s", source_text(table, columns[i]))};
        if (!rows_try_number(table->rows, cell.text, &cell.number))
            cell.number = NAN;
        PUSH(variant.cell, variant.count, cell);
    }
    PUT(v->item, number, variant);
    return number;
}

static Cell cell_of(const Variant *variant, int column)
{
    for (int i = 0; i < variant->count; i++)
        if (variant->cell[i].column == column)
            return variant->cell[i];
    return (Cell){.column = column, .text = "", .number = NAN};
}

static int find_column(const Variants *v, const char *name)
{
    int found = intern_find(&v->columns, name);
    for (int c = 0; found < 0 && c < v->columns.count; c++)
        if (dialect_match(v->columns.key[c], name) >= MATCH_ALIKE)
            found = c;
    return found;
}

/* Splits the groups of variants by a column. Returns how many more there are then. */
static int split_groups(const Variants *v, int *group, int column)
{
    InternTable before = {0}, after = {0};
    for (int i = 0; i < v->keys.count; i++) {
        char *key = formatted("%d %s", group[i], cell_of(&v->item[i], column).text);
        intern_add_bytes(&before, &group[i], sizeof *group);
        group[i] = intern_add(&after, key);
        free(key);
    }
    int more = after.count - before.count;
    intern_free(&before);
    intern_free(&after);
    return more;
}

static void add_to_names(Variants *v, int column, bool only_if_empty)
{
    for (Variant *each = v->item; each < v->item + v->keys.count; each++)
        if (!only_if_empty || !*each->name)
            each->name = joined(each->name,
                                source_setting(v->columns.key[column], cell_of(each, column).text));
}

static bool is_numeric(const Variants *v, int column)
{
    for (int i = 0; i < v->keys.count; i++)
        if (isnan(cell_of(&v->item[i], column).number))
            return false;
    return true;
}

/* A parameter is named only if it tells apart what those with fewer values do not. The last such
 * one may become the x axis. `used` marks the columns that are no parameters. */
static void name_parameters(Variants *v, int *group, bool *used, bool may_sweep)
{
    int *values = NEW(int, (size_t)v->columns.count), *named = NULL, count = 0;
    for (int c = 0; c < v->columns.count; c++)
        values[c] = 1 + split_groups(v, NEW(int, (size_t)v->keys.count), c);
    for (;;) {
        int next = -1;
        for (int c = 0; c < v->columns.count; c++)
            next = !used[c] && (next < 0 || values[c] < values[next]) ? c : next;
        if (next < 0)
            break;
        used[next] = true;
        if (split_groups(v, group, next))
            PUSH(named, count, next);
    }
    if (may_sweep && count && values[named[count - 1]] >= MIN_SWEEP &&
        is_numeric(v, named[count - 1]))
        v->x_column = named[--count];
    for (int i = 0; i < count; i++)
        if (values[named[i]] > MAX_SWEEP)
            v->pooled = true;
        else
            add_to_names(v, named[i], false);
}

void variants_name(Variants *v, const char *x, bool may_sweep)
{
    static const char *const conditions[] = {"label", "clamp", "initial"};
    int *group = NEW(int, (size_t)v->keys.count);
    bool *used = NEW(bool, (size_t)v->columns.count + 1);
    for (int i = 0; i < v->keys.count; i++)
        group[i] = v->item[i].file;
    int asked = x ? find_column(v, x) : -1, draw = find_column(v, "draw");
    v->x_column = asked >= 0 && is_numeric(v, asked) ? asked : -1;
    for (size_t i = 0; i < LENGTH(conditions); i++) {
        int c = find_column(v, conditions[i]);
        if (c >= 0 && c != v->x_column) {
            used[c] = true;
            add_to_names(v, c, !split_groups(v, group, c));
        }
    }
    if (draw >= 0 && draw != v->x_column) {
        used[draw] = true;
        v->pooled = split_groups(v, group, draw) > 0;
    }
    if (v->x_column >= 0) {
        used[v->x_column] = true;
        split_groups(v, group, v->x_column);
    }
    name_parameters(v, group, used, may_sweep && !x);
    for (int i = 0; v->x_column >= 0 && i < v->keys.count; i++)
        v->item[i].x = cell_of(&v->item[i], v->x_column).number;
}
