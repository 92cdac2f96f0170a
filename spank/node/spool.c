// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/abi/drops.h"
#include "schema/base/file.h"
#include "schema/record/part.h"
#include "schema/sql/db.h"

enum {
    BATCH_PARTS = 200,
    PERIODS_PER_COUNT_TIME = 200,
    BLOCK_BYTES = 4096,           // files take whole blocks
    LEAST_PACKET_BYTES = 1 << 20, // no server in use takes less
    ROW_BYTES = 1024,             // more than a part's other columns take
};

struct spool {
    const struct config *config;
    // Kept up as parts come and go. Others may remove files too, so it is counted afresh before a
    // part is dropped, though not so often as to take much of the time.
    _Atomic int64_t bytes;
    int64_t count_due_us;
};

// The paths of at most `most` files whose names have the suffix.
static GPtrArray *list_files(const char *folder, const char *suffix, guint most, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    DIR *files = opendir(folder);
    for (const struct dirent *file;
         files && paths->len < most && (errno = 0, file = readdir(files));)
        if (g_str_has_suffix(file->d_name, suffix))
            g_ptr_array_add(paths, g_build_filename(folder, file->d_name, NULL));
    int cause = paths->len < most ? errno : 0;
    if (files)
        closedir(files);
    return cause == 0 || file_fail(error, folder, cause) ? g_steal_pointer(&paths) : NULL;
}

static int64_t bytes_on_disk(size_t size)
{
    return (int64_t)((size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES);
}

static int64_t bytes_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? bytes_on_disk((size_t)status.st_size) : 0;
}

static bool count_bytes(struct spool *spool, GError **error)
{
    int64_t start_us = g_get_monotonic_time();
    g_autoptr(GPtrArray) paths = list_files(spool->config->node.spool_dir, "", G_MAXUINT, error);
    if (!paths)
        return false;
    int64_t bytes = 0;
    for (guint i = 0; i < paths->len; i++)
        bytes += strstr(strrchr(paths->pdata[i], '/'), PART_SUFFIX) ? bytes_of(paths->pdata[i]) : 0;
    spool->bytes = bytes;
    spool->count_due_us = start_us + PERIODS_PER_COUNT_TIME * (g_get_monotonic_time() - start_us);
    return true;
}

static void restore_if_sound(const char *aside)
{
    size_t size = 0;
    g_autofree char *path = g_strndup(aside, strlen(aside) - strlen(SPOOL_ASIDE_SUFFIX));
    g_autofree char *bytes = file_read_regular(aside, PART_MOST_BYTES, &size, NULL);
    g_autoptr(Part) part = bytes ? part_decode_quickly(bytes, size, NULL) : NULL;
    if (part)
        (void)rename(aside, path);
}

struct spool *spool_open(const struct config *config)
{
    struct spool *spool = g_new0(struct spool, 1);
    spool->config = config;
    g_autoptr(GPtrArray) aside =
        list_files(config->node.spool_dir, SPOOL_ASIDE_SUFFIX, G_MAXUINT, NULL);
    for (guint i = 0; aside && i < aside->len; i++)
        restore_if_sound(aside->pdata[i]);
    if (!count_bytes(spool, NULL))
        spool->bytes = INT64_MAX / 2;
    return spool;
}

void spool_close(struct spool *spool)
{
    g_free(spool);
}

static bool has_room(const struct spool *spool, size_t size)
{
    return (double)(spool->bytes + bytes_on_disk(size)) <=
           spool->config->node.spool_most_mib * 1024 * 1024;
}

static bool add(struct spool *spool, const char *path, GBytes *part, GError **error)
{
    size_t size = 0;
    const void *bytes = g_bytes_get_data(part, &size);
    if (!file_draft(path, bytes, size, true, error) || !file_publish(path, error))
        return false;
    spool->bytes += bytes_on_disk(size);
    int folder = open(spool->config->node.spool_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

bool spool_store(struct spool *spool, const char *name, GBytes *part, GError **error)
{
    const struct config *config = spool->config;
    const char *spool_dir = config->node.spool_dir;
    size_t size = g_bytes_get_size(part);
    g_autofree char *path = g_strconcat(spool_dir, "/", name, PART_SUFFIX, NULL);
    if (access(path, F_OK) == 0)
        return true;
    if (!has_room(spool, size) && g_get_monotonic_time() >= spool->count_due_us &&
        !count_bytes(spool, error))
        return false;
    if (has_room(spool, size))
        return add(spool, path, part, error);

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
    return db_execute(db, sql, values, count, &fault) || error_code(fault) == ERROR_EXISTS ||
           FAIL_WITH(error, &fault);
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

// A file is KEPT, with or without an error, if its fault is its own.
enum outcome { INSERTED, KEPT, DATABASE_FAILED };

static enum outcome set_aside(const char *path, const char *cause, GError **error)
{
    g_autofree char *aside = g_strconcat(path, SPOOL_ASIDE_SUFFIX, NULL);
    if (rename(path, aside) == 0)
        g_printerr("workviz-node: set aside %s: %s\n", aside, cause);
    else
        file_fail(error, path, errno);
    return KEPT;
}

static enum outcome ship_file(struct db *db, const char *path, GError **error)
{
    g_autoptr(GError) fault = NULL;
    size_t size = 0;
    g_autofree char *bytes = file_read_regular(path, PART_MOST_BYTES, &size, &fault);
    if (file_errno(fault)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return KEPT;
    }
    g_autoptr(Part) part = bytes ? part_decode_quickly(bytes, size, &fault) : NULL;
    if (!part)
        return set_aside(path, fault->message, error);

    // A server hangs up on a packet that is too large, which would look like an outage for ever.
    double most_bytes = LEAST_PACKET_BYTES;
    if (size + ROW_BYTES > LEAST_PACKET_BYTES &&
        !db_number(db, &most_bytes, error, "SELECT @@max_allowed_packet"))
        return DATABASE_FAILED;
    if ((double)(size + ROW_BYTES) > most_bytes)
        return set_aside(path, "it is larger than the server's max_allowed_packet", error);

    if (insert(db, part, bytes, size, &fault))
        return INSERTED;
    if (error_code(fault) == ERROR_BAD_INPUT)
        return set_aside(path, fault->message, error);
    g_propagate_error(error, g_steal_pointer(&fault));
    return DATABASE_FAILED;
}

// False if the database failed. The first fault of a single file goes in `kept`.
static bool ship_batch(struct spool *spool, struct db *db, char **paths, size_t count,
                       GError **kept, GError **error)
{
    bool inserted[BATCH_PARTS];
    if (!db_run(db, error, "START TRANSACTION"))
        return false;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GError) fault = NULL;
        enum outcome outcome = ship_file(db, paths[i], &fault);
        inserted[i] = outcome == INSERTED;
        if (outcome == DATABASE_FAILED)
            return FAIL_WITH(error, &fault);
        if (!*kept)
            *kept = g_steal_pointer(&fault);
    }
    if (!db_run(db, error, "COMMIT"))
        return false;
    for (size_t i = 0; i < count; i++) {
        int64_t bytes = bytes_of(paths[i]);
        if (inserted[i] && unlink(paths[i]) == 0)
            spool->bytes -= MIN(bytes, spool->bytes);
    }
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

// A backlog is listed only once the database answers.
bool spool_ship(struct spool *spool, GError **error)
{
    const struct config *config = spool->config;
    g_autoptr(GPtrArray) first = list_files(config->node.spool_dir, PART_SUFFIX, 1, error);
    struct drops boards = drops_read(config->node.run_dir);
    struct drops parts = drops_read(config->node.spool_dir);
    if (!first || (first->len == 0 && boards.count == 0 && parts.count == 0))
        return first != NULL;

    g_autoptr(GError) kept = NULL;
    g_autoptr(Db) db = db_connect(config, DB_NODE, error);
    g_autoptr(GPtrArray) paths =
        db ? list_files(config->node.spool_dir, PART_SUFFIX, G_MAXUINT, error) : NULL;
    if (!paths)
        return false;
    for (guint i = 0; i < paths->len; i += BATCH_PARTS)
        if (!ship_batch(spool, db, (char **)paths->pdata + i, MIN(BATCH_PARTS, paths->len - i),
                        &kept, error))
            return false;
    return ship_drops(db, config, "board", boards, error) &&
           ship_drops(db, config, "part", parts, error) && (!kept || FAIL_WITH(error, &kept));
}
