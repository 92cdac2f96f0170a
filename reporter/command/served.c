// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/served.h"

#include <pwd.h>
#include <stdint.h>
#include <stdlib.h>

const char *served_viewer(void)
{
    const char *viewer = g_getenv(VIEWER_VARIABLE);
    const struct passwd *entry =
        viewer && viewer[0] == '#' ? getpwuid((uid_t)strtoul(viewer + 1, NULL, 10)) : NULL;
    return g_intern_string(entry ? entry->pw_name : viewer);
}

bool served_uid(const char *user, uid_t *uid)
{
    guint64 number = 0;
    bool is_number = g_ascii_string_to_unsigned(user, 10, 0, UINT32_MAX - 1, &number, NULL);
    const struct passwd *entry = is_number ? NULL : getpwnam(user);
    *uid = entry ? entry->pw_uid : (uid_t)number;
    return is_number || entry;
}

enum served_option served_option(const char *name)
{
    static const char *const texts[] = {"month",         "start",     "end",     "account",
                                        "user",          "partition", "qos",     "application",
                                        "unit",          "by",        "level",   "cores-per-node",
                                        "gpus-per-node", "max-watts", "finding", "sort",
                                        "limit",         "format",    "attempt", NULL};
    if (g_strv_contains((const char *[]){"allusers", "anonymise", NULL}, name))
        return OPTION_OF_FLAG;
    return g_strv_contains(texts, name) ? OPTION_OF_TEXT : OPTION_REFUSED;
}

char *served_payload(const char *address)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, address, -1);
    return g_strconcat("workviz ", hash, NULL);
}

void address_add(GString *address, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(address, "%c%s=", strchr(address->str, '?') ? '&' : '?', name);
    g_string_append_uri_escaped(address, value, ",:", false);
}
