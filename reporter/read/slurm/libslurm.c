// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/libslurm.h"

#include <dlfcn.h>
#include <errno.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

// A copy of libslurm's, which must not take the place of that one.
slurm_conf_t slurm_conf __attribute__((visibility("hidden")));

static void *library;
static struct libslurm_listener the_listener;

void libslurm_listen(struct libslurm_listener listener)
{
    the_listener = listener;
}

void libslurm_enter(void)
{
    if (the_listener.before)
        the_listener.before();
    errno = 0;
}

// Most failures are of a daemon that is down or busy.
static enum error_code code_of(int cause)
{
    if (cause == ESLURM_ACCESS_DENIED || cause == SLURM_PROTOCOL_AUTHENTICATION_ERROR)
        return ERROR_DENIED;
    if (cause == ESLURM_DB_QUERY_TOO_WIDE || cause == ESLURM_RESULT_TOO_LARGE)
        return ERROR_TOO_LARGE;
    return cause == SLURM_PROTOCOL_VERSION_ERROR ? ERROR_UNSUPPORTED : ERROR_PASSING;
}

bool libslurm_leave(bool succeeded, const char *what, GError **error)
{
    int cause = errno;
    g_autofree char *complaint = the_listener.after ? the_listener.after() : NULL;
    return succeeded || FAIL_AS(error, code_of(cause), "%s: %s", what,
                                complaint ? complaint : slurm_strerror(cause));
}

bool libslurm_load(GError **error)
{
    // Slurm's plugins take its symbols from the program.
    if (!library)
        library = dlopen(LIBSLURM_FILE, RTLD_LAZY | RTLD_GLOBAL);
    return library || FAIL(error, "%s; " LIBSLURM_REBUILD, dlerror());
}

void *libslurm_symbol(const char *name)
{
    void *address = library ? dlsym(library, name) : NULL;
    g_assert(address); // it was in the headers of this very soname
    return address;
}

bool libslurm_start(GError **error)
{
    static bool started;
    if (started)
        return true;
    if (!libslurm_load(error))
        return false;

    // libslurm would wait a minute for the file to appear.
    const char *path = g_getenv("SLURM_CONF");
    if (path && access(path, R_OK) != 0)
        return FAIL(error, "SLURM_CONF: %s: %s", path, g_strerror(errno));
    libslurm_enter();
    slurm_init(NULL);
    slurm_conf = *(const slurm_conf_t *)libslurm_symbol("slurm_conf");
    started = true;
    return libslurm_leave(true, NULL, NULL);
}

// libslurm exports it, and its headers do not declare it.
bool libslurm_parse_time(const char *text, int64_t *time)
{
    time_t (*parse)(const char *text, int past) =
        libslurm_load(NULL) ? dlsym(library, "slurm_parse_time") : NULL;
    if (!parse)
        return false;
    libslurm_enter();
    *time = parse(text, 1);
    return libslurm_leave(*time > 0, "", NULL);
}

SlurmList *libslurm_strings(const char *const *strings, size_t count)
{
    SlurmList *list = slurm_list_create(g_free);
    for (size_t i = 0; i < count; i++)
        slurm_list_append(list, g_strdup(strings[i]));
    return list;
}

struct slurm_release slurm_release_name(uint32_t number)
{
    struct slurm_release release;
    g_snprintf(release.text, sizeof release.text, "%u.%02u", number >> 16 & 255, number >> 8 & 255);
    return release;
}

char *libslurm_conf_path(const char *name)
{
    g_autofree char *folder =
        g_path_get_dirname(slurm_conf.slurm_conf ? slurm_conf.slurm_conf : "/");
    return g_canonicalize_filename(name, g_path_is_absolute(folder) ? folder : NULL);
}
