/* Prints the limit that a made-up tree of control groups sets: cgroup MEMBERSHIP MOUNT. */
#include <stdio.h>

#include "matrix/cgroup.h"

int main(int argc, char **argv)
{
    return argc != 3 || printf("%.0f\n", cgroup_memory_limit(argv[1], argv[2])) < 0;
}
