#include "prism.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/pattern.h"
#include "math/expr_parse.h"
#include "model/joint.h"
#include "model/write.h"

typedef struct {
    uint32_t from, to;
    double rate;
} Transition;

typedef struct {
    size_t states, count;
    Transition *item;
    double *exit;
} Chain;

static bool matches(const char *pattern, const char *text, size_t length)
{
    return pattern_match(pattern_anchored(pattern), text, length) >= 0;
}

PrismFile prism_kind(Input *input)
{
    size_t length;
    const char *text = input_peek(input, 1 << 12, &length);
    if (matches("(?:\\s|#.*)*+\\d++\\h++\\d", text, length))
        return PRISM_TRANSITIONS;
    if (matches("(?:\\s|#.*)*+\\d++=\"", text, length))
        return PRISM_LABELS;
    if (matches("(?:\\s|//.*)*+(?:ctmc|stochastic|dtmc|mdp)\\h*+(?:\\R|//)", text, length))
        return PRISM_LANGUAGE;
    return matches("(?:\\s|#.*)*+\\(.*\\)\\s++0:", text, length) ? PRISM_STATES : PRISM_NONE;
}

/* The next line that is not blank or a comment. */
static char *next_line(Input *input)
{
    size_t length;
    for (char *line; (line = input_line(input, &length));) {
        line += strspn(line, " \t");
        if (!strncmp(line, "# Transitions (", 15) && !strstr(line, "CTMC"))
            fail_at(input->place, "this is no continuous-time chain: '%.60s'", line);
        if (*line && *line != '#')
            return line;
    }
    return NULL;
}

/* A whole number below `limit`, or -1. */
static double take_index(const char **at, double limit)
{
    double value;
    const char *end = number_scan(*at + strspn(*at, " \t"), &value);
    *at = end ? end : *at;
    return end && value >= 0 && value < limit && value == floor(value) ? value : -1;
}

/* A move of a state to itself changes nothing in continuous time, and an action's name is not
 * needed. */
static void read_transition(Chain *chain, const char *line, Place place)
{
    const char *at = line;
    double from = take_index(&at, (double)chain->states),
           to = take_index(&at, (double)chain->states), rate;
    at = number_scan(at + strspn(at, " \t"), &rate);
    if (from < 0 || to < 0 || !at || (*at && *at != ' ' && *at != '\t') || rate < 0 ||
        rate > RATES_MAX)
        fail_at(place, "expected two states from 0 to %zu and a rate, not '%.60s'",
                chain->states - 1, line);
    if (from == to)
        return;
    PUSH(chain->item, chain->count, (Transition){(uint32_t)from, (uint32_t)to, rate});
    chain->exit[(size_t)from] += rate;
}

static Chain read_chain(Input *input)
{
    const char *line = next_line(input);
    line = line ? line : "";
    double states = take_index(&line, MODEL_MAX_CONFIGS + 1),
           declared = take_index(&line, INFINITY), count = 0;
    if (states < 1 || declared < 0)
        fail_at(input->place, "expected the counts of states, from 1 to 2^24, and of transitions");
    if (line[strspn(line, " \t")])
        fail_at(input->place, "three counts are those of a decision process, which is no chain");
    Chain chain = {(size_t)states, .exit = NEW(double, (size_t)states)};
    for (; (line = next_line(input)); count++)
        read_transition(&chain, line, input->place);
    if (count != declared)
        fail_at(input->place, "the file declares %.0f transitions and has %.0f: is it cut short?",
                declared, count);
    return chain;
}

/* Each label's states, joined by |. */
static Text *read_members(Input *input, size_t states, int labels)
{
    Text *members = NEW(Text, (size_t)labels);
    for (const char *line; (line = next_line(input));) {
        double state = take_index(&line, (double)states);
        if (state < 0 || *line++ != ':')
            fail_at(input->place, "expected a state from 0 to %zu, and a colon", states - 1);
        while (line[strspn(line, " \t")]) {
            double label = take_index(&line, labels);
            if (label < 0)
                fail_at(input->place, "expected the number of a label at '%.40s'", line);
            text_add(&members[(int)label], members[(int)label].length ? "|" : "");
            text_add_number(&members[(int)label], state);
        }
    }
    return members;
}

/* The label init is the start, and the others become lets. */
static void add_labels(Text *lines, Input *input, size_t states)
{
    InternTable names = {0};
    for (char *rest = next_line(input), *word; rest && (word = strtok_r(rest, " \t", &rest));) {
        const char *at = word;
        int count = names.count;
        bool valid = take_index(&at, INFINITY) == count && !strncmp(at, "=\"", 2) && at[2] &&
                     at[strlen(at) - 1] == '"';
        word[strlen(word) - 1] = 0;
        if (!valid || !expr_is_identifier(at + 2) || !strcmp(at + 2, "state") ||
            !strcmp(at + 2, "pi") || intern_add(&names, at + 2) != count)
            fail_at(input->place,
                    "expected label %d, with a new name other than state or pi, at '%.40s'", count,
                    word);
    }
    const Text *members = read_members(input, states, names.count);
    int init = intern_find(&names, "init");
    if (init < 0 || !members[init].length)
        fail_at((Place){input->place.file, 1}, "no state has the label init");
    for (int i = 0; i < names.count; i++) {
        bool any = members[i].length > 0;
        const char *let[] = {"let ", names.key[i], any ? " [state=" : " 0",
                             any ? members[i].data : "", any ? "]\n" : "\n"};
        for (size_t k = 0; k < LENGTH(let); k++)
            text_add(lines, let[k]);
    }
    text_add(lines, "initial state = ");
    text_add(lines, members[init].data);
    text_add(lines, "\n");
}

static void write_entry(Text *out, double row, double column, double value)
{
    text_add_number(out, row);
    text_add(out, " ");
    text_add_number(out, column);
    text_add(out, " ");
    text_add_exact(out, value);
    text_end_line(out);
}

void prism_write(Input *transitions, Input *labels)
{
    Chain chain = read_chain(transitions);
    Text out = {0}, lines = {0};
    double n = (double)chain.states;
    text_add(&lines, JOINT_COMMENT_FORMAT "2\nvariable state 0..");
    text_add_number(&lines, n - 1);
    text_add(&lines, labels ? "\n" : "\ninitial state = 0\n");
    if (labels)
        add_labels(&lines, labels, chain.states);
    text_add(&out, JOINT_BANNER);
    model_write_comments(&out, &lines);
    write_entry(&out, n, n, n + (double)chain.count);
    for (size_t i = 0; i < chain.states; i++)
        write_entry(&out, (double)i + 1, (double)i + 1, 0 - chain.exit[i]);
    for (const Transition *t = chain.item; t < chain.item + chain.count; t++)
        write_entry(&out, t->from + 1.0, t->to + 1.0, t->rate);
    text_flush(&out);
}
