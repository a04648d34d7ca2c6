/* The series and the squarings again, in wide numbers. This is some thirty times slower, and is
 * used only for evidence whose result underflow in doubles may have changed. */
#ifndef EVIDENCE_EXPM_WIDE_H
#define EVIDENCE_EXPM_WIDE_H

#include "evidence/message.h"
#include "matrix/chain.h"

void expm_wide_advance(Message *m, const Chain *chain, Direction direction, double time);

#endif
