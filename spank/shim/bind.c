// SPDX-License-Identifier: GPL-2.0-or-later
// Sends each loaded object's calls to MPI through a wrapper, by rewriting its imports. The shim
// exports no MPI name, so every call still ends where the dynamic linker would have sent it, and a
// program that probes for MPI finds only what is really there.
#include "schema/board_file.h"
#include "spank/shim/kokkos_offer.h"
#include "spank/shim/objects.h"
#include "spank/shim/symbol.h"
#include "spank/shim/wrappers.h"

// The dynamic linker runs one object's initialisers at a time, which serialises this file.
static struct {
    unsigned long long loads_seen;
    size_t initial_count; // objects loaded with the program, whose order is their lookup order
    bool met_mpi;
    atomic_flag busy;
} binding = {.busy = ATOMIC_FLAG_INIT};

struct definitions {
    const char *name;
    uintptr_t first;
    unsigned count;
    bool any_late;
};

static bool count_definition(const struct object *object, void *context)
{
    struct definitions *found = context;
    uintptr_t address = object_lookup(object, found->name);
    if (address) {
        if (found->count++ == 0)
            found->first = address;
        found->any_late |= object->index >= binding.initial_count;
    }
    return false;
}

// Where a call through this import ends; 0 if nowhere, or if only the linker can tell.
static uintptr_t target_of(const struct object *object, const struct import *import)
{
    if (!import->lazy || !object_holds(object, *import->entry))
        return *import->entry;

    struct definitions found = {.name = import->name};
    objects_find(count_definition, &found);
    return found.count == 1 || !found.any_late ? found.first : 0;
}

static bool reaches_for_mpi(const struct object *object, const struct import *import)
{
    (void)object;
    return strncmp(import->name, "PMPI_", 5) == 0 || strncmp(import->name, "pmpi_", 5) == 0 ||
           strncmp(import->name, "ompi_", 5) == 0 || strcmp(import->name, "dlsym") == 0;
}

// An MPI library, a binding to one or a tool in front of one, as opposed to a serial stub.
static bool leads_to_mpi(uintptr_t target)
{
    struct object owner;
    return objects_owner(target, &owner) && !object_holds(&owner, (uintptr_t)&binding) &&
           (object_lookup(&owner, "PMPI_Init") || object_lookup(&owner, "pmpi_init_") ||
            object_find_import(&owner, reaches_for_mpi));
}

static bool is_dlopen(const struct object *object, const struct import *import)
{
    (void)object;
    return strcmp(import->name, "dlopen") == 0;
}

static bool bind_import(const struct object *object, const struct import *import)
{
    if (strcmp(import->name, "getenv") == 0 && object_find_import(object, is_dlopen))
        object_redirect(object, import, (uintptr_t)kokkos_getenv);

    struct symbol symbol;
    if (!symbol_parse(import->name, &symbol))
        return false;

    uintptr_t target = target_of(object, import);
    function wrapper =
        target && leads_to_mpi(target) ? wrapper_for(symbol, (function)target) : NULL;
    if (wrapper)
        object_redirect(object, import, (uintptr_t)wrapper);
    return false;
}

struct census {
    size_t count;
    unsigned long long loads;
};

static bool count_object(const struct object *object, void *context)
{
    *(struct census *)context = (struct census){object->index + 1, object->loads_so_far};
    return object->loads_so_far == binding.loads_seen;
}

static bool bind_object(const struct object *object, void *first_new)
{
    if (object->index >= *(size_t *)first_new)
        object_find_import(object, bind_import);
    return false;
}

__attribute__((constructor)) static void bind_new_objects(void)
{
    // An object linked with -z initfirst gets here before libc has an environment.
    if (!environ || atomic_flag_test_and_set(&binding.busy))
        return;

    int saved_errno = errno;
    struct census census = {0};
    if (!objects_find(count_object, &census)) {
        // New objects are at the end of the list, and binding one twice changes nothing.
        unsigned long long added = census.loads - binding.loads_seen;
        size_t first_new = binding.met_mpi && added < census.count ? census.count - added : 0;
        if (binding.loads_seen == 0)
            binding.initial_count = census.count;
        binding.loads_seen = census.loads;
        binding.met_mpi = objects_lookup("PMPI_Init") && board_variable_before(environ, NULL);
        if (binding.met_mpi)
            objects_find(bind_object, &first_new);
    }
    errno = saved_errno;
    atomic_flag_clear(&binding.busy);
}

// NOLINTBEGIN(bugprone-reserved-identifier)

// Every object linked with glibc's start files calls this hook, if anything defines it, after it is
// relocated and before its constructors. That catches what dlopen brings in without wrapping
// dlopen, which would change whose search path it uses.
__attribute__((visibility("default"))) void __gmon_start__(void)
{
    bind_new_objects();
}

// AddressSanitizer otherwise refuses to start behind a preloaded library. ASAN_OPTIONS is read
// after this, and so stays the user's.
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

// NOLINTEND(bugprone-reserved-identifier)
