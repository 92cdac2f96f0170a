// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/store/roll_ups.h"

#include <inttypes.h>
#include <zstd.h>

#include "schema/base/shorthand.h"

enum { MOST_PIECE_BYTES = 1 << 30 };

#define SPANS_IN                                                                            \
    "cluster = %s AND rules = %s AND time_until > %" PRId64 " AND time_from < %" PRId64 " " \
    "ORDER BY time_from, is_month"

static int64_t integer(const char *text)
{
    return (int64_t)g_ascii_strtoull(text, NULL, 10);
}

GArray *roll_spans_list(struct roll_ups ups, struct period ends, GError **error)
{
    g_autoptr(MYSQL_RES) rows =
        db_query(ups.db, error,
                 "SELECT id, is_month, time_from, time_until, first_start, job_rows, "
                 "witness, witness_steps FROM roll_span WHERE " SPANS_IN,
                 db_quote(ups.db, ups.cluster), db_quote(ups.db, ups.rules), ends.start, ends.end);
    GArray *spans = rows ? g_array_new(false, false, sizeof(struct roll_span)) : NULL;
    for (MYSQL_ROW row; rows && (row = mysql_fetch_row(rows));) {
        struct roll_span span = {(uint64_t)integer(row[0]),
                                 integer(row[1]),
                                 {integer(row[2]), integer(row[3])},
                                 integer(row[4]),
                                 integer(row[5]),
                                 (uint64_t)integer(row[6]),
                                 integer(row[7])};
        g_array_append_val(spans, span);
    }
    return spans;
}

GArray *roll_pieces_list(struct roll_ups ups, unsigned kind, struct period ends, GError **error)
{
    g_autoptr(MYSQL_RES) rows = db_query(
        ups.db, error,
        "SELECT p.id, is_month, time_from, time_until, started_from FROM roll_span s "
        "STRAIGHT_JOIN roll_piece p ON p.span = s.id WHERE kind = %u AND " SPANS_IN,
        kind, db_quote(ups.db, ups.cluster), db_quote(ups.db, ups.rules), ends.start, ends.end);
    GArray *pieces = rows ? g_array_new(false, false, sizeof(struct roll_piece)) : NULL;
    for (MYSQL_ROW row; rows && (row = mysql_fetch_row(rows));) {
        struct roll_piece piece = {(uint64_t)integer(row[0]),
                                   integer(row[1]),
                                   {integer(row[2]), integer(row[3])},
                                   integer(row[4])};
        g_array_append_val(pieces, piece);
    }
    return pieces;
}

struct reading {
    bool (*take)(void *context, GBytes *body);
    void *context;
    ZSTD_DCtx *zstd;
    GByteArray *room;
};

static bool take_body(void *context, MYSQL_ROW row, GError **error)
{
    struct reading *reading = context;
    size_t stored = (size_t)integer(row[0]);
    unsigned long long size = ZSTD_getFrameContentSize(row[1], stored);
    if (size <= MOST_PIECE_BYTES) {
        guint8 *room = g_byte_array_set_size(reading->room, (guint)size)->data;
        g_autoptr(GBytes) body = g_bytes_new_static(room, size);
        if (ZSTD_decompressDCtx(reading->zstd, room, size, row[1], stored) == size &&
            reading->take(reading->context, body))
            return true;
    }
    return FAIL_AS(error, ERROR_DAMAGED,
                   "a roll-up is damaged; 'workviz merge --roll-up' makes them anew");
}

bool roll_pieces_read(struct roll_ups ups, const GArray *pieces,
                      bool (*take)(void *context, GBytes *body), void *context, GError **error)
{
    g_autoptr(GString) sql =
        g_string_new("SELECT LENGTH(body), body FROM roll_piece WHERE id IN (NULL");
    EACH(const struct roll_piece, piece, pieces)
        g_string_append_printf(sql, ",%" PRIu64, piece->id);
    g_autoptr(GByteArray) room = g_byte_array_new();
    struct reading reading = {take, context, ZSTD_createDCtx(), room};
    bool read = db_stream(ups.db, g_string_append_c(sql, ')')->str, take_body, &reading, error);
    ZSTD_freeDCtx(reading.zstd);
    return read;
}

bool roll_span_put(struct roll_ups ups, struct roll_span *span, GError **error)
{
    double id = 0;
    bool put = db_run(ups.db, error,
                      "INSERT INTO roll_span VALUES (NULL, %s, %d, %" PRId64 ", %" PRId64
                      ", %" PRId64 ", %s, %" PRId64 ", %" PRIu64 ", %" PRId64 ")",
                      db_quote(ups.db, ups.cluster), span->is_month, span->ends.start,
                      span->ends.end, span->first_start, db_quote(ups.db, ups.rules),
                      span->job_rows, span->witness, span->witness_steps) &&
               db_number(ups.db, &id, error, "SELECT LAST_INSERT_ID()");
    span->id = (uint64_t)id;
    return put;
}

bool roll_piece_put(struct roll_ups ups, const struct roll_span *span, unsigned kind,
                    int64_t started_from, GBytes *body, GError **error)
{
    size_t room = ZSTD_compressBound(g_bytes_get_size(body));
    g_autofree void *stored = g_malloc(room);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    // These levels are read back fastest. An index hardly shrinks at any.
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, kind == PIECE_OF_INDEX ? -8 : -1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    size_t size =
        ZSTD_compress2(zstd, stored, room, g_bytes_get_data(body, NULL), g_bytes_get_size(body));
    ZSTD_freeCCtx(zstd);
    if (ZSTD_isError(size))
        return FAIL(error, "a roll-up: %s", ZSTD_getErrorName(size));
    const struct db_value values[] = {db_unsigned(span->id), db_integer(kind),
                                      db_integer(started_from), db_bytes(stored, size)};
    return db_execute(ups.db, "INSERT INTO roll_piece VALUES (NULL, ?, ?, ?, ?)", values,
                      G_N_ELEMENTS(values), error);
}

bool roll_ups_forget(struct db *db, const char *cluster, struct period ends, int64_t started_before,
                     GError **error)
{
    return db_run(db, error,
                  "DELETE FROM roll_span WHERE cluster = %s AND time_until > %" PRId64
                  " AND time_from < %" PRId64 " AND first_start < %" PRId64,
                  db_quote(db, cluster), ends.start, ends.end, started_before);
}

bool roll_ups_forget_others(struct roll_ups ups, GError **error)
{
    return db_run(ups.db, error, "DELETE FROM roll_span WHERE cluster = %s AND rules != %s",
                  db_quote(ups.db, ups.cluster), db_quote(ups.db, ups.rules));
}
