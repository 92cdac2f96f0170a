// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/job_index.h"

#include "reporter/model/numbering.h"

enum { TRAITS = sizeof(struct job_traits) / sizeof(const char *) };

struct packed_traits {
    uint32_t texts[TRAITS];
};

struct job_index {
    struct packer packer;
    GArray *traits;
    struct numbering numbers; // of the traits
    GArray *jobs;
};

struct indexed_job job_indexed(const struct job *job, int64_t now)
{
    struct period life = job_life(job, now);
    const struct job *first = job;
    while (first->before)
        first = first->before;
    bool knows_wait = first->eligible > 0 && first->eligible <= life.start;
    return (struct indexed_job){job->db_index, (uint32_t)life.start, (uint32_t)life.end,
                                .wait_seconds =
                                    knows_wait ? (float)(life.start - first->eligible) : NAN,
                                .size_class = size_class(first->allocation.nodes)};
}

bool words_have(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; at && at[0] && at[1]; at = strchr(at + 1, '\n'))
        if (g_ascii_strncasecmp(at + 1, word, length) == 0 && at[1 + length] == '\n')
            return true;
    return false;
}

void words_add(GString *list, const char *word)
{
    if (!words_have(list->str, word))
        g_string_append_printf(list, "%s%s\n", list->len ? "" : "\n", word);
}

struct job_index *job_index_new(void)
{
    struct job_index *index = g_new(struct job_index, 1);
    *index =
        (struct job_index){packer_new(), g_array_new(false, false, sizeof(struct packed_traits)),
                           numbering_new(), g_array_new(false, false, sizeof(struct indexed_job))};
    return index;
}

void job_index_add(struct job_index *index, struct indexed_job job, const struct job_traits *traits)
{
    struct packed_traits packed;
    for (size_t i = 0; i < TRAITS; i++)
        packed.texts[i] =
            packer_text(&index->packer, G_STRUCT_MEMBER(const char *, traits, i * sizeof(char *)));
    job.traits = numbering_find(&index->numbers, XXH3_64bits(&packed, sizeof packed));
    if (job.traits == index->traits->len)
        g_array_append_val(index->traits, packed);
    g_array_append_val(index->jobs, job);
}

GBytes *job_index_pack(struct job_index *index)
{
    g_autofree struct job_index *spent = index;
    g_autoptr(GArray) traits = spent->traits;
    g_autoptr(GArray) jobs = spent->jobs;
    numbering_clear(&spent->numbers);
    packer_array(&spent->packer, traits->data, traits->len, sizeof(struct packed_traits));
    packer_array(&spent->packer, jobs->data, jobs->len, sizeof(struct indexed_job));
    return packer_finish(&spent->packer);
}

bool job_index_read(GBytes *packed, struct index_reader reader)
{
    struct unpacker unpacker = unpacker_new(packed);
    size_t trait_count = 0;
    size_t job_count = 0;
    const struct packed_traits *traits = unpacker_array(&unpacker, sizeof *traits, &trait_count);
    const struct indexed_job *jobs = unpacker_array(&unpacker, sizeof *jobs, &job_count);
    g_autofree bool *wanted = g_new0(bool, trait_count);
    for (size_t i = 0; i < trait_count; i++) {
        struct job_traits texts;
        for (size_t j = 0; j < TRAITS; j++)
            G_STRUCT_MEMBER(const char *, &texts, j * sizeof(char *)) =
                unpacker_text(&unpacker, traits[i].texts[j]);
        wanted[i] = reader.wants(reader.context, &texts);
    }
    for (size_t i = 0; i < job_count; i++) {
        if (jobs[i].traits >= trait_count)
            return false;
        if (wanted[jobs[i].traits])
            reader.take(reader.context, &jobs[i]);
    }
    return !unpacker.damaged;
}
