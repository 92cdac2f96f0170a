// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/symbol.h"

#include <string.h>

// Not tolower: the program's locale may fold I differently.
static int fold(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// What follows `prefix` in `text`, whatever its letter case; NULL if it does not start so.
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (fold(*text) != fold(*prefix))
            return NULL;
    return text;
}

static bool is_fortran_suffix(const char *suffix)
{
    static const char modules[][16] = {
        "", "_f08", "_f08ts",
        // Large counts: MPICH's, the standard's, and those of Open MPI's hand-written procedures.
        "_f08_large", "_f08ts_large", "_c_f08", "_c_f08ts", "_f08_c", "_f08ts_c"};
    for (size_t i = 0; i < sizeof modules / sizeof *modules; i++) {
        const char *rest = after(suffix, modules[i]);
        if (rest && (!rest[0] || strcmp(rest, "_") == 0 || strcmp(rest, "__") == 0))
            return true;
    }
    return false;
}

bool symbol_parse(const char *name, struct symbol *symbol)
{
    bool profiling = fold(name[0]) == 'p';
    name += profiling;
    if (!after(name, "mpi_"))
        return false;

    for (enum call call = 0; call < CALL_COUNT; call++) {
        const char *suffix = after(name, call_name(call));
        if (!suffix)
            continue;
        bool fortran = strncmp(name, call_name(call), (size_t)(suffix - name)) != 0;
        if (fortran ? is_fortran_suffix(suffix) : !suffix[0] || strcmp(suffix, "_c") == 0) {
            *symbol = (struct symbol){.call = call, .fortran = fortran, .profiling = profiling};
            return true;
        }
    }
    return false;
}
