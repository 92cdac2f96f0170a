// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/snapshot.h"

#include "schema/record/part.h"

#define LINE_MARK "workviz-top "

// slurmstepd cuts a line at 1,024 bytes, and srun may put another task's between the pieces.
enum { LINE_MOST_LETTERS = 900, MOST_BYTES = 256 * 1024 };

static void clear_board(void *data)
{
    struct board_state *board = data;
    g_clear_pointer(&board->coded_run, g_byte_array_unref);
    g_clear_pointer(&board->run, part_free);
}

struct snapshot *snapshot_new(void)
{
    struct snapshot *snapshot = g_new(struct snapshot, 1);
    *snapshot = (struct snapshot){
        .node = "",
        .source = "",
        .ports = g_array_new(false, true, sizeof(struct part_port)),
        .boards = g_array_new(false, true, sizeof(struct board_state)),
        .strings = g_string_chunk_new(512),
    };
    g_array_set_clear_func(snapshot->boards, clear_board);
    return snapshot;
}

void snapshot_free(void *snapshot)
{
    struct snapshot *freed = snapshot;
    if (!freed)
        return;
    g_array_unref(freed->ports);
    g_array_unref(freed->boards);
    g_string_chunk_free(freed->strings);
    g_free(freed);
}

static void code_board(struct codec *codec, void *data)
{
    struct board_state *board = data;
    codec_i32(codec, &board->step_id);
    codec_ns(codec, &board->now_ns);
    readings_code_lull(codec, &board->lull);
    if (!codec->output)
        board->coded_run = g_byte_array_new();
    codec_bytes(codec, board->coded_run);
    if (!codec->output && board->coded_run->len > 0) {
        board->run = part_decode(board->coded_run->data, board->coded_run->len, NULL);
        codec_require(codec, board->run && board->run->pieces->len == 1);
    }
}

static void code_snapshot(struct codec *codec, void *data)
{
    struct snapshot *snapshot = data;
    codec_string(codec, &snapshot->node);
    codec_ns(codec, &snapshot->stall_ns);
    codec_u32(codec, &snapshot->deciwatts, UINT32_MAX);
    codec_string(codec, &snapshot->source);
    codec_u32(codec, &snapshot->covers, COVERS_NODE);
    codec_bool(codec, &snapshot->simulated);
    codec_ns(codec, &snapshot->interval_ns);
    codec_array(codec, snapshot->ports, SNAPSHOT_MOST_PORTS, readings_code_port);
    codec_array(codec, snapshot->boards, SNAPSHOT_MOST_BOARDS, code_board);
}

static const struct envelope envelope = {
    "snapshot", "WVTOP", 2, MOST_BYTES, MOST_BYTES, code_snapshot,
};

// "workviz-top NODE+BASE64", with a full stop for the plus on the last line.
char *snapshot_to_lines(struct snapshot *snapshot, uint32_t node_index)
{
    GString *lines = g_string_new(NULL);
    g_autoptr(GBytes) bytes = envelope_seal(&envelope, snapshot, NULL);
    g_autofree char *letters =
        bytes ? g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    for (size_t at = 0, size = letters ? strlen(letters) : 0; at < size; at += LINE_MOST_LETTERS)
        g_string_append_printf(lines, LINE_MARK "%u%c%.*s\n", node_index,
                               at + LINE_MOST_LETTERS < size ? '+' : '.', LINE_MOST_LETTERS,
                               letters + at);
    return g_string_free(lines, false);
}

static void free_draft(void *draft)
{
    g_string_free(draft, true);
}

GHashTable *snapshot_drafts_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_draft);
}

struct snapshot *snapshot_from_line(GHashTable *drafts, const char *line, uint32_t *node_index)
{
    char *mark = NULL;
    if (!g_str_has_prefix(line, LINE_MARK))
        return NULL;
    *node_index = (uint32_t)strtoul(line + strlen(LINE_MARK), &mark, 10);
    if (*mark != '+' && *mark != '.')
        return NULL;
    GString *draft = g_hash_table_lookup(drafts, GUINT_TO_POINTER(*node_index));
    if (!draft)
        g_hash_table_insert(drafts, GUINT_TO_POINTER(*node_index), draft = g_string_new(NULL));
    if (draft->len / 2 < MOST_BYTES)
        g_string_append(draft, mark + 1);
    if (*mark == '+')
        return NULL;

    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(draft->str, &size);
    g_string_truncate(draft, 0);
    g_autoptr(Snapshot) snapshot = snapshot_new();
    return envelope_open(&envelope, bytes, size, snapshot, snapshot->strings, NULL)
               ? g_steal_pointer(&snapshot)
               : NULL;
}
