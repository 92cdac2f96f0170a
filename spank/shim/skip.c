// SPDX-License-Identifier: GPL-2.0-or-later
// Takes the shim out of a container launcher's environment. Inside the container the dynamic linker
// would not find it, and would say so at the start of every program.
#include <stdlib.h>
#include <sys/auxv.h>

#include "schema/preload.h"

__attribute__((constructor)) static void leave_launchers(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    const char *name = path ? file_name_of(path) : "";
    if (!list_holds(KNOWN_LAUNCHERS, name) && !list_holds(getenv(SKIP_VARIABLE), name))
        return;
    // In place, because Go's runtime reads the environment that the kernel gave.
    char *list = getenv(PRELOAD_VARIABLE);
    if (list)
        preload_remove(list, SHIM_FILE);
}
