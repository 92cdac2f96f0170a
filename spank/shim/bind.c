// SPDX-License-Identifier: GPL-2.0-or-later
// Sends each loaded object's calls to MPI through a wrapper, by rewriting its imports. The shim
// exports no MPI name, so every call still ends where the dynamic linker would have sent it, and a
// program that probes for MPI finds only what is really there.
#include "schema/abi/board_file.h"
#include "spank/shim/addresses.h"
#include "spank/shim/escape.h"
#include "spank/shim/gomp.h"
#include "spank/shim/kokkos_offer.h"
#include "spank/shim/lifecycle.h"
#include "spank/shim/objects.h"
#include "spank/shim/sleeps.h"
#include "spank/shim/symbol.h"
#include "spank/shim/wrappers.h"

// The dynamic linker runs one object's initialisers at a time, which serialises this file.
static struct {
    unsigned long long loads_seen;
    size_t initial_count; // objects loaded with the program, whose order is their lookup order
    bool found_mpi;
    bool found_openmp;
    bool uses_dlsym; // so the program may compare a PMPI_ function's address with another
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
    if (import->kind != IMPORT_CALL || !object_holds(object, *import->entry))
        return *import->entry;

    struct definitions found = {.name = import->name};
    objects_find(count_definition, &found);
    return found.count == 1 || !found.any_late ? found.first : 0;
}

static bool is_named(const struct object *object, const struct import *import, void *name)
{
    (void)object;
    return strcmp(import->name, name) == 0;
}

static bool could_call_mpi(const struct object *object, const struct import *import, void *unused)
{
    (void)unused;
    return strncmp(import->name, "PMPI_", 5) == 0 || strncmp(import->name, "pmpi_", 5) == 0 ||
           strncmp(import->name, "ompi_", 5) == 0 || is_named(object, import, "dlsym");
}

static bool is_mpi(const struct object *object)
{
    return object_lookup(object, "PMPI_Init") || object_lookup(object, "pmpi_init_") ||
           object_lookup(object, "pmpi_init_f08_");
}

// An MPI library, a binding to one or a tool in front of one, as opposed to a serial stub.
static bool leads_to_mpi(const struct object *owner)
{
    return !object_holds(owner, (uintptr_t)&binding) &&
           (is_mpi(owner) || object_find_import(owner, could_call_mpi, NULL));
}

static void bind_call(const struct object *object, const struct import *import,
                      struct symbol symbol)
{
    // MPI's calls to itself are not the program's. Nor are those of a tool in a library, which is
    // measured from above; but a tool inside the program has callers that import nothing.
    if (symbol.profiling && (is_mpi(object) || (import->kind == IMPORT_CALL &&
                                                address_publish(object, import->name + 1, symbol))))
        return;

    struct object owner;
    uintptr_t target = target_of(object, import);
    if (!objects_owner(target, &owner) || !leads_to_mpi(&owner))
        return;
    if (import->kind != IMPORT_CALL) {
        address_replace(object, import, &owner, symbol);
        return;
    }
    function wrapper = wrapper_for(symbol, (function)target);
    if (wrapper)
        object_redirect(object, import, (uintptr_t)wrapper);
}

// The addresses of these stay as they are in variables, which a program is likelier to compare.
static void bind_libc_call(const struct object *object, const struct import *import)
{
    // Most imports are C++'s, and a large program has a hundred thousand.
    if (import->name[0] == '_' && import->name[1] == 'Z')
        return;
    function stand_in = NULL;
    if (is_named(object, import, "getenv") && object_find_import(object, is_named, "dlopen"))
        stand_in = (function)kokkos_getenv;
    uintptr_t jump = escape_knows(import->name) ? target_of(object, import) : 0;
    if (jump)
        stand_in = escape_wrapper_for(import->name, (function)jump);
    uintptr_t sleeper =
        sleeps_knows(import->name) && import->kind == IMPORT_CALL ? target_of(object, import) : 0;
    if (sleeper)
        stand_in = sleeps_wrapper_for(import->name, (function)sleeper);
    if (stand_in)
        object_redirect(object, import, (uintptr_t)stand_in);
}

static bool bind_import(const struct object *object, const struct import *import, void *calls_mpi)
{
    struct symbol symbol;
    if (import->kind == IMPORT_COPY)
        return false;
    if (symbol_parse(import->name, &symbol)) {
        *(bool *)calls_mpi = true;
        bind_call(object, import, symbol);
        return false;
    }
    address_bind_dladdr(object, import);
    if (import->kind != IMPORT_POINTER)
        bind_libc_call(object, import);
    return false;
}

// LLVM's runtime has GCC's names too, but is followed as a tool. What GCC built before 4.9 starts
// its regions in a way that is not followed, and may ask for older versions of the locks.
static bool bind_gomp_call(const struct object *object, const struct import *import, void *unused)
{
    (void)unused;
    struct object runtime;
    uintptr_t target =
        import->kind <= IMPORT_ADDRESS && gomp_knows(import->name) ? target_of(object, import) : 0;
    if (!target || !objects_owner(target, &runtime) || runtime.base == object->base ||
        object_lookup(&runtime, "__kmpc_fork_call") ||
        object_find_import(object, is_named, "GOMP_parallel_start"))
        return false;
    function wrapper = gomp_wrapper_for(import->name, &runtime, (function)target);
    if (wrapper)
        object_redirect(object, import, (uintptr_t)wrapper);
    return false;
}

static bool bind_gomp_calls(const struct object *object, void *first_new)
{
    if (object->index >= *(size_t *)first_new)
        object_find_import(object, bind_gomp_call, NULL);
    return false;
}

struct object_count {
    size_t count;
    unsigned long long loads;
};

static bool count_object(const struct object *object, void *context)
{
    *(struct object_count *)context =
        (struct object_count){object->index + 1, object->loads_so_far};
    return object->loads_so_far == binding.loads_seen;
}

static bool bind_object(const struct object *object, void *first_new)
{
    if (object->index < *(size_t *)first_new)
        return false;
    bool calls_mpi = false;
    object_find_import(object, bind_import, &calls_mpi);
    if (object->index == 0 || (calls_mpi && !is_mpi(object)))
        binding.uses_dlsym |= object_find_import(object, is_named, "dlsym");
    return false;
}

static bool publish_object(const struct object *object, void *first_new)
{
    if (object->index >= *(size_t *)first_new && object_lookup(object, "PMPI_Init"))
        address_publish_all(object, binding.uses_dlsym);
    return false;
}

// Imports come first, so that they are sure of a wrapper.
static void bind_from(size_t first_new)
{
    bool used_dlsym = binding.uses_dlsym;
    address_publish_dladdr();
    objects_find(bind_object, &first_new);
    if (binding.uses_dlsym != used_dlsym)
        first_new = 0;
    objects_find(publish_object, &first_new);
}

__attribute__((constructor)) static void bind_new_objects(void)
{
    // An object linked with -z initfirst gets here before libc has an environment.
    if (!environ || atomic_flag_test_and_set(&binding.busy))
        return;

    int saved_errno = errno;
    struct object_count objects = {0};
    if (!objects_find(count_object, &objects)) {
        // New objects are at the end of the list, and binding one twice changes nothing.
        unsigned long long added = objects.loads - binding.loads_seen;
        size_t first_new = added < objects.count ? objects.count - added : 0;
        if (binding.loads_seen == 0)
            binding.initial_count = objects.count;
        binding.loads_seen = objects.loads;
        size_t first_for_mpi = binding.found_mpi ? first_new : 0;
        binding.found_mpi = objects_lookup("PMPI_Init") && lifecycle_is_wanted();
        if (binding.found_mpi)
            bind_from(first_for_mpi);
        binding.found_openmp = binding.found_openmp ||
                               (objects_lookup("GOMP_parallel") && lifecycle_follows_threads());
        if (binding.found_openmp)
            objects_find(bind_gomp_calls, &first_new);
    }
    errno = saved_errno;
    atomic_flag_clear(&binding.busy);
}

// NOLINTBEGIN(clang-diagnostic-reserved-identifier)

// Every object linked with glibc's start files calls this hook, if anything defines it, after it is
// relocated and before its constructors. That catches what dlopen brings in without wrapping
// dlopen, which would change whose search path it uses.
__attribute__((visibility("default"))) void __gmon_start__(void)
{
    bind_new_objects();
}

// For a program that was handed the shim unseen: AddressSanitizer otherwise refuses to start behind
// a preloaded library. ASAN_OPTIONS is read after this, and so stays the user's.
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

// NOLINTEND(clang-diagnostic-reserved-identifier)
