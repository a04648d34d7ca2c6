/* Writes the shares of time, with their standard errors. */
#ifndef ESTIMATE_H
#define ESTIMATE_H

#include "paths/study.h"

void estimate_write(const Study *study);

#endif
