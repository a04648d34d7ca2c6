/* What the settings of a .cfg come to, as lines of a model. */
#ifndef CONFIG_H
#define CONFIG_H

#include "scope.h"

typedef struct {
    Scope scope;
    Text params, notes;
    Text *initial; /* by node */
} Config;

Config config_read(const BooleanNetwork *net);

#endif
