// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/world.h"

#include <string.h>

#include "schema/abi/obstacle.h"
#include "spank/shim/launch.h"
#include "spank/shim/objects.h"

enum {
    MPICH_COMM_WORLD = 0x44000000,
    STANDARD_ABI_COMM_WORLD = 0x101,
    LIBRARY_VERSION_BYTES = 8192, // the largest MPI_MAX_LIBRARY_VERSION_STRING
};

// The MPI that this process has started. Each question goes to that object itself, as a layer in
// front of it may have another ABI.
static struct object library;
static uintptr_t world; // MPI_COMM_WORLD in its ABI; 0 until it is found

// Handles that the program holds are the library's only if no layer translates them.
static bool own_handles;

static function named(const char *name)
{
    return (function)object_lookup(&library, name);
}

static bool is_initialised(void)
{
    int (*initialised)(int *) = (int (*)(int *))named("PMPI_Initialized");
    int flag = 0;
    return initialised && initialised(&flag) == 0 && flag;
}

static bool has_standard_abi(void)
{
    int (*abi_version)(int *, int *) = (int (*)(int *, int *))named("PMPI_Abi_get_version");
    int major = -1;
    int minor = -1;
    return abi_version && abi_version(&major, &minor) == 0 && major >= 1;
}

// A wrong guess would abort the program, so an ABI is known by a name that its mpi.h binds
// programs to. MPICH's has MPIR_Dup_fn for MPI_DUP_FN; so had MPICH 1, with other handles.
static uintptr_t world_handle(void)
{
    if (has_standard_abi())
        return STANDARD_ABI_COMM_WORLD;
    if (named("ompi_mpi_comm_world"))
        return objects_lookup("ompi_mpi_comm_world"); // the program may hold the copy in use
    return named("MPIR_Dup_fn") && named("PMPI_Get_library_version") ? MPICH_COMM_WORLD : 0;
}

struct search {
    bool by_session;
    struct object first; // that has started, whatever its ABI
};

static bool is_known_mpi(const struct object *object, void *context)
{
    struct search *search = context;
    library = *object;
    if (!named("PMPI_Comm_rank") || !(search->by_session || is_initialised()))
        return false;
    if (!search->first.path)
        search->first = *object;
    world = world_handle();
    return world != 0;
}

// By the first line of its version, or else by its file.
static void note_unknown_mpi(void)
{
    char version[LIBRARY_VERSION_BYTES + 1] = "";
    int (*library_version)(char *, int *) =
        (int (*)(char *, int *))named("PMPI_Get_library_version");
    if (library_version)
        library_version(version, &(int){0});
    version[strcspn(version, "\n")] = '\0';
    const char *slash = strrchr(library.path, '/');
    obstacle_note_here(OBSTACLE_UNKNOWN_MPI, version[0] ? version : slash ? slash + 1 : NULL);
}

static bool find_library(bool by_session)
{
    struct search search = {.by_session = by_session};
    if (objects_find(is_known_mpi, &search))
        return true;
    library = search.first;
    if (library.path)
        note_unknown_mpi();
    return false;
}

static bool ask(const char *name, uintptr_t handle, uint32_t *answer)
{
    int (*query)(uintptr_t, int *) = (int (*)(uintptr_t, int *))named(name);
    int value = -1;
    if (!query || !handle || query(handle, &value) != 0 || value < 0)
        return false;
    *answer = (uint32_t)value;
    return true;
}

// Fortran's handle as C has it; 0 if that cannot be known.
static uintptr_t from_fortran(int handle, const char *f2c, const char *fromint)
{
    if (world == MPICH_COMM_WORLD)
        return (unsigned)handle;
    uintptr_t (*convert)(int) =
        (uintptr_t(*)(int))named(world == STANDARD_ABI_COMM_WORLD ? fromint : f2c);
    return convert ? convert(handle) : 0;
}

// The handle that MPI_Session_init wrote, as C has it.
static uintptr_t session_handle(struct session session)
{
    if (session.fortran || world == MPICH_COMM_WORLD)
        return from_fortran(*(const int *)session.handle, "PMPI_Session_f2c",
                            "PMPI_Session_fromint");
    return *(const uintptr_t *)session.handle;
}

// These calls are all local.
static bool ask_session(struct slot_head *head, uintptr_t session)
{
    int (*group_of)(uintptr_t, const char *, uintptr_t *) =
        (int (*)(uintptr_t, const char *, uintptr_t *))named("PMPI_Group_from_session_pset");
    int (*release)(uintptr_t *) = (int (*)(uintptr_t *))named("PMPI_Group_free");
    uintptr_t group = 0; // wide enough for every ABI's handle
    if (!session || !group_of || !release || group_of(session, "mpi://WORLD", &group) != 0)
        return false;
    bool known = ask("PMPI_Group_rank", group, &head->rank) &&
                 ask("PMPI_Group_size", group, &head->world_size);
    release(&group);
    return known;
}

bool world_identify(struct slot_head *head, struct session session)
{
    head->launch = launch_identify();
    if (!find_library(session.handle != NULL))
        return false;
    own_handles = objects_lookup("PMPI_Comm_rank") == (uintptr_t)named("PMPI_Comm_rank");
    if (session.handle)
        return own_handles && ask_session(head, session_handle(session));
    return ask("PMPI_Comm_rank", world, &head->rank) &&
           ask("PMPI_Comm_size", world, &head->world_size);
}

bool world_has_started(void)
{
    struct search search = {0};
    objects_find(is_known_mpi, &search);
    return search.first.path != NULL;
}

uint32_t world_size_of(uintptr_t communicator, bool fortran)
{
    if (!own_handles)
        return 0;
    if (fortran)
        communicator =
            from_fortran(*(const int *)communicator, "PMPI_Comm_f2c", "PMPI_Comm_fromint");
    uint32_t size = 0;
    uint32_t is_inter = 0;
    return ask("PMPI_Comm_size", communicator, &size) &&
                   ask("PMPI_Comm_test_inter", communicator, &is_inter) && !is_inter
               ? size
               : 0;
}
