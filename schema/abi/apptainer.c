// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/apptainer.h"

#include "schema/abi/board_file.h"
#include "schema/abi/kernel.h"
#include "schema/abi/preload.h"

// A folder of its own, which nothing that a user mounts can hide.
#define INSIDE "/.workviz"

#define PLAIN_LETTERS "cCeipqsu"
#define PLAIN_OPTIONS                                                                         \
    "--cleanenv,--contain,--containall,--ipc,--no-home,--no-init,--no-privs,--no-umask,--nv," \
    "--pid,--quiet,--rocm,--silent,--underlay,--unsquash,--userns,--uts,--writable-tmpfs"
#define OPTIONS_WITH_VALUES \
    "-B,-H,-S,-W,--app,--bind,--cwd,--env,--home,--hostname,--mount,--pwd,--scratch,--workdir"

// These follow APPTAINER or SINGULARITY in a variable's name.
#define CLASHING_VARIABLES                                                              \
    "ENV_LD_PRELOAD,_COMPAT,_CONFIG_FILE,_ENV_FILE,_FAKEROOT,_MOUNT,_NO_EVAL,_OVERLAY," \
    "_OVERLAYIMAGE,_SHARENS,_WRITABLE"

#ifdef __x86_64__
#define SIF_MACHINE "02"
#else
#define SIF_MACHINE "04"
#endif

enum { NAME_BYTES = 32, CONFIGURATION_BYTES = 24 * 1024 };

static bool append(char *text, size_t size, const char *more, size_t length)
{
    size_t used = strlen(text);
    length = strnlen(more, length);
    if (used + length >= size)
        return false;
    memmove(text + used, more, length);
    text[used + length] = '\0';
    return true;
}

#define APPEND(text, size, more) append(text, size, more, size)

// Whether a list holds what comes before any = in a text.
static bool names(const char *list, const char *text)
{
    char name[NAME_BYTES] = "";
    return append(name, sizeof name, text, strcspn(text, "=")) && list_holds(list, name);
}

// Apptainer evaluates these inside the container, where the image may preload something of its own.
// It reads the mounts as CSV, so each has as many fields.
bool apptainer_variables_for(char *const *environment, const char *shim_file,
                             struct apptainer_variables *variables)
{
    enum { SIZE = APPTAINER_VARIABLE_BYTES };
    const char *shim = environment_value(environment, PRELOAD_VARIABLE);
    const char *left_out = environment_value(environment, LEAVE_OUT_VARIABLE);
    const char *board = NULL;
    while ((board = board_variable_before(environment, board)) &&
           !kernel_allows(strchr(board, '=') + 1, W_OK))
        continue;
    if (!board || !shim || shim[0] != '/' || shim[strcspn(shim, ": ,\"\n")] ||
        board[strcspn(board, ",\"\n")] || !kernel_allows(shim, R_OK))
        return false;
    char(*all)[SIZE] = variables->all;
    for (int i = 0; i < APPTAINER_VARIABLES; i++)
        all[i][0] = '\0';
    return APPEND(all[0], SIZE, "APPTAINER_MOUNT=ro,destination=" INSIDE "/lib,source=") &&
           append(all[0], SIZE, shim, (size_t)(file_name_of(shim) - shim)) &&
           APPEND(all[0], SIZE, "\ntype=bind,destination=" INSIDE "/board,source=") &&
           APPEND(all[0], SIZE, strchr(board, '=') + 1) &&
           APPEND(all[1], SIZE, "APPTAINERENV_" PRELOAD_VARIABLE "=" INSIDE "/lib/") &&
           APPEND(all[1], SIZE, shim_file) && APPEND(all[1], SIZE, "${LD_PRELOAD:+:$LD_PRELOAD}") &&
           APPEND(all[2], SIZE, "APPTAINERENV_") &&
           append(all[2], SIZE, board, strcspn(board, "=")) &&
           APPEND(all[2], SIZE, "=" INSIDE "/board") &&
           (!left_out || !call_groups_parse(left_out, &(uint32_t){0}) ||
            (APPEND(all[3], SIZE, "APPTAINERENV_" LEAVE_OUT_VARIABLE "=") &&
             APPEND(all[3], SIZE, left_out)));
}

static bool has_clashing_variable(char *const *environment)
{
    for (; environment && *environment; environment++) {
        size_t prefix = strncmp(*environment, "APPTAINER", 9) == 0      ? 9
                        : strncmp(*environment, "SINGULARITY", 11) == 0 ? 11
                                                                        : 0;
        if (prefix && names(CLASHING_VARIABLES, *environment + prefix))
            return true;
    }
    return false;
}

// `key` starts with a line's end.
static bool says_no(const char *text, const char *key)
{
    for (const char *at = text; (at = strstr(at, key));) {
        at += strlen(key);
        if (strncmp(at + strspn(at, " \t="), "no", 2) == 0)
            return true;
    }
    return false;
}

// The file is under the program's own prefix, or else the system's.
__attribute__((noinline)) static bool is_configured_for_mounts(const char *program)
{
    char text[CONFIGURATION_BYTES] = "";
    append(text, PATH_MAX, program, (size_t)(file_name_of(program) - program));
    APPEND(text, sizeof text, "../etc/apptainer/apptainer.conf");
    int fd = kernel_open(AT_FDCWD, text, O_RDONLY);
    fd = fd >= 0 ? fd : kernel_open(AT_FDCWD, "/etc/apptainer/apptainer.conf", O_RDONLY);
    if (fd < 0)
        return false;
    ssize_t size = kernel_read_at(fd, text + 1, sizeof text - 2, 0);
    kernel_close(fd);
    if (size <= 0 || (size_t)size == sizeof text - 2)
        return false;
    text[0] = '\n';
    text[size + 1] = '\0';
    return !says_no(text, "\nuser bind control") &&
           !(says_no(text, "\nenable overlay") && says_no(text, "\nenable underlay"));
}

static bool is_plain_option(const char *arg)
{
    return list_holds(PLAIN_OPTIONS, arg) || (arg[1] && !arg[1 + strspn(arg + 1, PLAIN_LETTERS)]);
}

int apptainer_image_index(const struct start *start, const char *path)
{
    char *const *argv = start->argv;
    bool has_command = false;
    for (int i = 1; argv && argv[0] && argv[i]; i++) {
        if (argv[i][0] != '-' && has_command)
            return strncmp(argv[i], "instance:", 9) != 0 &&
                           !has_clashing_variable(start->environment) &&
                           is_configured_for_mounts(path)
                       ? i
                       : 0;
        if (argv[i][0] != '-' && list_holds("exec,run", argv[i])) {
            has_command = true;
        } else if (has_command && names(OPTIONS_WITH_VALUES, argv[i])) {
            i += !strchr(argv[i], '=');
            if (!argv[i] || strstr(argv[i], PRELOAD_VARIABLE) || strstr(argv[i], ":/.workviz"))
                break;
        } else if (argv[i][0] != '-' || !is_plain_option(argv[i]) ||
                   (!has_command && !list_holds("-q,-s,--quiet,--silent", argv[i]))) {
            break;
        }
    }
    return 0;
}

bool apptainer_image_is_foreign(const char *image)
{
    struct {
        char launcher[32];
        char magic[10];
        char version[3];
        char machine[3];
    } header = {0};
    int fd = kernel_open(AT_FDCWD, image, O_RDONLY);
    if (fd < 0)
        return false;
    kernel_read_at(fd, &header, sizeof header, 0);
    kernel_close(fd);
    return strncmp(header.magic, "SIF_MAGIC", sizeof header.magic) == 0 &&
           strncmp(header.machine, SIF_MACHINE, sizeof header.machine) != 0;
}

bool apptainer_find_command(const char *image, const char *command, char path[PATH_MAX])
{
    static const char folders[][16] = {"", "/usr/local/bin/", "/usr/bin/", "/bin/"};
    bool has_folder = strchr(command, '/');
    for (size_t i = !has_folder; i < (has_folder ? 1 : sizeof folders / sizeof *folders); i++) {
        path[0] = '\0';
        if (APPEND(path, PATH_MAX, image) && APPEND(path, PATH_MAX, folders[i]) &&
            APPEND(path, PATH_MAX, command) && kernel_allows(path, X_OK))
            return true;
    }
    path[0] = '\0';
    return has_folder && APPEND(path, PATH_MAX, command) && kernel_allows(path, X_OK);
}
