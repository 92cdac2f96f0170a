// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/world.h"

#include <stdlib.h>
#include <string.h>

#include "schema/instant.h"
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
    static char version[LIBRARY_VERSION_BYTES];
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

static bool ask(const char *name, uintptr_t world, uint32_t *answer)
{
    ask_communicator query = (ask_communicator)objects_lookup(name);
    int value = -1;
    if (!query || query(world, &value) != 0 || value < 0)
        return false;
    *answer = (uint32_t)value;
    return true;
}

static uint64_t launch_hash(void)
{
    static const char variables[][16] = {"PMIX_NAMESPACE", "PMI_JOBID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *name = getenv(variables[i]);
        uint64_t hash = 0;
        for (; name && *name; name++)
            hash = scramble(hash + (unsigned char)*name);
        if (hash)
            return hash;
    }
    return 0;
}

bool world_identify(struct slot_head *head)
{
    uintptr_t world = is_initialised() ? world_handle() : 0;
    head->launch = launch_hash();
    return world && ask("PMPI_Comm_rank", world, &head->rank) &&
           ask("PMPI_Comm_size", world, &head->world_size);
}
