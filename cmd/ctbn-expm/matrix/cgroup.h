/* The memory limit that Linux's control groups put on this process. */
#ifndef MATRIX_CGROUP_H
#define MATRIX_CGROUP_H

/* In bytes, or infinite. The paths are those of /proc/self/cgroup and /sys/fs/cgroup. */
double cgroup_memory_limit(const char *membership, const char *mount);

#endif
