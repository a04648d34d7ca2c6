/* Command lines. Each option is declared once, and --help is made from the declarations. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int count;
    char **item;
} List;

typedef struct Option {
    char letter; /* or 0 */
    const char *name;
    const char *argument; /* its name in the help; NULL for a flag */
    const char *help;
    void (*take)(const struct Option *option, char *argument);
    void *target;
} Option;

/* The `take` functions, by the type of their target. */
void option_flag(const Option *option, char *argument);     /* bool */
void option_text(const Option *option, char *argument);     /* const char * */
void option_list(const Option *option, char *argument);     /* List, for a repeatable option */
void option_count(const Option *option, char *argument);    /* int64_t, 0 or more */
void option_positive(const Option *option, char *argument); /* double, above 0 */
void option_time(const Option *option, char *argument);     /* double, 0 or more */
void option_size(const Option *option, char *argument);     /* double, bytes from 500M or 20G */

#define OPTION_DEFINE(list)                                                                        \
    {                                                                                              \
        'D', "define", "NAME=VALUE", "set a parameter (repeatable)", option_list, list             \
    }
#define OPTION_SEED(text)                                                                          \
    {                                                                                              \
        0, "seed", "N", "seed of the random numbers (default: from the system)", option_text, text \
    }

typedef struct {
    const char *name, *synopsis, *purpose, *example;
    int max_operands;
    const Option *options; /* ends with a zeroed one */
} Tool;

/* Also handles -h, -j, -v and --version, and sets up the process. Returns the operands: where
 * there are none, the single operand "-". */
List options_parse(const Tool *tool, int argc, char **argv);
/* The value of OPTION_SEED, or a fresh seed. */
uint64_t options_seed(const char *text);
/* Reads numbers joined by `separator`, with inf and -inf. Returns their count, or -1. */
int options_numbers(const char *text, char separator, double *numbers, int room);

#endif
