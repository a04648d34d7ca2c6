/* Reads expressions, for models and for rsample. */
#ifndef MATH_EXPR_PARSE_H
#define MATH_EXPR_PARSE_H

#include "base/intern.h"
#include "base/options.h"
#include "base/report.h"
#include "math/expr.h"

/* What names mean. */
typedef struct {
    /* Returns false for a name that it does not know. */
    bool (*name)(void *context, const char *name, Instruction *step);
    /* Adds what the text between [ and ] stands for; NULL if brackets mean nothing. */
    void (*bracket)(void *context, const char *text, Expr *out);
    void *context;
    const char *kinds;   /* of names, for a message */
    const char *on_time; /* what that message adds for t or time; may be NULL */
} Vocabulary;

Expr expr_parse(Place place, const char *text, const Vocabulary *vocabulary);
bool expr_is_identifier(const char *name);

/* Named numbers. */
typedef struct {
    InternTable names;
    double *values;
} Params;

void params_set(Params *params, const char *name, double value);
/* The parameters of -D NAME=VALUE options. */
Params params_from_options(List defines);
/* Parameters are replaced by their values, and the i-th of `symbols` becomes symbol i. */
Expr params_parse(Place place, const char *text, const Params *params, const InternTable *symbols);
/* The value of an expression, which must be finite. */
double params_constant(Place place, const char *text, const Params *params);

#endif
