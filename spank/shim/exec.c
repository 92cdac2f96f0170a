// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in front of libc's ways to start a program, and takes the shim out of the environment of
// one that would not run unchanged with it. The exec functions stay async-signal-safe and, as they
// may run after vfork, write to the stack alone.
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "schema/abi/apptainer.h"
#include "schema/abi/board_file.h"
#include "schema/abi/handover.h"
#include "schema/abi/kernel.h"
#include "schema/abi/preload.h"
#include "spank/shim/libc.h"

#define EXPORTED __attribute__((visibility("default")))

// The variables that named boards when this process began, newest first. It may clear its own.
enum { MOST_BOARDS = 4 };
static char *boards[MOST_BOARDS + 1];

__attribute__((constructor)) static void remember_boards(void)
{
    const char *entry = NULL;
    for (size_t i = 0; i < MOST_BOARDS && (entry = board_variable_before(environ, entry)); i++)
        boards[i] = (char *)entry;
}

static struct handover judge(const struct start *start)
{
    if (!start->path)
        return (struct handover){0};
    int saved_errno = errno;
    struct handover handover = handover_judge(start, libc_shim_file());
    if (handover.obstacle)
        obstacle_note(boards[0] ? boards : environ, handover.obstacle, handover.name);
    errno = saved_errno;
    return handover;
}

struct request {
    enum libc_function function; // one that takes an environment; LIBC_COUNT for execveat
    struct start start;
    int flags;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    const void *caller;
};

// Programs built before glibc 2.15 ask for a posix_spawn that hands a script with no #! to the
// shell.
static function older_spawn(const struct request *request)
{
    struct object caller;
    struct object libc;
    if (!objects_owner((uintptr_t)request->caller, &caller) ||
        object_has_near(&caller, caller.strings, "GLIBC_2.15") ||
        !objects_owner((uintptr_t)libc_next(request->function), &libc))
        return NULL;
    return (function)object_lookup_superseded(
        &libc, request->function == LIBC_posix_spawn ? "posix_spawn" : "posix_spawnp");
}

static int spawn_by(function spawn, const struct request *request, char *const *environment)
{
    return ((__typeof__(&posix_spawn))spawn)(request->pid, request->start.path, request->actions,
                                             request->attributes, request->start.argv, environment);
}

static int forward(const struct request *request, char *const *environment)
{
    const struct start *start = &request->start;
    switch (request->function) {
    case LIBC_execve:
        return NEXT(execve)(start->path, start->argv, environment);
    case LIBC_execvpe:
        // Another preloaded tool may stand in front of execvp alone.
        return environment == environ ? NEXT(execvp)(start->path, start->argv)
                                      : NEXT(execvpe)(start->path, start->argv, environment);
    case LIBC_fexecve:
        return NEXT(fexecve)(start->folder, start->argv, environment);
    case LIBC_posix_spawn:
    case LIBC_posix_spawnp: {
        int cause = spawn_by(libc_next(request->function), request, environment);
        function older = cause == ENOEXEC ? older_spawn(request) : NULL;
        return older ? spawn_by(older, request, environment) : cause;
    }
    default:
        return (int)syscall(SYS_execveat, start->folder, start->path, start->argv, environment,
                            request->flags);
    }
}

// `more` may be NULL.
static int forward_without_shim(const struct request *request, struct apptainer_variables *more)
{
    static const char prefix[] = PRELOAD_VARIABLE "=";
    char *const *given = request->start.environment;
    const char *list = environment_value(given, PRELOAD_VARIABLE);
    char variable[sizeof prefix + strlen(list)];
    memmove(variable, list - strlen(prefix), sizeof variable);
    preload_remove(variable + strlen(prefix), libc_shim_file());

    size_t count = 0;
    while (given[count])
        count++;
    char *environment[count + APPTAINER_VARIABLES + 1];
    for (count = 0; *given; given++) {
        if (strncmp(*given, prefix, strlen(prefix)) != 0)
            environment[count++] = *given;
        else if (*given + strlen(prefix) == list && variable[strlen(prefix)])
            environment[count++] = variable;
    }
    for (int i = 0; more && i < APPTAINER_VARIABLES && more->all[i][0]; i++)
        environment[count++] = more->all[i];
    environment[count] = NULL;
    return forward(request, environment);
}

// Apart, so that other starts need less stack.
__attribute__((noinline)) static int forward_to_container(const struct request *request)
{
    struct apptainer_variables more;
    bool made = apptainer_variables_for(request->start.environment, libc_shim_file(), &more);
    return forward_without_shim(request, made ? &more : NULL);
}

static int start_program(const struct request *request)
{
    struct handover handover = judge(&request->start);
    if (handover.enters_container)
        return forward_to_container(request);
    return handover.withholds ? forward_without_shim(request, NULL)
                              : forward(request, request->start.environment);
}

static struct request request_for(enum libc_function which, const char *path, char *const *argv,
                                  char *const *environment)
{
    bool searches = which == LIBC_execvpe || which == LIBC_posix_spawnp;
    return (struct request){
        which, .start = {path, argv, environment, AT_FDCWD, searches,
                         .search_path = searches ? environment_value(environ, "PATH") : NULL}};
}

static int exec_by(enum libc_function which, const char *path, char *const *argv,
                   char *const *environment)
{
    struct request request = request_for(which, path, argv, environment);
    return start_program(&request);
}

static int exec_listed(enum libc_function which, bool lists_environment, const char *path,
                       const char *first, va_list rest)
{
    size_t count = 1;
    va_list counting;
    va_copy(counting, rest);
    for (const char *arg = first; arg; arg = va_arg(counting, const char *))
        count++;
    va_end(counting);

    char *argv[count];
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    return exec_by(which, path, argv, lists_environment ? va_arg(rest, char **) : environ);
}

// system and popen read this process's environment. Returns what to put back, or NULL.
static const char *withhold_from_shell(void)
{
    struct request request = request_for(LIBC_execve, "/bin/sh", NULL, environ);
    if (!judge(&request.start).withholds)
        return NULL;
    const char *list = environment_value(environ, PRELOAD_VARIABLE);
    char others[strlen(list) + 1];
    memmove(others, list, sizeof others);
    preload_remove(others, libc_shim_file());
    if (others[0])
        setenv(PRELOAD_VARIABLE, others, 1);
    else
        unsetenv(PRELOAD_VARIABLE);
    return list;
}

static void restore_preload(const char *list)
{
    int saved_errno = errno;
    if (list)
        setenv(PRELOAD_VARIABLE, list, 1);
    errno = saved_errno;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED int execve(const char *path, char *const *argv, char *const *environment)
{
    return exec_by(LIBC_execve, path, argv, environment);
}

EXPORTED int execv(const char *path, char *const *argv)
{
    return exec_by(LIBC_execve, path, argv, environ);
}

EXPORTED int execvpe(const char *name, char *const *argv, char *const *environment)
{
    return exec_by(LIBC_execvpe, name, argv, environment);
}

EXPORTED int execvp(const char *name, char *const *argv)
{
    return exec_by(LIBC_execvpe, name, argv, environ);
}

#define EXEC_LISTED(name, which, lists_environment)                            \
    EXPORTED int name(const char *path, const char *first, ...)                \
    {                                                                          \
        va_list rest;                                                          \
        va_start(rest, first);                                                 \
        int result = exec_listed(which, lists_environment, path, first, rest); \
        va_end(rest);                                                          \
        return result;                                                         \
    }
EXEC_LISTED(execl, LIBC_execve, false)
EXEC_LISTED(execle, LIBC_execve, true)
EXEC_LISTED(execlp, LIBC_execvpe, false)

EXPORTED int fexecve(int fd, char *const *argv, char *const *environment)
{
    return start_program(
        &(struct request){LIBC_fexecve, .start = {"", argv, environment, .folder = fd}});
}

EXPORTED int execveat(int folder, const char *path, char *const *argv, char *const *environment,
                      int flags)
{
    return start_program(
        &(struct request){LIBC_COUNT, {path, argv, environment, .folder = folder}, .flags = flags});
}

#define SPAWN(name)                                                                            \
    EXPORTED int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
                      const posix_spawnattr_t *attributes, char *const *argv,                  \
                      char *const *environment)                                                \
    {                                                                                          \
        struct request request = request_for(LIBC_##name, path, argv, environment);            \
        request.pid = pid;                                                                     \
        request.actions = actions;                                                             \
        request.attributes = attributes;                                                       \
        request.caller = __builtin_return_address(0);                                          \
        return start_program(&request);                                                        \
    }
SPAWN(posix_spawn)
SPAWN(posix_spawnp)

EXPORTED int system(const char *command)
{
    const char *list = withhold_from_shell();
    int status = NEXT(system)(command);
    restore_preload(list);
    return status;
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
    const char *list = withhold_from_shell();
    FILE *stream = NEXT(popen)(command, mode);
    restore_preload(list);
    return stream;
}

// The board may be out of reach afterwards.
EXPORTED int chroot(const char *path)
{
    obstacle_note(boards, OBSTACLE_NEW_MOUNTS, program_invocation_short_name);
    return NEXT(chroot)(path);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
