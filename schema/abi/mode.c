// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/mode.h"

#include <strings.h>

enum mode mode_parse(const char *word)
{
    if (strcasecmp(word, "on") == 0)
        return MODE_ON;
    if (strcasecmp(word, "off") == 0)
        return MODE_OFF;
    if (strcasecmp(word, "trace") == 0)
        return MODE_TRACE;
    return MODE_INVALID;
}
