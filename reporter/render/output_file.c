// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/output_file.h"

#include <errno.h>

bool output_file_write(const char *path, void (*write)(const void *data, FILE *out),
                       const void *data, GError **error)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return FAIL(error, "%s: %s", path, g_strerror(errno));
    write(data, out);
    bool sound = !ferror(out);
    return (fclose(out) == 0 && sound) || FAIL(error, "%s: %s", path, g_strerror(errno));
}
