// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/environment.h"

#include <stdio.h>
#include <string.h>

#include "schema/board.h"

#define PRELOAD "LD_PRELOAD"
#define PRELOAD_SEPARATORS ": "

// A step whose own list is longer than this is left as it is.
enum { LIST_BYTES = 32 * 1024 };

// Removes the entries whose last component is `file`, and says whether there were any.
static bool remove_entries(char *list, const char *file)
{
    size_t file_length = strlen(file);
    bool removed = false;
    char *entry = list;
    while (*entry) {
        size_t length = strcspn(entry, PRELOAD_SEPARATORS);
        char *next = entry + length + (entry[length] != '\0');
        if (length >= file_length && memcmp(entry + length - file_length, file, file_length) == 0) {
            memmove(entry, next, strlen(next) + 1);
            removed = true;
        } else {
            entry = next;
        }
    }
    if (removed && entry > list && strchr(PRELOAD_SEPARATORS, entry[-1]))
        entry[-1] = '\0';
    return removed;
}

void environment_strip(spank_t spank, const char *shim)
{
    char list[LIST_BYTES];

    spank_unsetenv(spank, BOARD_VARIABLE);
    if (spank_getenv(spank, PRELOAD, list, sizeof list) != ESPANK_SUCCESS ||
        !remove_entries(list, strrchr(shim, '/')))
        return;
    if (list[0])
        spank_setenv(spank, PRELOAD, list, 1);
    else
        spank_unsetenv(spank, PRELOAD);
}

bool environment_inject(spank_t spank, const char *shim, const char *board)
{
    char own[LIST_BYTES] = "";
    char list[LIST_BYTES];

    spank_err_t found = spank_getenv(spank, PRELOAD, own, sizeof own);
    if (found != ESPANK_SUCCESS && found != ESPANK_ENV_NOEXIST)
        return false;
    int length = snprintf(list, sizeof list, "%s%s%s", shim, own[0] ? ":" : "", own);
    return length < LIST_BYTES && spank_setenv(spank, BOARD_VARIABLE, board, 1) == ESPANK_SUCCESS &&
           spank_setenv(spank, PRELOAD, list, 1) == ESPANK_SUCCESS;
}
