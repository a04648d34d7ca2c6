/* Formulas of the state: reads them, and computes the symbols under them. */
#ifndef MODEL_FORMULA_H
#define MODEL_FORMULA_H

#include "model/model.h"

/* With `role`, such as "a parameter", the formula may not use the state. */
Expr formula_parse(const Model *model, Place place, const char *text, const char *role);
/* One in which x is the reading of a sensor. */
Expr formula_parse_density(const Model *model, Place place, const char *text);
/* The numbers that a variable's states are named by; NULL unless they all are. */
const double *formula_numbers(const Model *model, int v);
/* The variables that some symbols depend on, in order. */
VarSet formula_variables(const Model *model, VarSet symbols);

/* Some symbols that vary, in an order in which they can be computed. */
typedef struct {
    VarSet symbols;
    int *var; /* of each that is an atom, in the model at hand; otherwise -1 */
} Program;

/* For the roots and all under them. The count is -1 if they have more than `most` steps. */
Program program_make(const Model *model, VarSet roots, double most);
/* Brings `value`, which is by symbol, up to date with a state. */
void program_run(const Model *model, const Program *program, const int *state, double *value);
/* The variables that it reads, in order. */
VarSet program_variables(const Program *program);
void program_free(Program *program);
/* Some of what a formula sees in a state, for a message: " when A=down B=up". */
const char *program_describe(const Model *model, const Program *program, const int *state);

#endif
