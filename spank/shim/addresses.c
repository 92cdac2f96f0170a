// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/addresses.h"

#include <dlfcn.h>
#include <string.h>

#include "spank/shim/wrappers.h"

bool address_publish(const struct object *library, const char *name, struct symbol symbol)
{
    // The executable takes the addresses of its own functions without asking anyone.
    uintptr_t address = library->index > 0 ? object_lookup(library, name) : 0;
    function wrapper =
        object_holds(library, address) ? wrapper_for(symbol, (function)address) : NULL;
    if (wrapper)
        object_redefine(library, name, (uintptr_t)wrapper);
    return address != 0;
}

void address_publish_all(const struct object *library, bool profiling)
{
    for (enum call call = 0; call < CALL_COUNT; call++) {
        char name[64] = "P";
        size_t length = 1 + strlen(call_name(call));
        memmove(name + 1, call_name(call), length);
        for (int large = 0; large < 2; large++) {
            address_publish(library, name + 1, (struct symbol){.call = call});
            if (profiling)
                address_publish(library, name, (struct symbol){.call = call});
            memmove(name + length, "_c", sizeof "_c");
        }
    }
}

struct change {
    const struct object *library;
    uintptr_t *variable;
    uintptr_t before;
};

static bool change_copy(const struct object *executable, const struct import *copy, void *context)
{
    const struct change *change = context;
    uintptr_t original = copy->kind == IMPORT_COPY ? object_lookup(change->library, copy->name) : 0;
    uintptr_t offset = (uintptr_t)change->variable - original;
    if (!original || offset >= copy->bytes)
        return false;
    struct import in_copy = {.entry = (uintptr_t *)((uintptr_t)copy->entry + offset)};
    return *in_copy.entry == change->before &&
           object_redirect(executable, &in_copy, *change->variable);
}

static bool change_copies(const struct object *executable, void *change)
{
    object_find_import(executable, change_copy, change);
    return true; // it comes first, and no other object has copies
}

void address_replace(const struct object *object, const struct import *import,
                     const struct object *owner, struct symbol symbol)
{
    address_publish(owner, import->name, symbol);
    uintptr_t before = *import->entry;
    uintptr_t wrapper = object_lookup(owner, import->name);
    if ((uintptr_t)wrapper_target((function)wrapper) == before &&
        object_redirect(object, import, wrapper) && import->kind == IMPORT_POINTER)
        objects_find(change_copies, &(struct change){object, import->entry, before});
}

static __typeof__(&dladdr1) libc_dladdr1;

static int our_dladdr1(const void *address, Dl_info *info, void **more, int flags)
{
    uintptr_t target = (uintptr_t)wrapper_target((function)address);
    int found = libc_dladdr1(target ? (const void *)target : address, info, more, flags);
    struct object owner;
    if (found && target && objects_owner(target, &owner)) {
        info->dli_sname = object_name_at(&owner, target, (uintptr_t)address);
        info->dli_saddr = (void *)address;
    }
    return found;
}

static int our_dladdr(const void *address, Dl_info *info)
{
    return our_dladdr1(address, info, NULL, 0);
}

void address_publish_dladdr(void)
{
    struct object libc;
    if (libc_dladdr1 || !objects_owner(objects_lookup("dladdr1"), &libc))
        return;
    libc_dladdr1 = (__typeof__(&dladdr1))object_lookup(&libc, "dladdr1");
    object_redefine(&libc, "dladdr", (uintptr_t)our_dladdr);
    object_redefine(&libc, "dladdr1", (uintptr_t)our_dladdr1);
}

void address_bind_dladdr(const struct object *object, const struct import *import)
{
    if (libc_dladdr1 && strcmp(import->name, "dladdr") == 0)
        object_redirect(object, import, (uintptr_t)our_dladdr);
    else if (libc_dladdr1 && strcmp(import->name, "dladdr1") == 0)
        object_redirect(object, import, (uintptr_t)our_dladdr1);
}
