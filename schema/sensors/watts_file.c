// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/watts_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/abi/clock.h"
#include "schema/sensors/sysfs.h"

#define WATTS_FILE "watts"

// Longer than the longest node.sample_seconds.
enum { LINE_BYTES = 64, STALE_SECONDS = 90 };

int watts_file_create(const char *run_dir)
{
    g_autofree char *path = g_build_filename(run_dir, WATTS_FILE, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0644);
    if (fd >= 0)
        fchmod(fd, 0644);
    return fd;
}

// "SECONDS WATTS COVERS SIMULATED SOURCE", of a fixed width so that one write replaces it. Whole
// watts, each second, tell too little to serve as a side channel.
void watts_file_write(int fd, struct power power)
{
    char line[LINE_BYTES + 1];
    char text[LINE_BYTES];
    g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT " %.0f %u %d %s",
               clock_ns(CLOCK_MONOTONIC) / NS_PER_SECOND, isnan(power.watts) ? 0 : power.watts,
               power.covers, power.simulated, power.source);
    g_snprintf(line, sizeof line, "%-*s\n", LINE_BYTES - 1, text);
    if (pwrite(fd, line, LINE_BYTES, 0) < 0)
        return; // readers will find it stale
}

void watts_file_remove(const char *run_dir)
{
    g_autofree char *path = g_build_filename(run_dir, WATTS_FILE, NULL);
    unlink(path);
}

bool watts_file_read(const char *run_dir, struct power *power)
{
    enum { SECONDS, WATTS, COVERS, SIMULATED, SOURCE };
    struct sysfs_line line = sysfs_line(NULL, run_dir, WATTS_FILE);
    g_auto(GStrv) words = g_strsplit(line.text, " ", -1);
    uint64_t numbers[SOURCE];
    if (g_strv_length(words) <= SOURCE || !g_str_is_ascii(line.text))
        return false;
    for (int i = 0; i < SOURCE; i++)
        if (!sysfs_parse(words[i], &numbers[i]))
            return false;
    *power = (struct power){.watts = numbers[WATTS] > 0 ? (double)numbers[WATTS] : NAN,
                            .covers = (uint32_t)numbers[COVERS] & COVERS_NODE,
                            .simulated = numbers[SIMULATED]};
    g_strlcpy(power->source, words[SOURCE], sizeof power->source);
    return clock_ns(CLOCK_MONOTONIC) / NS_PER_SECOND - (int64_t)numbers[SECONDS] < STALE_SECONDS;
}
