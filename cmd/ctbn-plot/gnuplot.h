/* Runs gnuplot. */
#ifndef GNUPLOT_H
#define GNUPLOT_H

#include "base/text.h"

/* Returns the picture that a script writes. */
Text gnuplot_run(Text script);

#endif
