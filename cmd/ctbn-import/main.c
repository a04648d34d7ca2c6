/* ctbn-import: a model from the files of MaBoSS or a .bnet, or a matrix from PRISM's. */
#include <limits.h>

#include "base/options.h"
#include "prism.h"
#include "render.h"

int main(int argc, char **argv)
{
    const Option options[] = {{0}};
    const Tool tool = {"ctbn-import",
                       "FILE...",
                       "Write a model from a Boolean network (.bnd and .cfg, or .bnet), or a "
                       "matrix from PRISM's .tra and .lab.",
                       "ctbn-import cellfate.bnd cellfate.cfg >cellfate.ctbn",
                       INT_MAX,
                       options};
    List files = options_parse(&tool, argc, argv);

    BooleanNetwork net = {0};
    Input *prism[PRISM_STATES] = {0};
    for (int i = 0; i < files.count; i++) {
        Input *input = input_open_bytes(files.item[i]);
        PrismFile kind = prism_kind(input);
        if (kind == PRISM_STATES)
            fail_at((Place){input->place.file, 1}, "the variables of a .sta file cannot be carried "
                                                   "over: give only the .tra and the .lab");
        if (kind == PRISM_LANGUAGE)
            fail_at((Place){input->place.file, 1},
                    "PRISM's language is not read: have PRISM write the chain, with -exporttrans "
                    "and -exportlabels");
        if (prism[kind])
            fail_usage("%s and %s are of the same kind: give one .tra and one .lab; rewards cannot "
                       "be imported",
                       prism[kind]->place.file, input->place.file);
        if (kind == PRISM_NONE)
            boolean_read(&net, input);
        else
            prism[kind] = input;
    }
    if (prism[PRISM_LABELS] && !prism[PRISM_TRANSITIONS])
        fail_usage("a .lab file goes with its .tra");
    if (prism[PRISM_TRANSITIONS] && net.files.length)
        fail_usage("a .tra file goes only with its .lab, and not with %s", net.files.data);
    if (prism[PRISM_TRANSITIONS]) {
        prism_write(prism[PRISM_TRANSITIONS], prism[PRISM_LABELS]);
        return 0;
    }
    Text out = {0};
    render_model(&net, &out);
    text_flush(&out);
    return 0;
}
