// SPDX-License-Identifier: GPL-2.0-or-later
// The ELF objects loaded in this process, read directly. dlsym would change what dlerror returns,
// and cannot see into an object that was loaded with local scope.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void (*function)(void);

enum import_kind {
    IMPORT_CALL,    // only jumped through; the linker may not have filled it yet
    IMPORT_ADDRESS, // called through, or read as the function's address
    IMPORT_POINTER, // a variable's initial value
    IMPORT_COPY,    // the executable's own copy of a library's variable
};

// Where the dynamic linker stores what an object takes from another.
struct import {
    const char *name;
    uintptr_t *entry;
    enum import_kind kind;
    size_t bytes; // of a copy
};

struct object {
    const char *path; // empty for the executable
    uintptr_t base;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    size_t index; // in load order
    unsigned long long loads_so_far;
    const ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash;
    const uint32_t *sysv_hash;
    const ElfW(Versym) * versions;
    struct {
        const ElfW(Rela) * begin;
        size_t count;
    } relocations[2];
};

// Visits the objects in load order until `visit` returns true, and says whether it did.
bool objects_find(bool (*visit)(const struct object *, void *), void *context);

// The object whose segments hold an address.
bool objects_owner(uintptr_t address, struct object *owner);

// The first definition of a name in load order, whatever the scope; 0 for none.
uintptr_t objects_lookup(const char *name);

// The address of the function or variable that this object defines under a name; 0 for none.
uintptr_t object_lookup(const struct object *object, const char *name);

// The same for a version of it that is not the default one.
uintptr_t object_lookup_superseded(const struct object *object, const char *name);

// The first name that the object defines at either of two addresses; NULL for none.
const char *object_name_at(const struct object *object, uintptr_t one, uintptr_t other);

bool object_holds(const struct object *object, uintptr_t address);

struct span {
    uintptr_t from;
    uintptr_t to;
};

// From the start of its first executable segment to the end of its last.
struct span object_code(const struct object *object);

// The start of the function that holds an address, by the object's table for unwinding; the address
// itself if there is no such table.
uintptr_t object_function_at(const struct object *object, uintptr_t address);

// Whether a text occurs in the segment that holds `neighbour`.
bool object_has_near(const struct object *object, const void *neighbour, const char *text);

enum { BUILD_ID_BYTES = 2 * 64 + 1 };

// In hexadecimal; empty if the object has none.
void object_build_id(const struct object *object, char text[BUILD_ID_BYTES]);

// Visits the object's imports until `visit` returns true, and says whether it did.
bool object_find_import(const struct object *object,
                        bool (*visit)(const struct object *, const struct import *, void *),
                        void *context);

// Points an import elsewhere, even where the linker has made it read-only.
bool object_redirect(const struct object *object, const struct import *import, uintptr_t target);

// Has all later searches for one of the object's definitions find another address: those of the
// dynamic linker, of dlsym, and of tools that read symbol tables.
bool object_redefine(const struct object *object, const char *name, uintptr_t address);
