// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/job_builder.h"

enum { BLOCK_BYTES = 232 };

// Unlike a GStringChunk, these can serve the next job with no allocation.
struct text_block {
    struct text_block *earlier;
    size_t used;
    char bytes[];
};

struct job_builder job_builder_new(struct job_sink sink)
{
    return (struct job_builder){.steps = g_array_new(false, false, sizeof(struct job_step)),
                                .sink = sink};
}

// Keeps one block.
static void forget_texts(struct job_builder *builder)
{
    while (builder->texts && builder->texts->earlier) {
        g_autofree struct text_block *last = builder->texts;
        builder->texts = last->earlier;
    }
    if (builder->texts)
        builder->texts->used = 0;
}

void job_builder_clear(struct job_builder *builder)
{
    g_array_unref(builder->steps);
    forget_texts(builder);
    g_free(builder->texts);
}

static inline void keep(struct job_builder *builder, const char **text)
{
    if (!*text)
        return;
    size_t size = strlen(*text) + 1;
    struct text_block *block = builder->texts;
    if (!block || block->used + size > BLOCK_BYTES) {
        block = g_malloc(sizeof *block + MAX(size, BLOCK_BYTES));
        *block = (struct text_block){.earlier = builder->texts};
        builder->texts = block;
    }
    *text = memcpy(block->bytes + block->used, *text, size);
    block->used += size;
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
    forget_texts(builder);
    g_array_set_size(builder->steps, 0);
    builder->open = true;
    builder->job = *job;
    keep(builder, &builder->job.label);
    keep(builder, &builder->job.user);
    keep(builder, &builder->job.account);
    keep(builder, &builder->job.partition);
    keep(builder, &builder->job.qos);
    keep(builder, &builder->job.cluster);
    keep_allocation(builder, &builder->job.allocation);
    return true;
}

struct job_builder job_builder_copy(const struct job *job)
{
    struct job_builder copy = job_builder_new((struct job_sink){0});
    job_builder_start(&copy, job, NULL);
    for (size_t i = 0; i < job->step_count; i++)
        job_builder_add(&copy, &job->steps[i]);
    copy.job.steps = (struct job_step *)copy.steps->data;
    copy.job.row = (struct job_row){0};
    return copy;
}

void job_builder_add(struct job_builder *builder, const struct job_step *step)
{
    struct job_step kept = *step;
    keep(builder, &kept.node_list);
    keep(builder, &kept.measured.executable);
    keep(builder, &kept.measured.programs);
    keep_allocation(builder, &kept.allocation);
    g_array_append_val(builder->steps, kept);
}
