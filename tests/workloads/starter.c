// SPDX-License-Identifier: GPL-2.0-or-later
// Starts a program in one of the ways that there are, and exits as it does.
// Usage: starter WAY PROGRAM [WORD]. The way "raw" goes past libc. With $NEW_ROOT, it changes root
// first.
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *way;
static char **words;

#define IS(name) (strcmp(way, name) == 0)

// NOLINTBEGIN(bugprone-signal-handler, cert-sig30-c, cert-env33-c, clang-analyzer-*fork)

static void replace_self(int unused)
{
    (void)unused;
    if (IS("execl"))
        execl(words[0], words[0], words[1], NULL);
    else if (IS("execle"))
        execle(words[0], words[0], NULL, environ);
    else if (IS("execlp"))
        execlp(words[0], words[0], words[1], NULL);
    else if (IS("execv"))
        execv(words[0], words);
    else if (IS("execvp"))
        execvp(words[0], words);
    else if (IS("execvpe"))
        execvpe(words[0], words, environ);
    else if (IS("fexecve"))
        fexecve(open(words[0], O_RDONLY), words, environ);
    else if (IS("execveat"))
        execveat(open(".", O_PATH), words[0], words, environ, 0);
    else if (IS("raw"))
        syscall(SYS_execve, words[0], words, environ);
    else
        execve(words[0], words, environ);
    perror(words[0]);
    _exit(126);
}

static int start(void)
{
    pid_t child = 0;
    int status = 0;
    if (IS("system"))
        return system(words[0]);
    if (IS("popen"))
        return pclose(popen(words[0], "w"));
    if (IS("signal")) {
        signal(SIGUSR1, replace_self);
        raise(SIGUSR1);
    }
    if (IS("posix_spawn") || IS("posix_spawnp")) {
        if ((IS("posix_spawn") ? posix_spawn : posix_spawnp)(&child, words[0], NULL, NULL, words,
                                                             environ))
            exit(126);
    } else if (!IS("vfork") || (child = vfork()) == 0) {
        replace_self(0);
    }
    waitpid(child, &status, 0);
    return status;
}

// NOLINTEND(bugprone-signal-handler, cert-sig30-c, cert-env33-c, clang-analyzer-*fork)

static const char *preloads(void)
{
    const char *list = getenv("LD_PRELOAD");
    return list ? list : "";
}

int main(int argc, char **argv)
{
    const char *root = getenv("NEW_ROOT");
    if (argc < 3 || (root && (chroot(root) != 0 || chdir("/") != 0)))
        return 125;
    way = argv[1];
    words = argv + 2;

    const char *before = preloads();
    int status = start();
    if (strcmp(before, preloads()) != 0)
        fputs("the parent's LD_PRELOAD has changed\n", stderr);
    return WEXITSTATUS(status);
}
