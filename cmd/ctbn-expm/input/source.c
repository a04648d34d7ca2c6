#include "input/source.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/pattern.h"
#include "csv/numbers.h"
#include "input/matrix_check.h"
#include "model/joint.h"

/* One variable, `state`, whose states are 1..n unless named. */
static Model *plain_model(size_t n, Names names)
{
    Model *model = NEW(Model, 1);
    model_add_variable(model, "state");
    for (size_t i = (size_t)names.count; i < n; i++) {
        char digits[NUMBER_ROOM];
        names_intern_bytes(&names, digits, (size_t)(number_write_integer(digits, i + 1) - digits));
    }
    model->vars->states = names;
    return model;
}

/* The initial law that ctbn-amalgamate leaves in the corner cell, if it did. */
static double *read_corner(const Grid *grid)
{
    if (!grid->corner || strncmp(grid->corner, JOINT_CORNER, strlen(JOINT_CORNER)) != 0)
        return NULL;
    double *start = NEW(double, grid->rows), sum = 0;
    bool valid = options_numbers(grid->corner + strlen(JOINT_CORNER), ' ', start,
                                 (int)grid->rows) == (int)grid->rows;
    for (size_t i = 0; i < grid->rows; i++) {
        valid &= start[i] >= 0;
        sum += start[i];
    }
    if (!valid || fabs(sum - 1) > 1e-9)
        fail_at((Place){grid->file, grid->corner_line},
                "the corner cell is not a start for %zu states: correct it, or empty it and use "
                "--initial",
                grid->rows);
    return start;
}

static Source read_square(Input *input)
{
    Grid grid = grid_read(input, GRID_SQUARE);
    Generator g = generator_new(grid.file, (double)grid.rows, 0);
    for (size_t i = 0; i < grid.rows; i++)
        for (size_t j = 0; j < grid.rows; j++) {
            double value = grid.values[i * grid.rows + j];
            if (!isnan(value))
                generator_add(&g, grid.line[i], i, j, value);
            else if (i != j)
                fail_at((Place){grid.file, grid.line[i]}, "the rate in column %zu is missing",
                        j + 1);
        }
    free(grid.values);
    Model *model = plain_model(grid.rows, grid.names);
    model->vars->start = read_corner(&grid);
    return (Source){model, generator_finish(&g)};
}

static bool starts_with(const char *text, size_t length, const char *pattern)
{
    return pattern_match(pattern_anchored(pattern), text, length) >= 0;
}

/* A model has a declaration at the start of some line, or so far only comments. */
static bool is_model(const char *text, size_t length)
{
    Pattern *keyword = pattern_anchored("(?i)\\h*+(?:param|variable|cim)\\h");
    bool only_comments = true;
    for (size_t next; length; text += next, length -= next) {
        size_t end = input_split_line(text, length, &next), start = strspn(text, " \t");
        if (pattern_match(keyword, text, end) >= 0)
            return true;
        only_comments &= start >= end || text[start] == '#';
    }
    return only_comments;
}

Source source_read(Input *input, List defines)
{
    size_t length;
    const char *text = input_peek(input, 1 << 16, &length);
    bool market = starts_with(text, length, "\\s*+%");
    if (!market && is_model(text, length))
        return (Source){model_parse(input, defines, true)};
    if (defines.count)
        fail_usage("-D sets the parameters of a model, but %s is a matrix", input->place.file);
    if (starts_with(text, length,
                    "(?i)\"?(?:IdSample|time|record)\"?[,;\\t][^\\r\\n]*?"
                    "\\b(?:var|probability|duration|loglik)\\b"))
        fail_at((Place){input->place.file, 1},
                "this is a table of trajectories, evidence or results; expected a model or a "
                "matrix (trajectories go to ctbn-posterior)");
    if (!market)
        return read_square(input);
    Source source = market_read(input);
    if (!source.model)
        source.model = plain_model(source.matrix.n, (Names){0});
    return source;
}
