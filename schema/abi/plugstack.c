// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/plugstack.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "schema/abi/calls.h"
#include "schema/abi/preload.h"
#include "schema/abi/ticket.h"

enum mode mode_parse(const char *word)
{
    if (strcasecmp(word, "on") == 0)
        return MODE_ON;
    if (strcasecmp(word, "off") == 0)
        return MODE_OFF;
    return strcasecmp(word, "trace") == 0 ? MODE_TRACE : MODE_INVALID;
}

bool settings_number(const char *text, unsigned most, unsigned *number)
{
    char *end = NULL;
    unsigned long value = strtoul(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || value > most)
        return false;
    *number = (unsigned)value;
    return true;
}

// If the argument has this key, points `value` at the rest.
static bool takes(const char *argument, const char *key, const char **value)
{
    size_t length = strlen(key);
    if (strncmp(argument, key, length) != 0)
        return false;
    *value = argument + length;
    return true;
}

static bool apply(struct settings *settings, const char *argument)
{
    const char *value = NULL;
    if (takes(argument, "default=", &value)) {
        settings->default_mode = mode_parse(value);
        return settings->default_mode == MODE_ON || settings->default_mode == MODE_OFF;
    }
    if (takes(argument, "run_dir=", &settings->run_dir))
        return settings->run_dir[0] == '/';
    if (takes(argument, "shim=", &settings->shim))
        return settings->shim[0] == '/' && !strchr(settings->shim, ':');
    if (takes(argument, "command=", &settings->command))
        return settings->command[0] == '/';
    if (takes(argument, "report=", &value)) {
        settings->closing = strcasecmp(value, "all") == 0    ? CLOSING_ALL
                            : strcasecmp(value, "none") == 0 ? CLOSING_NONE
                                                             : CLOSING_ASKED;
        return settings->closing != CLOSING_ASKED || strcasecmp(value, "asked") == 0;
    }
    if (takes(argument, "most_steps=", &value))
        return settings_number(value, INT_MAX, &settings->most_steps);
    if (takes(argument, "wait=", &value))
        return settings_number(value, MOST_WAIT_SECONDS, &settings->wait_seconds);
    if (takes(argument, "leave_out=", &settings->leave_out))
        return call_groups_parse(settings->leave_out, &(uint32_t){0});
    return takes(argument, "partitions=", &settings->partitions) ||
           takes(argument, "accounts=", &settings->accounts) ||
           takes(argument, "executables=", &settings->executables) ||
           takes(argument, "skip=", &settings->skip);
}

const char *settings_parse(struct settings *settings, int argc, char **argv)
{
    *settings = (struct settings){
        .default_mode = MODE_OFF,
        .run_dir = DEFAULT_RUN_DIR,
        .shim = PKGLIBDIR "/" SHIM_FILE,
        .command = BINDIR "/workviz",
        .most_steps = 4096,
        .wait_seconds = USUAL_WAIT_SECONDS,
    };
    for (int i = 0; i < argc; i++)
        if (!apply(settings, argv[i]))
            return argv[i];
    return NULL;
}

bool settings_allow(const char *list, const char *name)
{
    bool any_wanted = false;
    bool wanted = false;
    while (list && *list) {
        char pattern[NAME_MAX + 1];
        bool bars = *list == '!';
        list += bars;
        size_t length = strcspn(list, ",");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, list);
        list += length + (list[length] == ',');

        bool matches = fnmatch(pattern, name, 0) == 0;
        if (bars && matches)
            return false;
        any_wanted |= !bars;
        wanted |= matches;
    }
    return wanted || !any_wanted;
}
