// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/job_builder.h"

enum { CHUNK_BYTES = 256, MOST_STALE_BYTES = 32 * 1024 };

struct job_builder job_builder_new(struct job_sink sink)
{
    return (struct job_builder){
        .steps = g_array_new(false, false, sizeof(struct job_step)),
        .strings = g_string_chunk_new(CHUNK_BYTES),
        .sink = sink,
    };
}

void job_builder_clear(struct job_builder *builder)
{
    g_array_unref(builder->steps);
    g_string_chunk_free(builder->strings);
}

static void keep(struct job_builder *builder, const char **text)
{
    if (!*text)
        return;
    size_t length = strlen(*text);
    builder->bytes += length + 1;
    *text = g_string_chunk_insert_len(builder->strings, *text, (gssize)length);
}

static void keep_allocation(struct job_builder *builder, struct allocation *allocation)
{
    keep(builder, &allocation->name);
    keep(builder, &allocation->state);
    keep(builder, &allocation->cpu_frequency);
}

bool job_builder_flush(struct job_builder *builder, GError **error)
{
    if (!builder->open)
        return true;
    builder->open = false;
    builder->job.steps = (struct job_step *)builder->steps->data;
    builder->job.step_count = builder->steps->len;
    return builder->sink.take(builder->sink.context, &builder->job, 1, error);
}

bool job_builder_start(struct job_builder *builder, const struct job *job, GError **error)
{
    if (!job_builder_flush(builder, error))
        return false;
    if (builder->bytes > MOST_STALE_BYTES) {
        g_string_chunk_clear(builder->strings);
        builder->bytes = 0;
    }
    g_array_set_size(builder->steps, 0);
    builder->open = true;
    builder->job = *job;
    keep(builder, &builder->job.label);
    keep(builder, &builder->job.user);
    keep(builder, &builder->job.account);
    keep(builder, &builder->job.partition);
    keep(builder, &builder->job.qos);
    keep_allocation(builder, &builder->job.allocation);
    return true;
}

void job_builder_add(struct job_builder *builder, const struct job_step *step)
{
    struct job_step kept = *step;
    keep(builder, &kept.node_list);
    keep(builder, &kept.measured.executable);
    keep_allocation(builder, &kept.allocation);
    g_array_append_val(builder->steps, kept);
}
