// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/copy/inputs.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "schema/abi/copy_order.h"
#include "schema/base/file.h"
#include "schema/base/order.h"
#include "schema/record/own_copy.h"
#include "schema/record/trace.h"

static const struct {
    const char *suffix;
    const char *start;
    bool in_folders;
} kinds[INPUT_KIND_COUNT] = {
    [INPUT_PART] = {PART_SUFFIX, "WVPART", true},
    [INPUT_TRACE] = {TRACE_SUFFIX, "WVTRACE", true},
    [INPUT_CALIPER] = {".cali", "__rec=", true},
    [INPUT_JSON] = {".json", "{", false},
    [INPUT_NO_PART] = {NO_PART_SUFFIX, NULL, true},
    [INPUT_NO_TRACES] = {NO_TRACES_SUFFIX, NULL, true},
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
        return file_fail(error, path, errno);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(folder));) {
        enum input_kind kind = kind_by_name(name);
        if (name[0] != '.' && kind < INPUT_KIND_COUNT && kinds[kind].in_folders)
            g_ptr_array_add(found, g_build_filename(path, name, NULL));
    }
    g_ptr_array_sort(found, order_texts);
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(inputs->paths[kind_by_name(found->pdata[i])], found->pdata[i]);
    for (guint i = 0; i < found->len; i++) {
        struct stat status;
        if (stat(found->pdata[i], &status) == 0 && !S_ISREG(status.st_mode))
            return FAIL(error, "%s: not a regular file", (const char *)found->pdata[i]);
    }
    return true;
}

static enum input_kind kind_by_start(const char *start)
{
    enum input_kind kind = 0;
    while (kind < INPUT_KIND_COUNT &&
           !(kinds[kind].start && g_str_has_prefix(start, kinds[kind].start)))
        kind++;
    return kind;
}

static bool add_file(struct inputs *inputs, const char *path, bool regular, GError **error)
{
    // A pipe cannot be read twice, as a part must be.
    enum input_kind kind = regular ? kind_by_name(path) : INPUT_CALIPER;
    if (kind == INPUT_KIND_COUNT) {
        char start[16] = "";
        FILE *file = fopen(path, "re");
        if (!file)
            return file_fail(error, path, errno);
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
        kind = kind_by_start(start);
    }
    if (kind == INPUT_KIND_COUNT)
        return FAIL_AS(error, ERROR_BAD_INPUT,
                       "%s: not a part, a trace, a Caliper trace or workviz's JSON", path);
    g_ptr_array_add(inputs->paths[kind], g_strdup(path));
    return true;
}

// The names of the folders that a path stands for among the copies; NULL if it names no job.
static GRegex *names_of_job(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *job = g_str_has_prefix(name, COPY_PREFIX) ? name + strlen(COPY_PREFIX) : path;
    if (!g_regex_match_simple("^[0-9]+(_[0-9]+)?(\\.([0-9]+|batch|interactive|\\*))?$", job,
                              G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return NULL;
    int digits = (int)strcspn(job, ".");
    const char *step = job[digits] && job[digits + 1] != '*' ? job + digits + 1 : "[0-9a-z]+";
    g_autofree char *pattern =
        strchr(job, '_')
            ? g_strdup_printf("^" COPY_PREFIX "[0-9]+\\.%s(-[0-9]+)?@%.*s$", step, digits, job)
            : g_strdup_printf("^" COPY_PREFIX "%.*s\\.%s([-@].*)?$", digits, job, step);
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static bool add_job(struct inputs *inputs, const char *path, int cause, GError **error)
{
    g_autoptr(GRegex) names = cause == ENOENT ? names_of_job(path) : NULL;
    g_autofree char *copies = names ? own_copies_folder(g_getenv(COPIES_VARIABLE), NULL) : NULL;
    if (!copies)
        return file_fail(error, path, cause);
    bool found = false;
    g_autoptr(GDir) folders = g_dir_open(copies, 0, NULL);
    for (const char *name; folders && (name = g_dir_read_name(folders));) {
        if (!g_regex_match(names, name, 0, NULL))
            continue;
        g_autofree char *folder = g_build_filename(copies, name, NULL);
        if (!add_folder(inputs, folder, error))
            return false;
        found = true;
    }
    return found ||
           FAIL_AS(error, ERROR_NOT_FOUND, "%s: %s, and %s has no copy of it; try workviz job",
                   path, g_strerror(cause), copies);
}

static bool add_path(struct inputs *inputs, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return add_job(inputs, path, errno, error);
    return S_ISDIR(status.st_mode) ? add_folder(inputs, path, error)
                                   : add_file(inputs, path, S_ISREG(status.st_mode), error);
}

bool inputs_find(struct inputs *inputs, const char *const *paths, GError **error)
{
    for (int kind = 0; kind < INPUT_KIND_COUNT; kind++)
        inputs->paths[kind] = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++)
        if (!add_path(inputs, *paths, error))
            return false;
    return true;
}

char *inputs_unwritten_text(const struct inputs *inputs, enum input_kind kind)
{
    const GPtrArray *notes = inputs->paths[kind];
    if (notes->len == 0)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(notes->pdata[0]);
    g_autofree char *name = g_path_get_basename(notes->pdata[0]);
    *strrchr(name, '.') = '\0';
    const char *number = strrchr(name, '.');
    return g_strdup_printf("%u node%s could not write %s in %s: %s", notes->len,
                           notes->len == 1 ? "" : "s",
                           kind == INPUT_NO_PART ? "your copy" : "all of your traces", folder,
                           g_strerror(number ? (int)strtol(number + 1, NULL, 10) : EIO));
}

void inputs_clear(struct inputs *inputs)
{
    for (int kind = 0; kind < INPUT_KIND_COUNT; kind++)
        g_clear_pointer(&inputs->paths[kind], g_ptr_array_unref);
}
