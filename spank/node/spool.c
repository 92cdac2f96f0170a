// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mysqld_error.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/db.h"
#include "schema/drops.h"
#include "schema/file.h"
#include "schema/part.h"

enum {
    BATCH_PARTS = 200,
    BLOCK_BYTES = 4096,           // files take whole blocks
    LEAST_PACKET_BYTES = 1 << 20, // no server in use takes less
    ROW_BYTES = 1024,             // more than a part's other columns take
};

static bool write_durably(const char *path, GBytes *bytes)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    errno = ENOSPC; // the cause of a short write, which sets none
    bool written = write(fd, data, size) == (ssize_t)size && fsync(fd) == 0;
    return close(fd) == 0 && written;
}

static bool add(const char *spool_dir, const char *path, GBytes *part, GError **error)
{
    g_autofree char *draft = g_strconcat(path, SPOOL_DRAFT_SUFFIX, NULL);
    if (!write_durably(draft, part) || rename(draft, path) != 0) {
        error_set(error, "spool %s: %s", spool_dir, g_strerror(errno));
        unlink(draft);
        return false;
    }

    int folder = open(spool_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

static double bytes_on_disk(size_t size)
{
    return ceil((double)size / BLOCK_BYTES) * BLOCK_BYTES;
}

static double bytes_in(const char *spool_dir)
{
    double bytes = 0;
    DIR *files = opendir(spool_dir);
    for (const struct dirent *file; files && (file = readdir(files));) {
        struct stat status;
        if (strstr(file->d_name, PART_SUFFIX) &&
            fstatat(dirfd(files), file->d_name, &status, 0) == 0)
            bytes += bytes_on_disk((size_t)status.st_size);
    }
    if (files)
        closedir(files);
    return bytes;
}

bool spool_store(const struct config *config, const char *name, GBytes *part, GError **error)
{
    const char *spool_dir = config->node.spool_dir;
    g_autofree char *path = g_strconcat(spool_dir, "/", name, PART_SUFFIX, NULL);
    if (access(path, F_OK) == 0)
        return true;
    if (bytes_in(spool_dir) + bytes_on_disk(g_bytes_get_size(part)) <=
        config->node.spool_most_mib * 1024 * 1024)
        return add(spool_dir, path, part, error);

    drops_add(spool_dir);
    int64_t count = drops_read(spool_dir).count;
    // Ever more rarely, so that a long outage does not fill the journal too.
    if ((count & (count - 1)) == 0)
        g_printerr(
            "workviz-node: spool %s is at its cap of %g MiB; parts dropped: %" G_GINT64_FORMAT "\n",
            spool_dir, config->node.spool_most_mib, count);
    return true;
}

// A row that is there already was sent before.
static bool insert_once(struct db *db, const char *sql, const struct db_value *values, size_t count,
                        GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (db_execute(db, sql, values, count, &fault) || db_error_code(db) == ER_DUP_ENTRY)
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

static bool insert(struct db *db, const struct part *part, const char *bytes, size_t size,
                   GError **error)
{
    const struct db_value values[] = {
        db_bytes(bytes + size - PART_HASH_BYTES, PART_HASH_BYTES),
        db_text(part->cluster),
        db_integer(part->job_id),
        db_integer(part->step_id),
        db_integer(part->uid),
        db_text(part->node),
        db_integer(part->opened_ns),
        db_bytes(bytes, size),
    };
    return insert_once(
        db,
        "INSERT INTO part (hash, cluster, job_id, step_id, uid, node, opened_ns, body) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        values, G_N_ELEMENTS(values), error);
}

static bool set_aside(const char *path, const char *cause, GError **error)
{
    g_autofree char *aside = g_strconcat(path, SPOOL_ASIDE_SUFFIX, NULL);
    if (rename(path, aside) != 0)
        return FAIL(error, "%s: %s", path, g_strerror(errno));
    g_printerr("workviz-node: set aside %s: %s\n", aside, cause);
    return true;
}

static bool ship_file(struct db *db, const char *path, GError **error)
{
    g_autoptr(GError) fault = NULL;
    size_t size = 0;
    g_autofree char *bytes = file_read(path, PART_MOST_BYTES, &size, &fault);
    g_autoptr(Part) part = bytes ? part_decode_quickly(bytes, size, &fault) : NULL;
    if (!part)
        return set_aside(path, fault->message, error);

    // A server hangs up on a packet that is too large, which would look like an outage for ever.
    double most_bytes = LEAST_PACKET_BYTES;
    if (size + ROW_BYTES > LEAST_PACKET_BYTES &&
        !db_number(db, &most_bytes, error, "SELECT @@max_allowed_packet"))
        return false;
    if ((double)(size + ROW_BYTES) > most_bytes)
        return set_aside(path, "it is larger than the server's max_allowed_packet", error);

    if (insert(db, part, bytes, size, &fault))
        return true;
    if (db_error_code(db) == ER_DATA_TOO_LONG)
        return set_aside(path, fault->message, error);
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

static bool ship_batch(struct db *db, char **paths, size_t count, GError **error)
{
    if (!db_run(db, error, "START TRANSACTION"))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!ship_file(db, paths[i], error))
            return false;
    if (!db_run(db, error, "COMMIT"))
        return false;
    for (size_t i = 0; i < count; i++)
        unlink(paths[i]);
    return true;
}

static bool ship_drops(struct db *db, const struct config *config, const char *kind,
                       struct drops drops, GError **error)
{
    const struct db_value values[] = {
        db_text(config->cluster),    db_text(config->node.name), db_text(kind),
        db_integer(drops.last_time), db_integer(drops.count),
    };
    return drops.count == 0 ||
           insert_once(db,
                       "INSERT INTO drop_count (cluster, node, kind, last_time, total) "
                       "VALUES (?, ?, ?, ?, ?)",
                       values, G_N_ELEMENTS(values), error);
}

bool spool_ship(const struct config *config, GError **error)
{
    g_autoptr(GDir) files = g_dir_open(config->node.spool_dir, 0, error);
    if (!files)
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *file; (file = g_dir_read_name(files));)
        if (g_str_has_suffix(file, PART_SUFFIX))
            g_ptr_array_add(paths, g_build_filename(config->node.spool_dir, file, NULL));
    struct drops boards = drops_read(config->node.run_dir);
    struct drops parts = drops_read(config->node.spool_dir);
    if (paths->len == 0 && boards.count == 0 && parts.count == 0)
        return true;

    g_autoptr(Db) db = db_connect(config, DB_NODE, error);
    for (guint i = 0; db && i < paths->len; i += BATCH_PARTS)
        if (!ship_batch(db, (char **)paths->pdata + i, MIN(BATCH_PARTS, paths->len - i), error))
            return false;
    return db && ship_drops(db, config, "board", boards, error) &&
           ship_drops(db, config, "part", parts, error);
}
