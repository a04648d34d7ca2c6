/* Importance sampling: moves the observed variables so that they meet the evidence, and keeps the
 * weight that makes up for it. After Fan, Xu and Shelton, JMLR 11 (2010). */
#ifndef GUIDE_H
#define GUIDE_H

#include "walker.h"

typedef struct Guide Guide;

/* `net` is the one that the walker's steered engine runs on. */
Guide *guide_new(Walker *walker, Network *net);
/* Runs the walker to the last observation. Returns false if the weight fell to 0. */
bool guide_run(Guide *guide);

#endif
