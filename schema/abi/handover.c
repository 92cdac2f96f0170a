// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/handover.h"

#include "schema/abi/apptainer.h"
#include "schema/abi/board_file.h"
#include "schema/abi/kernel.h"
#include "schema/abi/preload.h"
#include "schema/abi/program.h"

// Programs that can put the shim and the board out of reach, and so leave no other note.
#define MOUNTERS "bwrap,nsenter,pivot_root,proot,unshare"

enum { MOST_INTERPRETERS = 5, MOST_ARGS = 16 };

static void set_name(struct handover *handover, const char *path)
{
    const char *name = file_name_of(path);
    size_t length = strnlen(name, OBSTACLE_NAME_BYTES - 1);
    memmove(handover->name, name, length);
    handover->name[length] = '\0';
}

static struct program look_up(const char *name, const char *search_path)
{
    char path[PATH_MAX];
    if (strchr(name, '/'))
        return program_read(AT_FDCWD, name);
    return program_find(name, search_path, path) ? program_read(AT_FDCWD, path)
                                                 : (struct program){.kind = PROGRAM_ABSENT};
}

static enum obstacle obstacle_in(const struct program *program)
{
    if (program->changes_ids)
        return OBSTACLE_PRIVILEGED;
    if (program->kind == PROGRAM_FOREIGN)
        return OBSTACLE_OTHER_MACHINE;
    if (program->kind == PROGRAM_STATIC)
        return OBSTACLE_STATIC;
    if (program->kind == PROGRAM_DYNAMIC && !program->uses_glibc)
        return OBSTACLE_OTHER_LIBC;
    if (program->sanitized)
        return OBSTACLE_SANITIZER;
    return program->in_go && !program->uses_mpi ? OBSTACLE_GO : OBSTACLE_NONE;
}

static const char *arg_at(const struct start *start, int index)
{
    for (int i = 0; i < index; i++)
        if (!start->argv || !start->argv[i])
            return NULL;
    return start->argv ? start->argv[index] : NULL;
}

static bool changes_root(const char *name)
{
    return list_holds(KNOWN_LAUNCHERS "," MOUNTERS ",chroot", name);
}

// A static or Go program would pass the shim on unseen, to anything. It gets it only where its
// arguments show that it is to start an MPI program, as valgrind's do.
static bool starts_mpi(const struct start *start)
{
    const char *search_path = environment_value(start->environment, "PATH");
    const char *arg = arg_at(start, 0);
    if (!arg || changes_root(file_name_of(arg)))
        return false;
    for (int i = 1; i < MOST_ARGS && (arg = arg_at(start, i)); i++) {
        const char *name = file_name_of(arg);
        if (changes_root(name))
            return false;
        if (arg[0] == '-')
            continue;
        struct program program = look_up(arg, search_path);
        if (program.kind != PROGRAM_ABSENT && !obstacle_in(&program) &&
            (program.uses_mpi || strncmp(name, "mpirun", 6) == 0 ||
             strncmp(name, "mpiexec", 7) == 0))
            return true;
    }
    return false;
}

// The program that a dynamic linker is told to run; "" if none.
static const char *loaded_by_loader(const struct start *start)
{
    const char *arg = NULL;
    for (int i = 1; (arg = arg_at(start, i)) && arg[0] == '-';)
        i += list_holds("--list,--verify,--inhibit-cache", arg) ? 1 : 2;
    return arg ? arg : "";
}

// Also sets the name to that of the file that really runs.
static enum obstacle obstacle_behind(const struct start *start, struct program program,
                                     struct handover *handover)
{
    for (int i = 0; i < MOST_INTERPRETERS && program.kind == PROGRAM_SCRIPT; i++) {
        set_name(handover, program.interpreter);
        program = program_read(AT_FDCWD, program.interpreter);
    }
    if (program.kind == PROGRAM_LOADER) {
        set_name(handover, loaded_by_loader(start));
        program = program_read(AT_FDCWD, loaded_by_loader(start));
    }
    enum obstacle obstacle = obstacle_in(&program);
    bool starts_unseen = obstacle == OBSTACLE_STATIC || obstacle == OBSTACLE_GO;
    return starts_unseen && starts_mpi(start) ? OBSTACLE_NONE : obstacle;
}

static bool is_readable(const char *entry, size_t length)
{
    char path[PATH_MAX];
    if (!memchr(entry, '/', length) || length >= sizeof path) // the dynamic linker searches for it
        return true;
    memmove(path, entry, length);
    path[length] = '\0';
    return kernel_allows(path, R_OK);
}

// Of what is in an image file, only its processor can be told from here.
__attribute__((noinline)) static enum obstacle
obstacle_in_container(const struct start *start, const char *shim_file, struct handover *handover)
{
    char path[PATH_MAX];
    bool searched = start->searches && !strchr(start->path, '/');
    if (!list_holds("apptainer,singularity", handover->name) ||
        (searched && !program_find(start->path, start->search_path, path)))
        return OBSTACLE_CONTAINER;
    int image = apptainer_image_index(start, searched ? path : start->path);
    if (!image ||
        list_holds(environment_value(start->environment, SKIP_VARIABLE), handover->name) ||
        !apptainer_variables_for(start->environment, shim_file, &(struct apptainer_variables){0}))
        return OBSTACLE_CONTAINER;
    if (apptainer_image_is_foreign(start->argv[image])) {
        set_name(handover, start->argv[image]);
        return OBSTACLE_OTHER_MACHINE;
    }
    const char *command = start->argv[image + 1] ? start->argv[image + 1] : "sh";
    struct program program = {.kind = PROGRAM_ABSENT};
    if (apptainer_find_command(start->argv[image], command, path))
        program = program_read(AT_FDCWD, path);
    if (program.kind == PROGRAM_SCRIPT &&
        apptainer_find_command(start->argv[image], program.interpreter, path))
        program = program_read(AT_FDCWD, path);
    if (obstacle_in(&program))
        set_name(handover, path);
    handover->enters_container = !obstacle_in(&program);
    return handover->enters_container ? OBSTACLE_IMAGE : obstacle_in(&program);
}

struct handover handover_judge(const struct start *start, const char *shim_file)
{
    const char *name =
        file_name_of(start->path[0] || !arg_at(start, 0) ? start->path : arg_at(start, 0));
    const char *list = environment_value(start->environment, PRELOAD_VARIABLE);
    size_t length = 0;
    const char *entry = list ? preload_find(list, shim_file, &length) : NULL;
    // It would list the shim among a program's libraries, and runs none.
    if (strcmp(name, "ldd") == 0 ||
        environment_value(start->environment, "LD_TRACE_LOADED_OBJECTS"))
        return (struct handover){.withholds = entry != NULL};

    struct program program = start->searches ? look_up(start->path, start->search_path)
                                             : program_read(start->folder, start->path);

    struct handover handover = {0};
    set_name(&handover, name);
    if (!board_variable_before(start->environment, NULL))
        handover.obstacle = OBSTACLE_ENVIRONMENT_CLEARED;
    else if (!entry)
        handover.obstacle = OBSTACLE_PRELOAD_REPLACED;
    else if (list_holds(KNOWN_LAUNCHERS, name))
        handover.obstacle = obstacle_in_container(start, shim_file, &handover);
    else if (list_holds(environment_value(start->environment, SKIP_VARIABLE), name))
        handover.obstacle = OBSTACLE_SKIPPED;
    else if (!is_readable(entry, length))
        handover.obstacle = OBSTACLE_OTHER_ROOT;
    else if (names_sanitizer(list))
        handover.obstacle = OBSTACLE_SANITIZER;
    else
        handover.obstacle = obstacle_behind(start, program, &handover);

    // A program that is not found here may yet be, once posix_spawn has changed folder.
    handover.withholds = entry && handover.obstacle;
    if (program.kind == PROGRAM_ABSENT)
        handover.obstacle = OBSTACLE_NONE;
    else if (!handover.obstacle && list_holds(MOUNTERS, name))
        handover.obstacle = OBSTACLE_NEW_MOUNTS;
    return handover;
}
