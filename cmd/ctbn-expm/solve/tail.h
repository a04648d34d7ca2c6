/* The rest of time in closed form, for a law v that has settled but for one steady leak:
 *
 *     p(s) = v e^(-decay s) + limit (1 - e^(-decay s)).
 *
 * That v stands still proves nothing, as a slow mode may move it by less than rounding. So the
 * formula is checked against the linear systems of limit.h. If the time d that v has left in the
 * transient states is in proportion to v, then d Q = -v makes v an eigenvector there; and where
 * that holds to a relative e in each state, so does the decay for ever (Collatz, 1942). */
#ifndef SOLVE_TAIL_H
#define SOLVE_TAIL_H

#include "solve/limit.h"

typedef struct {
    double decay, decay_error; /* the latter relative, from a second way to the former */
    double spread;             /* of the factors by which one step scales the transient states */
    double passing;            /* the mass in transient states */
    double dwell;              /* the time left in them, if that was solved for; else infinite */
    bool solved;
    double error; /* in the 1-norm */
    /* Relative, in any one state: of a closed class; and of the others, for each factor of e. */
    double closed_error, transient_error;
} Tail;

/* `limit` has the law at infinity from v. The dwell is solved for, finely enough for `tolerance`,
 * only if that is above 0 and v decays evenly. */
Tail tail_fit(const Chain *chain, const Limit *limit, const double *v, double tolerance);

#endif
