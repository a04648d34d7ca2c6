/* A set of byte strings, numbered in order of arrival. A zeroed Names is empty. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int count;
    char **name; /* terminated copies, which never move */
    size_t mask;
    struct NameSlot *slots;
} Names;

int names_find_bytes(const Names *names, const void *key, size_t length); /* or -1 */
int names_intern_bytes(Names *names, const void *key, size_t length);
int names_find(const Names *names, const char *name);
int names_intern(Names *names, const char *name);
/* The numbers of the names, with x2 before x10 and -1 before 0.5. */
int *names_natural_order(const Names *names);
void names_free(Names *names);

#endif
