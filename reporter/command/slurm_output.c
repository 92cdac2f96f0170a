// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/slurm_output.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reporter/read/slurm/libslurm.h"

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

static void hold_stderr(void)
{
    if (held_fd < 0) {
        held_fd = memfd_create("libslurm", MFD_CLOEXEC);
        (void)atexit(report_fatal_exit);
    }
    if (held_fd >= 0 && ftruncate(held_fd, 0) == 0 && lseek(held_fd, 0, SEEK_SET) == 0) {
        real_stderr = dup(STDERR_FILENO);
        dup2(held_fd, STDERR_FILENO);
    }
}

void slurm_output_hold_back(void)
{
    libslurm_listen((struct libslurm_listener){hold_stderr, release_stderr});
}
