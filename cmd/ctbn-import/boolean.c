#include "boolean.h"

#include <string.h>

#include "base/alloc.h"
#include "translate.h"

const Attribute *boolean_attribute(const BooleanNode *node, const char *name)
{
    for (int i = node->count; i-- > 0;)
        if (!strcmp(node->attribute[i].name, name))
            return &node->attribute[i];
    return NULL;
}

int boolean_find(const BooleanNetwork *net, const char *name, Place place)
{
    int node = intern_find(&net->names, name);
    if (node < 0)
        fail_at(place, "there is no node '%.80s' in %.200s", name, net->files.data);
    return node;
}

/* Returns its first token. */
static const Token *skip_expression(const Token **at)
{
    const Token *first = *at;
    free(translate(at, &(Meaning){0}).text.data);
    return first;
}

static const Token *take_name(const Token **at, const char *role)
{
    if ((*at)->kind != TOKEN_NAME)
        token_refuse(*at, role);
    return (*at)++;
}

static BooleanNode *declare(BooleanNetwork *net, const Token *name)
{
    int count = net->names.count, node = intern_add(&net->names, name->text);
    if (node < count)
        fail_at(name->place, "the node '%.80s' is already defined, at %s:%ld", name->text,
                net->node[node].declared->place.file, net->node[node].declared->place.line);
    PUSH(net->node, count, (BooleanNode){name});
    return &net->node[node];
}

static void read_block(BooleanNetwork *net, const Token **at)
{
    enum { MAX_ATTRIBUTES = 1000 };
    BooleanNode *node = declare(net, take_name(at, "the name of a node"));
    token_expect(at, "{");
    while (!token_accept(at, "}")) {
        const Token *name = take_name(at, "logic, rate_up, rate_down or }");
        if (node->count == MAX_ATTRIBUTES)
            fail_at(name->place, "a node is past the limit of %d attributes", MAX_ATTRIBUTES);
        token_expect(at, "=");
        const Token *value = (*at)->kind == TOKEN_STRING ? (*at)++ : skip_expression(at);
        PUSH(node->attribute, node->count, (Attribute){name->text, value});
        token_expect(at, ";");
    }
}

/* NAME, LOGIC or NAME: LOGIC. */
static void read_row(BooleanNetwork *net, const Token **at)
{
    const Token *name = *at;
    *at += 2;
    const Token *logic = skip_expression(at);
    bool is_header =
        token_is(name, "targets") && (token_is(logic, "factors") || token_is(logic, "functions"));
    if (token_accept(at, ",")) {
        bool certain = (*at)->kind == TOKEN_NUMBER && strtod((*at)->text, NULL) == 1;
        if (!certain && !(is_header && (*at)->kind == TOKEN_NAME))
            fail_at((*at)->place, "a rule with a probability belongs to a network in discrete "
                                  "time, which a model cannot be");
        ++*at;
    }
    if (!token_accept(at, ";") && (*at)->kind != TOKEN_END &&
        (*at)->place.line == (*at)[-1].place.line)
        token_refuse(*at, "an operator, or the end of the line");
    if (is_header)
        return;
    BooleanNode *node = declare(net, name);
    node->from_table = true;
    PUSH(node->attribute, node->count, (Attribute){"logic", logic});
}

/* NODE.ATTRIBUTE, which is one token unless it has spaces; or a setting of the run. */
static void read_target(Setting *setting, const Token **at)
{
    const Token *name = (*at)++;
    const char *dot = strrchr(name->text, '.');
    setting->kind = dot || token_accept(at, ".") ? SET_NODE : SET_RUN;
    setting->node = alloc_copy(name->text, dot ? (size_t)(dot - name->text) : strlen(name->text));
    if (setting->kind == SET_NODE)
        setting->attribute = dot && dot[1] ? dot + 1 : take_name(at, "istate")->text;
    else if (token_is(*at, "{"))
        fail_at(name->place,
                "expected node before '%.40s'; division and death belong to PopMaBoSS, and a model "
                "has no such thing",
                name->text);
}

static void read_setting(BooleanNetwork *net, const Token **at)
{
    Setting setting = {SET_PARAM, *at};
    if (token_accept(at, "[")) {
        setting.kind = SET_GROUP;
        do
            take_name(at, "the name of a node");
        while (token_accept(at, ","));
        token_expect(at, "]");
        token_expect(at, ".");
        setting.attribute = take_name(at, "istate")->text;
    } else if ((*at)->kind == TOKEN_NAME) {
        read_target(&setting, at);
    } else if ((*at)++->kind != TOKEN_PARAM) {
        token_refuse(*at - 1, "a node, a rule of a .bnet, or a setting of a .cfg");
    }
    token_expect(at, "=");
    setting.value = *at;
    while (!token_accept(at, ";"))
        if ((*at)++->kind == TOKEN_END)
            token_refuse(*at - 1, ";");
    PUSH(net->setting, net->settings, setting);
}

void boolean_read(BooleanNetwork *net, Input *input)
{
    const char *slash = strrchr(input->place.file, '/');
    text_add(&net->files, net->files.length ? ", " : "");
    text_add(&net->files, slash ? slash + 1 : input->place.file);
    for (const Token *at = tokens_read(input); at->kind != TOKEN_END;) {
        if (at->kind == TOKEN_NAME && (token_is(at + 1, ",") || token_is(at + 1, ":")))
            read_row(net, &at);
        else if (token_accept(&at, "node"))
            read_block(net, &at);
        else if (!token_accept(&at, ";"))
            read_setting(net, &at);
    }
}
