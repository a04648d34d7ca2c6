#include "matrix/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"

static double read_limit(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return INFINITY;
    char text[32];
    double bytes;
    bool limited = fgets(text, sizeof text, file) && number_scan(text, &bytes);
    fclose(file);
    return limited ? bytes : INFINITY;
}

/* Every group from this one up to the root may set a limit. Shortens `group`. */
static double least_on_path(const char *mount, const char *hierarchy, char *group, const char *name)
{
    double least = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = 0;
        snprintf(path, sizeof path, "%s%s%s/%s", mount, hierarchy, group, name);
        least = fmin(least, read_limit(path));
    }
    return least;
}

/* A line is NUMBER:CONTROLLERS:GROUP. Version 2 has a single line, which names no controllers. */
double cgroup_memory_limit(const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "r");
    if (!file)
        return INFINITY;
    double least = INFINITY;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = 0;
        char *group = line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && !*controllers)
            least = fmin(least, least_on_path(mount, "", group, "memory.max"));
        else if (group && strstr(controllers, "memory"))
            least = fmin(least, least_on_path(mount, "/memory", group, "memory.limit_in_bytes"));
    }
    fclose(file);
    return least;
}
