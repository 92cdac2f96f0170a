// SPDX-License-Identifier: GPL-2.0-or-later
// Reads Caliper traces, separated by form feeds, and takes what is accepted as far as a page.
#include "reporter/read/caliper/cali.h"
#include "reporter/page/page_data.h"
#include "reporter/render/summary_text.h"
#include "reporter/timeline/traced_run.h"

static struct traced_rank *read_trace(const char *text, const char *end)
{
    g_autoptr(Cali) cali = cali_new();
    while (text < end) {
        const char *line_end = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((line_end ? line_end : end) - text);
        char *line = memcpy(g_malloc0(length + 1), text, length);
        bool sound = cali_read_line(cali, line, length, NULL);
        g_free(line);
        if (!sound)
            return NULL;
        text += length + 1;
    }
    return cali_finish(cali, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GPtrArray) ranks = g_ptr_array_new_with_free_func(traced_rank_free);
    const char *end = (const char *)bytes + size;
    for (const char *text = (const char *)bytes; text < end;) {
        const char *feed = memchr(text, '\f', (size_t)(end - text));
        g_autoptr(TracedRank) rank = read_trace(text, feed ? feed : end);
        const struct traced_rank *last = ranks->len ? ranks->pdata[ranks->len - 1] : NULL;
        if (!rank || (last && (rank->world_size != last->world_size ||
                               rank->trace->rank <= last->trace->rank)))
            return 0;
        g_ptr_array_add(ranks, g_steal_pointer(&rank));
        text = feed ? feed + 1 : end;
    }
    if (ranks->len == 0)
        return 0;

    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(profile_free);
    struct traced_options options = {.detail = size % 8 == 0, .subset = size % 3 == 0};
    g_ptr_array_add(profiles, traced_run_profile(ranks, options));
    const struct summary *summary = ((const struct profile *)profiles->pdata[0])->summary;
    g_assert(
        !(summary->lost_seconds < 0 || summary->lost_seconds > summary->elapsed_seconds * 1.001));
    FILE *out = fopen("/dev/null", "we");
    summary_write_text(summary, out);
    fclose(out);
    json_object_put(page_data(NULL, profiles, NULL));
    return 0;
}
