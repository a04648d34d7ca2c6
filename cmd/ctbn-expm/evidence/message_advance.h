/* Carries a message through time in doubles: a piece at a time, each at its own scale. */
#ifndef EVIDENCE_MESSAGE_ADVANCE_H
#define EVIDENCE_MESSAGE_ADVANCE_H

#include "evidence/message.h"
#include "solve/propagator.h"

/* May add to the underflow. Returns false where doubles are of no use. */
bool message_advance(Message *m, Propagator *p, Direction direction, double time);

#endif
