// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <mysqld_error.h>
#include <stdio.h>
#include <unistd.h>

#include "schema/db.h"
#include "schema/file.h"
#include "schema/part.h"

enum { BATCH_PARTS = 200 };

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

bool spool_add(const char *spool_dir, const char *name, GBytes *part, GError **error)
{
    g_autofree char *path = g_strconcat(spool_dir, "/", name, PART_SUFFIX, NULL);
    g_autofree char *draft = g_strconcat(path, ".draft", NULL);
    if (access(path, F_OK) == 0)
        return true;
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
    g_autoptr(GError) fault = NULL;
    if (db_execute(db,
                   "INSERT INTO part (hash, cluster, job_id, step_id, uid, node, opened_ns, body) "
                   "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                   values, G_N_ELEMENTS(values), &fault) ||
        db_error_code(db) == ER_DUP_ENTRY)
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

static bool ship_file(struct db *db, const char *path, GError **error)
{
    g_autoptr(GError) damage = NULL;
    size_t size = 0;
    g_autofree char *bytes = file_read(path, PART_MOST_BYTES, &size, &damage);
    g_autoptr(Part) part = bytes ? part_decode(bytes, size, &damage) : NULL;
    if (part)
        return insert(db, part, bytes, size, error);

    g_autofree char *aside = g_strconcat(path, ".damaged", NULL);
    if (rename(path, aside) != 0)
        return FAIL(error, "%s: %s", path, g_strerror(errno));
    g_printerr("workviz-node: set aside %s: %s\n", aside, damage->message);
    return true;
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

bool spool_ship(const struct config *config, GError **error)
{
    g_autoptr(GDir) files = g_dir_open(config->node.spool_dir, 0, error);
    if (!files)
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *file; (file = g_dir_read_name(files));)
        if (g_str_has_suffix(file, PART_SUFFIX))
            g_ptr_array_add(paths, g_build_filename(config->node.spool_dir, file, NULL));
    if (paths->len == 0)
        return true;

    g_autoptr(Db) db = db_connect(config, DB_NODE, error);
    for (guint i = 0; db && i < paths->len; i += BATCH_PARTS)
        if (!ship_batch(db, (char **)paths->pdata + i, MIN(BATCH_PARTS, paths->len - i), error))
            return false;
    return db != NULL;
}
