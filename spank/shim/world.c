// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/world.h"

#include <string.h>

#include "spank/shim/launch.h"
#include "spank/shim/objects.h"

enum {
    MPICH_COMM_WORLD = 0x44000000,
    STANDARD_ABI_COMM_WORLD = 0x101,
    LIBRARY_VERSION_BYTES = 8192, // the largest MPI_MAX_LIBRARY_VERSION_STRING
};

typedef int (*ask_library)(void *, void *);
typedef int (*ask_communicator)(uintptr_t, int *);

static bool is_initialised(void)
{
    int (*initialised)(int *) = (int (*)(int *))objects_lookup("PMPI_Initialized");
    int flag = 0;
    return initialised && initialised(&flag) == 0 && flag;
}

static bool has_standard_abi(void)
{
    ask_library abi_version = (ask_library)objects_lookup("PMPI_Abi_get_version");
    int major = -1;
    int minor = -1;
    return abi_version && abi_version(&major, &minor) == 0 && major >= 1;
}

static bool has_mpich_abi(void)
{
    char version[LIBRARY_VERSION_BYTES];
    ask_library library_version = (ask_library)objects_lookup("PMPI_Get_library_version");
    int length = 0;
    return library_version && library_version(version, &length) == 0 &&
           (strstr(version, "MPICH") || strstr(version, "Intel(R) MPI"));
}

// MPI_COMM_WORLD in this library's ABI, or 0. A wrong guess would abort the program.
static uintptr_t world_handle(void)
{
    if (has_standard_abi())
        return STANDARD_ABI_COMM_WORLD;
    uintptr_t open_mpi = objects_lookup("ompi_mpi_comm_world");
    if (open_mpi)
        return open_mpi;
    return has_mpich_abi() ? MPICH_COMM_WORLD : 0;
}

static bool ask(const char *name, uintptr_t handle, uint32_t *answer)
{
    ask_communicator query = (ask_communicator)objects_lookup(name);
    int value = -1;
    if (!query || query(handle, &value) != 0 || value < 0)
        return false;
    *answer = (uint32_t)value;
    return true;
}

// The handle that MPI_Session_init wrote, as C has it.
static uintptr_t session_handle(struct session session, uintptr_t world)
{
    if (world == MPICH_COMM_WORLD)
        return *(const unsigned *)session.handle;
    if (!session.fortran)
        return *(const uintptr_t *)session.handle;
    uintptr_t (*convert)(int) = (uintptr_t(*)(int))objects_lookup(
        world == STANDARD_ABI_COMM_WORLD ? "PMPI_Session_fromint" : "PMPI_Session_f2c");
    return convert ? convert(*(const int *)session.handle) : 0;
}

// These calls are all local.
static bool ask_session(struct slot_head *head, uintptr_t session)
{
    int (*group_of)(uintptr_t, const char *, uintptr_t *) = (int (*)(
        uintptr_t, const char *, uintptr_t *))objects_lookup("PMPI_Group_from_session_pset");
    int (*release)(uintptr_t *) = (int (*)(uintptr_t *))objects_lookup("PMPI_Group_free");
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
    uintptr_t world = session.handle || is_initialised() ? world_handle() : 0;
    head->launch = launch_identify();
    if (world && session.handle)
        return ask_session(head, session_handle(session, world));
    return world && ask("PMPI_Comm_rank", world, &head->rank) &&
           ask("PMPI_Comm_size", world, &head->world_size);
}
