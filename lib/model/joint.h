/* Parts of a network, and their joint states: numbered with the first variable varying fastest. */
#ifndef MODEL_JOINT_H
#define MODEL_JOINT_H

#include <stddef.h>

#include "model/rates.h"

#define JOINT_MAX_STATES 4e9

/* The comment lines in which a Matrix Market file carries its variables and initial law. */
#define JOINT_COMMENT "%ctbn "
#define JOINT_COMMENT_CONTINUED "%ctbn+"
#define JOINT_COMMENT_VERSION "format 1"
/* In the corner cell of a square table, the probabilities of the initial law follow this. */
#define JOINT_CORNER "ctbn initial "

double joint_size(const Model *model);
/* The off-diagonal entries of the joint generator that are not zero. */
double joint_moves(const Model *model);
void joint_decode(const Model *model, size_t index, int *state);
void joint_next(const Model *model, int *state);
/* No joint state has more moves than this. */
size_t joint_widest(const Model *model);
/* A row of the joint generator, written into `room`, with one variable's moves after another's.
 * `state` is the index decoded. */
Rates joint_row(const Model *model, size_t index, const int *state, Move *room);
/* Writes the law at time 0, a probability for each joint state. */
void joint_start(const Model *model, double *p);

/* The seeds and their ancestors through cim and initial lines, in declared order. `held`, if
 * given, has a state for each variable that is clamped and -1 for the others. `seen` has a false
 * for each variable, and is left so. */
VarSet joint_ancestors(const Model *model, VarSet seeds, const int *held, bool *seen);
/* Where v stands in a set that is in declared order, or -1. */
int joint_position(VarSet set, int v);
/* A model with just the names and states of these variables. */
Model *joint_shape(const Model *model, VarSet set);
/* The network of a set from joint_ancestors. It shares states and rates with the model. */
Model *joint_part(const Model *model, VarSet set, const int *held);

#endif
