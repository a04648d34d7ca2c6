/* Writes the shares of time, with their standard errors. */
#ifndef ESTIMATE_H
#define ESTIMATE_H

#include "study.h"

void estimate_write(const Study *study);

#endif
