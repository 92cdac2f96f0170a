// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/libslurm.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// A copy of libslurm's, which must not take the place of that one.
slurm_conf_t slurm_conf __attribute__((visibility("hidden")));

static void *library;
static int real_stderr = -1; // while libslurm's is held back
static int held_fd = -1;

// Restores standard error, and returns the first complaint held back, or NULL.
static char *release_stderr(void)
{
    char text[1024] = "";
    if (real_stderr < 0)
        return NULL;
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    real_stderr = -1;
    if (pread(held_fd, text, sizeof text - 1, 0) <= 0)
        return NULL;

    // An upgrade can leave the old library beside the new plugins.
    if (strstr(text, "Incompatible Slurm plugin"))
        return g_strdup("its plugins are of another release; " LIBSLURM_REBUILD);
    text[strcspn(text, "\n")] = '\0';
    const char *label = strstr(text, "error: ") ? strstr(text, "error: ") : strstr(text, "fatal: ");
    return g_strdup(label ? label + strlen("error: ") : text);
}

static void report_fatal_exit(void)
{
    if (real_stderr < 0)
        return;
    g_autofree char *cause = release_stderr();
    fprintf(stderr, "workviz: Slurm: %s\n", cause ? cause : "its library ended the program");
    _exit(EXIT_FAILURE);
}

void libslurm_enter(void)
{
    if (held_fd < 0) {
        held_fd = memfd_create("libslurm", MFD_CLOEXEC);
        (void)atexit(report_fatal_exit);
    }
    if (held_fd >= 0 && ftruncate(held_fd, 0) == 0 && lseek(held_fd, 0, SEEK_SET) == 0) {
        real_stderr = dup(STDERR_FILENO);
        dup2(held_fd, STDERR_FILENO);
    }
    errno = 0;
}

bool libslurm_leave(bool succeeded, const char *what, GError **error)
{
    int code = errno;
    g_autofree char *cause = release_stderr();
    if (!succeeded)
        error_set(error, "%s: %s", what, cause ? cause : slurm_strerror(code));
    errno = code;
    return succeeded;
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
    g_assert(library);
    void *address = dlsym(library, name);
    if (!address) {
        g_free(release_stderr());
        fprintf(stderr, "workviz: %s; " LIBSLURM_REBUILD "\n", dlerror());
        exit(EXIT_FAILURE);
    }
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
