// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/copy/inputs.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "schema/order.h"
#include "schema/part.h"
#include "schema/trace.h"

static const struct {
    const char *suffix;
    const char *start;
    bool in_folders;
} kinds[INPUT_KIND_COUNT] = {
    [INPUT_PART] = {PART_SUFFIX, "WVPART", true},
    [INPUT_TRACE] = {TRACE_SUFFIX, "WVTRACE", true},
    [INPUT_CALIPER] = {".cali", "__rec=", true},
    [INPUT_JSON] = {".json", "{", false},
};

static enum input_kind kind_by_name(const char *name)
{
    enum input_kind kind = 0;
    while (kind < INPUT_KIND_COUNT && !g_str_has_suffix(name, kinds[kind].suffix))
        kind++;
    return kind;
}

static bool add_folder(struct inputs *inputs, const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return FAIL(error, "%s: %s", path, g_strerror(errno));
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(folder));) {
        enum input_kind kind = kind_by_name(name);
        if (name[0] != '.' && kind < INPUT_KIND_COUNT && kinds[kind].in_folders)
            g_ptr_array_add(found, g_build_filename(path, name, NULL));
    }
    g_ptr_array_sort(found, order_texts);
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(inputs->paths[kind_by_name(found->pdata[i])], found->pdata[i]);
    return true;
}

static bool add_file(struct inputs *inputs, const char *path, bool regular, GError **error)
{
    // A pipe cannot be read twice, as a part must be.
    enum input_kind kind = regular ? kind_by_name(path) : INPUT_CALIPER;
    if (kind == INPUT_KIND_COUNT) {
        char start[16] = "";
        FILE *file = fopen(path, "re");
        if (!file)
            return FAIL(error, "%s: %s", path, g_strerror(errno));
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
        for (kind = 0; kind < INPUT_KIND_COUNT && !g_str_has_prefix(start, kinds[kind].start);)
            kind++;
    }
    if (kind == INPUT_KIND_COUNT)
        return FAIL(error, "%s: not a part, a trace, a Caliper trace or workviz's JSON", path);
    g_ptr_array_add(inputs->paths[kind], g_strdup(path));
    return true;
}

bool inputs_find(struct inputs *inputs, const char *const *paths, GError **error)
{
    for (int kind = 0; kind < INPUT_KIND_COUNT; kind++)
        inputs->paths[kind] = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++) {
        struct stat status;
        if (stat(*paths, &status) != 0)
            return FAIL(error, "%s: %s", *paths, g_strerror(errno));
        if (!(S_ISDIR(status.st_mode) ? add_folder(inputs, *paths, error)
                                      : add_file(inputs, *paths, S_ISREG(status.st_mode), error)))
            return false;
    }
    return true;
}

void inputs_clear(struct inputs *inputs)
{
    for (int kind = 0; kind < INPUT_KIND_COUNT; kind++)
        g_clear_pointer(&inputs->paths[kind], g_ptr_array_unref);
}
