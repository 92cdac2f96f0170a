// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/environment.h"

#include <inttypes.h>
#include <stdio.h>

#include "schema/abi/board_file.h"
#include "schema/abi/preload.h"

// A step whose own list is longer than this is left as it is.
enum { LIST_BYTES = 32 * 1024, NAME_BYTES = 64 };

char **environment_all(spank_t spank)
{
    char **environment = NULL;
    if (spank_context() != S_CTX_REMOTE)
        return environ;
    return spank_get_item(spank, S_JOB_ENV, &environment) == ESPANK_SUCCESS ? environment : NULL;
}

const char *environment_get(spank_t spank, const char *name)
{
    size_t length = strlen(name);
    for (char **entry = environment_all(spank); entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return "";
}

int environment_command(spank_t spank, char ***argv)
{
    int count = 0;
    bool known = spank_get_item(spank, S_JOB_ARGV, &count, argv) == ESPANK_SUCCESS;
    return known && count > 0 && *argv && **argv ? count : 0;
}

const char *environment_container(spank_t spank)
{
    static const char *const pyxis[] = {"_SLURM_SPANK_OPTION_pyxis_container_image",
                                        "_SLURM_SPANK_OPTION_pyxis_container_name",
                                        "PYXIS_CONTAINER_IMAGE", "PYXIS_CONTAINER_NAME"};
    for (size_t i = 0; i < sizeof pyxis / sizeof *pyxis; i++)
        if (*environment_get(spank, pyxis[i]))
            return "pyxis";
    return *environment_get(spank, "SLURM_CONTAINER") ? "Slurm's --container" : NULL;
}

void environment_strip(spank_t spank, const char *shim)
{
    enum { MOST_BOARDS = 64 };
    for (int i = 0; i < MOST_BOARDS; i++) {
        char name[NAME_BYTES];
        const char *entry = board_variable_before(environment_all(spank), NULL);
        if (!entry)
            break;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(entry, "="), entry);
        spank_unsetenv(spank, name);
    }
    spank_unsetenv(spank, DIRECTORY_VARIABLE);
    environment_remove_shim(spank, shim);
}

void environment_remove_shim(spank_t spank, const char *shim)
{
    char list[LIST_BYTES];
    if (spank_getenv(spank, PRELOAD_VARIABLE, list, sizeof list) != ESPANK_SUCCESS ||
        !preload_remove(list, file_name_of(shim)))
        return;
    if (list[0])
        spank_setenv(spank, PRELOAD_VARIABLE, list, 1);
    else
        spank_unsetenv(spank, PRELOAD_VARIABLE);
}

// Puts an item before those that a variable holds, unless it is there already.
static bool prepend(spank_t spank, const char *name, const char *item, const char *separator)
{
    char list[LIST_BYTES];
    const char *own = environment_get(spank, name);
    if (strncmp(own, item, strlen(item)) == 0)
        return true;
    return snprintf(list, sizeof list, "%s%s%s", item, own[0] ? separator : "", own) < LIST_BYTES &&
           spank_setenv(spank, name, list, 1) == ESPANK_SUCCESS;
}

bool environment_set_variables(spank_t spank, const struct settings *settings,
                               const struct step_files *files)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, BOARD_VARIABLE "%" PRId64, files->ticket.opened_ns);
    if (settings->leave_out) // unless the user has chosen
        spank_setenv(spank, LEAVE_OUT_VARIABLE, settings->leave_out, 0);
    return (!settings->skip || prepend(spank, SKIP_VARIABLE, settings->skip, ",")) &&
           spank_setenv(spank, name, files->board_path, 1) == ESPANK_SUCCESS;
}

bool environment_add_shim(spank_t spank, const char *shim)
{
    return prepend(spank, PRELOAD_VARIABLE, shim, ":");
}
