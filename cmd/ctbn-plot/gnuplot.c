#include "gnuplot.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/report.h"

static Text read_all(int fd)
{
    enum { PIECE = 1 << 16 };
    Text text = {0};
    for (ssize_t got; (got = pread(fd, text_reserve(&text, PIECE), PIECE, (off_t)text.length)) > 0;)
        text.length += (size_t)got;
    text_add(&text, "");
    return text;
}

static const char *last_line(Text text)
{
    while (text.length && strchr("\n ", text.data[text.length - 1]))
        text.data[--text.length] = 0;
    const char *start = strrchr(text.data, '\n');
    return start ? start + 1 : text.data;
}

/* Its three streams are files in memory, so that it never waits for us. The script is named, as
 * it would read standard input a byte at a time. */
Text gnuplot_run(Text script)
{
    int fd[3], status = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++) {
        fd[i] = memfd_create("gnuplot", 0);
        posix_spawn_file_actions_adddup2(&actions, fd[i], i);
    }
    if (fd[2] < 0 || pwrite(fd[0], script.data, script.length, 0) != (ssize_t)script.length)
        fail("cannot pass the picture to gnuplot: %s", strerror(errno));
    pid_t process;
    int error = posix_spawnp(&process, "gnuplot", &actions, NULL,
                             (char *[]){"gnuplot", "-d", "/dev/stdin", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail("cannot run gnuplot: %s", error == ENOENT ? "it is not installed" : strerror(error));
    if (waitpid(process, &status, 0) < 0 || status != 0)
        fail("gnuplot failed: %s", last_line(read_all(fd[2])));
    return read_all(fd[1]);
}
