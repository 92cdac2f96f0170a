// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// How a saved file begins, by how its name ends. A chart is known by its size, 2400 by 1800, and by
// the chunks that cairo writes.
static const struct kind {
    const char *suffix;
    const char *beginning;
} kinds[] = {
    {"_sacct.csv", "JobID,ExeName,User,Account,Nodes,NTasks,Runtime,"},
    {".csv", "\\w+,Min,Q1,Median,Q3,Max,Jobs,"},
    {".md", "\\| \\w+ +\\| +Min \\| +Q1 \\| +Median \\|"},
    {".png", "\\x89PNG.{8}IHDR\\0\\0\\x09\\x60\\0\\0\\x07\\x08.{13}bKGD"},
    {"", "<!doctype html>.*? \\xc2\\xb7 workviz</title>"},
};

static bool others_may(const char *path, mode_t permission)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_mode & permission;
}

static bool is_public(const char *source)
{
    g_autofree char *path = strcmp(source, "-") == 0 ? NULL : realpath(source, NULL);
    if (!path || !others_may(path, S_IROTH))
        return false;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inside = g_build_filename(path, name, NULL);
        if (!others_may(inside, S_IROTH))
            return false;
    }
    g_autofree char *parent = folder ? g_strdup(path) : g_path_get_dirname(path);
    return others_may(parent, S_IXOTH);
}

enum output_access output_access_for(const char *const *sources)
{
    bool all_public = sources && *sources;
    for (; all_public && *sources; sources++)
        all_public = is_public(*sources);
    return all_public ? OUTPUT_PUBLIC : OUTPUT_PRIVATE;
}

static bool is_own(const char *path)
{
    char start[8192];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, start, sizeof start);
    close(fd);
    const struct kind *kind = kinds;
    while (!g_str_has_suffix(path, kind->suffix))
        kind++;
    g_autoptr(GRegex) beginning =
        g_regex_new(kind->beginning, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
    return size > 0 && g_regex_match_full(beginning, start, size, 0, 0, NULL, NULL);
}

static int open_in_place(const char *path, mode_t mode)
{
    struct stat status;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, mode);
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return fd;
    if (((status.st_mode & 0666) == (status.st_mode & mode) ||
         fchmod(fd, status.st_mode & mode) == 0) &&
        ftruncate(fd, 0) == 0)
        return fd;
    close(fd);
    return -1;
}

bool output_file_open(struct output_file *file, const char *path, enum output_access allowed,
                      GError **error)
{
    struct stat old;
    bool replaces = stat(path, &old) == 0 && S_ISREG(old.st_mode);
    if (replaces && old.st_size > 0 && !is_own(path))
        return FAIL(error, "%s exists, and is not workviz's; remove it, or give another name",
                    path);
    if (replaces && access(path, W_OK) != 0)
        return FAIL(error, "%s: %s", path, g_strerror(errno));

    mode_t mode = (allowed == OUTPUT_PUBLIC ? 0666 : 0600) & (replaces ? old.st_mode : 0666);
    bool in_place = lstat(path, &old) == 0 && !S_ISREG(old.st_mode);
    g_autofree char *draft = in_place ? NULL : g_strconcat(path, ".XXXXXX", NULL);
    int fd = in_place ? open_in_place(path, mode)
                      : g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, (int)mode);
    if (fd < 0)
        return FAIL(error, "%s: %s", path, g_strerror(errno));
    *file = (struct output_file){fdopen(fd, "w"), g_strdup(path), g_steal_pointer(&draft)};
    return true;
}

bool output_file_finish(struct output_file *file, GError **error)
{
    bool sound = !ferror(file->out);
    if (fclose(g_steal_pointer(&file->out)) != 0 || !sound ||
        (file->draft && rename(file->draft, file->path) != 0))
        return FAIL(error, "%s: %s", file->path, g_strerror(errno));
    g_clear_pointer(&file->draft, g_free);
    return true;
}

void output_file_clear(struct output_file *file)
{
    if (file->out)
        fclose(file->out);
    if (file->draft)
        unlink(file->draft);
    g_free(file->draft);
    g_free(file->path);
}

bool output_file_write(const char *path, enum output_access allowed,
                       void (*write)(const void *data, FILE *out), const void *data, GError **error)
{
    g_auto(OutputFile) file = {0};
    if (!output_file_open(&file, path, allowed, error))
        return false;
    write(data, file.out);
    return output_file_finish(&file, error);
}
