// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/settings.h"

#include <stdbool.h>
#include <string.h>

#include "schema/ticket.h"

static const char *value_of(const char *argument, const char *key)
{
    size_t length = strlen(key);
    return strncmp(argument, key, length) == 0 ? argument + length : NULL;
}

static bool apply(struct settings *settings, const char *argument)
{
    const char *value = value_of(argument, "default=");
    if (value) {
        settings->default_mode = mode_parse(value);
        return settings->default_mode != MODE_INVALID;
    }
    value = value_of(argument, "run_dir=");
    if (value) {
        settings->run_dir = value;
        return value[0] == '/';
    }
    value = value_of(argument, "shim=");
    if (value) {
        settings->shim = value;
        return value[0] == '/' && !strchr(value, ':');
    }
    return false;
}

const char *settings_parse(struct settings *settings, int argc, char **argv)
{
    *settings = (struct settings){
        .default_mode = MODE_OFF,
        .run_dir = DEFAULT_RUN_DIR,
        .shim = PKGLIBDIR "/libworkviz-shim.so",
    };
    for (int i = 0; i < argc; i++)
        if (!apply(settings, argv[i]))
            return argv[i];
    return NULL;
}
