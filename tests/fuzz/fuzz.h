// SPDX-License-Identifier: GPL-2.0-or-later
// What the fuzz targets share. Each aborts if its reader goes wrong.
#pragma once

#include <stdio.h>

#include "reporter/merge/merge.h"
#include "reporter/model/summary_json.h"
#include "reporter/render/summary_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_append_body(struct codec *codec, void *body)
{
    g_byte_array_append(codec->output, g_bytes_get_data(body, NULL), (guint)g_bytes_get_size(body));
}

// Gives an input a sound frame, so that it gets past the checksum. Its first byte is the version.
static inline GBytes *fuzz_seal(const char *magic, const uint8_t *data, size_t size)
{
    if (size == 0)
        return g_bytes_new(NULL, 0);
    struct envelope envelope = {"input",      magic,        data[0],
                                SIZE_MAX / 2, SIZE_MAX / 2, fuzz_append_body};
    g_autoptr(GBytes) body = g_bytes_new_static(data + 1, size - 1);
    return envelope_seal(&envelope, body, NULL);
}

static inline struct part *fuzz_decode(void *context, void *bytes, GError **error)
{
    (void)context;
    return part_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

// Takes a part as far as a user's screen. False if it is refused.
static inline bool fuzz_merge(GBytes *part)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_ptr_array_add(parts, part);
    struct merge_step step = {.parts = parts};
    bool merged = merge_steps((struct merge_step *[]){&step}, 1,
                              (struct part_loader){fuzz_decode, NULL}, NULL);
    if (merged) {
        g_autoptr(json_object) json = summary_to_json(step.summary);
        g_autoptr(Summary) stored = summary_from_json(json_object_to_json_string(json));
        FILE *nowhere = fopen("/dev/null", "w");
        summary_write_text(stored, nowhere);
        fclose(nowhere);
    }
    g_clear_pointer(&step.summary, summary_free);
    return merged;
}
