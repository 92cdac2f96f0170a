// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "reporter/doctor/checkup.h"
#include "reporter/read/slurm/libslurm.h"
#include "schema/abi/drops.h"
#include "schema/base/clock_error.h"
#include "schema/base/file.h"
#include "schema/record/part.h"

#define START_NODE "systemctl enable --now workviz-node"

enum { SHIP_LATE_SECONDS = 600, FAULT_RECENT_SECONDS = 24 * 3600, MOST_CLOCK_ERROR_MS = 50 };

// A folder that workviz-node makes, and that must have none of the `barred` permissions.
static bool check_folder(struct checkup *checkup, const char *topic, const char *path, mode_t mode,
                         mode_t barred)
{
    struct stat status;
    struct statvfs space;
    g_autofree char *mend = g_strdup_printf("give it to slurmd's user, with mode %o", mode);
    if (stat(path, &status) != 0 || statvfs(path, &space) != 0) {
        checkup_fail(checkup, topic, START_NODE ", which makes it", "%s: %s", path,
                     g_strerror(errno));
        return false;
    }
    double free_mib = (double)space.f_bavail * (double)space.f_frsize / (1024 * 1024);
    if (status.st_mode & barred || (status.st_mode & mode) != mode ||
        (slurm_conf.slurm_conf && status.st_uid != slurm_conf.slurmd_user_id))
        checkup_fail(checkup, topic, mend, "%s belongs to user %u and has mode %03o", path,
                     status.st_uid, status.st_mode & 0777);
    else if (space.f_bavail < space.f_blocks / 10 && free_mib < 1024)
        checkup_fail(checkup, topic, "make room, or enlarge its file system",
                     "%s has only %.0f MiB free", path, free_mib);
    else
        checkup_ok(topic, "%s, with %.0f MiB free", path, free_mib);

    struct drops drops = drops_read(path);
    if (drops.count > 0)
        checkup_warn(checkup, topic,
                     "see why workviz-node did not empty it; then remove its file '" DROPS_FILE "'",
                     "%s has had no room for %" G_GINT64_FORMAT " steps", path, drops.count);
    return true;
}

static void check_daemon(struct checkup *checkup, const struct config *config)
{
    const char *spool_dir = config->node.spool_dir;
    int fd = open(spool_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        checkup_skip("workviz-node", "only root can look into the spool");
        return;
    }
    bool running = flock(fd, LOCK_SH | LOCK_NB) != 0;
    flock(fd, LOCK_UN);

    unsigned waiting = 0;
    unsigned aside = 0;
    time_t oldest = time(NULL);
    g_autoptr(GDir) files = g_dir_open(spool_dir, 0, NULL);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        struct stat status;
        aside += (bool)g_str_has_suffix(file, SPOOL_ASIDE_SUFFIX);
        if (g_str_has_suffix(file, PART_SUFFIX) && fstatat(fd, file, &status, 0) == 0) {
            waiting++;
            oldest = MIN(oldest, status.st_mtime);
        }
    }
    close(fd);

    if (aside > 0)
        checkup_warn(
            checkup, "set aside",
            "see why in 'journalctl -u workviz-node'; restarting it tries the sound ones again",
            "parts in the spool of %s that are damaged or too large, as *" SPOOL_ASIDE_SUFFIX
            ": %u",
            config->node.name, aside);
    double late_seconds = (double)(time(NULL) - oldest);
    if (!running)
        checkup_warn(checkup, "workviz-node", START_NODE ", unless a timer or an epilog runs it",
                     "it is not running for %s", config->node.name);
    if (late_seconds > config->node.ship_jitter_seconds + SHIP_LATE_SECONDS)
        checkup_fail(checkup, "backlog", "see why in 'journalctl -u workviz-node'",
                     "parts in the spool of %s: %u, the oldest for %.0f minutes", config->node.name,
                     waiting, late_seconds / 60);
    else if (running)
        checkup_ok("workviz-node", "running for %s; parts in its spool: %u", config->node.name,
                   waiting);
}

static void check_fault(struct checkup *checkup, const struct config *config)
{
    struct stat status;
    g_autofree char *path = g_build_filename(config->node.run_dir, FAULT_FILE, NULL);
    g_autofree char *text = file_read_regular(path, FAULT_MOST_BYTES, NULL, NULL);
    if (!text || !text[0] || stat(path, &status) != 0 ||
        time(NULL) - status.st_mtime > FAULT_RECENT_SECONDS)
        return;
    g_autofree char *mend = g_strdup_printf(
        "workviz-node tries again by itself; once the cause is mended, empty %s", path);
    checkup_warn(checkup, "fault", mend, "on %s, %.0f minutes ago: %s", config->node.name,
                 (double)(time(NULL) - status.st_mtime) / 60, g_strstrip(text));
}

static void check_sensors(struct checkup *checkup, const struct config *config)
{
    g_autofree char *program = g_find_program_in_path("workviz-node");
    const char *command[] = {program ? program : SBINDIR "/workviz-node",
                             "--sensors",
                             "--config",
                             config->path,
                             "--node",
                             config->node.name,
                             NULL};
    g_autoptr(GError) error = NULL;
    g_autofree char *found = NULL;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &found,
                      NULL, NULL, &error)) {
        checkup_fail(checkup, "sensors", "install workviz-node on this host", "%s", error->message);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(g_strstrip(found), "\n", 0);
    g_autofree char *list = g_strjoinv("; ", lines);
    if (strstr(list, "energy:"))
        checkup_ok("sensors", "%s has %s%s", config->node.name, list,
                   config->node.simulated_sensors ? " (simulated)" : "");
    else
        checkup_warn(checkup, "sensors",
                     "run this as root; load the intel_rapl_msr module, which serves AMD too; or "
                     "let Slurm gather energy, with AcctGatherEnergyType",
                     "%s has no energy counter that can be read under %s", config->node.name,
                     config->node.sysfs_root);
}

void check_node(struct checkup *checkup, const char *node)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(checkup->config->path, &error);
    if (!config || !config_name_node(config, node, &error)) {
        checkup_fail(checkup, "configuration", "correct it", "%s", error->message);
        return;
    }

    g_autoptr(GString) plugin_dir = g_string_new(checkup->plugin_run_dir);
    g_string_replace(plugin_dir, "%n", node, 0);
    g_autofree char *theirs = g_canonicalize_filename(plugin_dir->str, NULL);
    g_autofree char *ours = g_canonicalize_filename(config->node.run_dir, NULL);
    if (checkup->plugin_run_dir && strcmp(theirs, ours) != 0)
        checkup_fail(checkup, "run directory",
                     "make run_dir the same in plugstack.conf and workviz.yaml",
                     "the plugin writes to %s, but workviz-node reads %s", theirs, ours);
    check_folder(checkup, "run directory", config->node.run_dir, 0711, S_IWGRP | S_IWOTH);
    if (check_folder(checkup, "spool", config->node.spool_dir, 0700, S_IRWXG | S_IRWXO))
        check_daemon(checkup, config);
    check_fault(checkup, config);
    check_sensors(checkup, config);
}

void check_clock(struct checkup *checkup)
{
    struct timex clock = {0};
    int state = adjtimex(&clock);
    double error_ms = (double)clock_estimated_error_ns(state, &clock) / 1e6;
    double assumed_ms = checkup->config->node.clock_difference_seconds * 1000;
    if (state < 0 || state == TIME_ERROR)
        checkup_warn(checkup, "clock",
                     "run chronyd with rtcsync, or ntpd; or set node.clock_difference_seconds to "
                     "what the nodes really achieve",
                     "the kernel says that it is not synchronised, so nodes are taken to agree "
                     "within %g ms",
                     assumed_ms);
    else if (error_ms > MOST_CLOCK_ERROR_MS)
        checkup_warn(
            checkup, "clock", "give the nodes a nearer time server",
            "synchronised, but only to about %g ms, so shorter waits between nodes are not seen",
            error_ms);
    else if (error_ms > 0)
        checkup_ok("clock", "synchronised, to about %g ms", error_ms);
    else
        checkup_ok(
            "clock",
            "synchronised, with no estimate of its error; nodes are taken to agree within %g ms",
            assumed_ms);
}
