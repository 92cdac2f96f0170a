// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/kokkos_offer.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "schema/abi/preload.h"
#include "spank/shim/objects.h"

#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define NEW_VARIABLE "KOKKOS_TOOLS_LIBS"

// Beside the shim. NULL if it is not there, for which Kokkos might abort.
static char *tool_path(void)
{
    static char path[PATH_MAX];
    struct object shim;
    if (!objects_owner((uintptr_t)path, &shim))
        return NULL;
    size_t folder = (size_t)(file_name_of(shim.path) - shim.path);
    if (folder + sizeof KOKKOS_TOOL_FILE > sizeof path)
        return NULL;
    memmove(path, shim.path, folder);
    memmove(path + folder, KOKKOS_TOOL_FILE, sizeof KOKKOS_TOOL_FILE);
    return !strchr(path, ';') && access(path, R_OK) == 0 ? path : NULL;
}

// The name that Kokkos asks for lies among its other texts, which tell its age. One that knows the
// new variable will ask for that too; one that knows no tool settings would fence every kernel.
static bool may_use_old_variable(const char *name)
{
    struct object owner;
    return objects_owner((uintptr_t)name, &owner) && !object_has_near(&owner, name, NEW_VARIABLE) &&
           object_has_near(&owner, name, "tool_settings");
}

static char *offer(const char *name, char *value)
{
    if (value)
        return strcmp(file_name_of(value), SHIM_FILE) == 0 ? tool_path() : value;
    if (getenv(OLD_VARIABLE) || getenv(NEW_VARIABLE))
        return NULL;
    return strcmp(name, NEW_VARIABLE) == 0 || may_use_old_variable(name) ? tool_path() : NULL;
}

char *kokkos_getenv(const char *name)
{
    char *value = getenv(name);
    if (strcmp(name, OLD_VARIABLE) != 0 && strcmp(name, NEW_VARIABLE) != 0)
        return value;
    int saved_errno = errno;
    value = offer(name, value);
    errno = saved_errno;
    return value;
}
