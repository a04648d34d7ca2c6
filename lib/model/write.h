/* Writes the language of ctbn-model(5). */
#ifndef MODEL_WRITE_H
#define MODEL_WRITE_H

#include "base/text.h"
#include "model/model.h"

/* Without `rates`, only the variable and initial lines. */
void model_write(Text *out, const Model *model, bool rates);
/* Moves whole lines into the comments of a matrix. */
void model_write_comments(Text *out, Text *lines);
void model_write_term(Text *out, const Model *model, int v, int state);
void model_write_config(Text *out, const Model *model, const Rule *rule, int config);

#endif
