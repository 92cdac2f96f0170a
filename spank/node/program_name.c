// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/program_name.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_ARGUMENT_BYTES = 4096, MOST_STUCK_READERS = 8, PATIENCE_US = 50 * 1000 };

// The options are single words, each with a space on both sides.
static const struct interpreter {
    const char *pattern;
    const char *take_a_value;
    const char *take_code;
} interpreters[] = {
    {"python*", " -W -X ", " -c "},
    {"pypy*", " -W -X ", " -c "},
    {"julia", " -t -p -J -C -L --threads --procs ", " -e -E "},
    {"R", "", " -e --args "},
    {"java", " -cp -classpath -p --module-path --add-opens ", ""},
    {"perl*", " -I ", " -e -E -ne -pe "},
    {"ruby*", " -I -r ", " -e "},
};

static const struct interpreter *interpreter_named(const char *executable)
{
    for (size_t i = 0; i < G_N_ELEMENTS(interpreters); i++)
        if (fnmatch(interpreters[i].pattern, executable, 0) == 0)
            return &interpreters[i];
    return NULL;
}

// These modules run the script or the module that follows them.
static bool is_runner(const char *module)
{
    return g_strv_contains((const char *[]){"mpi4py", "mpi4py.run", "mpi4py.futures", NULL},
                           module);
}

const char *program_script(const char *executable, const char *const *argv)
{
    const struct interpreter *interpreter = interpreter_named(executable);
    for (size_t i = 1; interpreter && argv[0] && argv[i]; i++) {
        g_autofree char *word = g_strconcat(" ", argv[i], " ", NULL);
        if (strstr(interpreter->take_code, word) || strcmp(argv[i], "-") == 0)
            break;
        if (g_str_has_prefix(argv[i], "--file="))
            return argv[i] + strlen("--file=");
        if (strstr(interpreter->take_a_value, word) && argv[i + 1])
            i++;
        else if (argv[i][0] != '-' && !is_runner(argv[i]))
            return argv[i][strcspn(argv[i], " =;(")] ? "" : argv[i];
    }
    return "";
}

// Reading a command line takes a lock that a stuck process may hold for ever, so a thread does it.
struct reader {
    pid_t pid;
    GAsyncQueue *answers;
    char arguments[MOST_ARGUMENT_BYTES];
};

static int readers;

static void clear_reader(void *reader)
{
    g_async_queue_unref(((struct reader *)reader)->answers);
}

static void *read_arguments(void *data)
{
    struct reader *reader = data;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/cmdline", reader->pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && read(fd, reader->arguments, sizeof reader->arguments - 2) < 0)
        reader->arguments[0] = '\0';
    if (fd >= 0)
        close(fd);
    g_async_queue_push(reader->answers, reader);
    g_atomic_rc_box_release_full(reader, clear_reader);
    g_atomic_int_add(&readers, -1);
    return NULL;
}

static struct program_name name_with_script(pid_t pid, const char *executable)
{
    struct reader *reader = g_atomic_rc_box_new0(struct reader);
    reader->pid = pid;
    reader->answers = g_async_queue_new();
    g_atomic_int_inc(&readers);
    GThread *thread = g_thread_try_new(NULL, read_arguments, g_atomic_rc_box_acquire(reader), NULL);
    if (thread) {
        g_thread_unref(thread);
    } else {
        g_atomic_rc_box_release(reader);
        g_atomic_int_add(&readers, -1);
    }

    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    if (thread && g_async_queue_timeout_pop(reader->answers, PATIENCE_US))
        for (char *at = reader->arguments; *at; at += strlen(at) + 1)
            g_ptr_array_add(argv, at);
    g_ptr_array_add(argv, NULL);
    struct program_name name =
        program_name_of(executable, program_script(executable, (const char *const *)argv->pdata));
    g_atomic_rc_box_release_full(reader, clear_reader);
    return name;
}

struct program_name program_name_read(pid_t pid, const char *kernel_name)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
    g_autofree char *path = g_file_read_link(link, NULL);
    if (path && g_str_has_suffix(path, " (deleted)"))
        *strrchr(path, ' ') = '\0';
    struct program_name name = program_name_of(path ? path : kernel_name, "");
    return interpreter_named(name.executable) && g_atomic_int_get(&readers) < MOST_STUCK_READERS
               ? name_with_script(pid, name.executable)
               : name;
}
