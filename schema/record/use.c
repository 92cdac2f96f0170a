// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/use.h"

#include "schema/abi/instant.h"

#define FIRST_BIN_NS (NS_PER_SECOND / 4)

static void set_name(char name[USE_NAME_BYTES], const char *path)
{
    const char *slash = strrchr(path, '/');
    g_autofree char *valid = g_utf8_make_valid(slash ? slash + 1 : path, -1);
    const char *end = NULL;
    g_utf8_validate_len(valid, strnlen(valid, USE_NAME_BYTES - 1), &end);
    memcpy(name, valid, (size_t)(end - valid));
}

struct program_name program_name_of(const char *executable, const char *script)
{
    struct program_name name = {"", ""};
    set_name(name.executable, executable);
    set_name(name.script, script);
    return name;
}

struct use_program *use_program(struct use *use, const struct program_name *name)
{
    struct use_program *least = use->programs;
    for (struct use_program *next = least; next < use->programs + use->program_count; next++) {
        if (memcmp(&next->name, name, sizeof *name) == 0)
            return next;
        if (MAX(next->cpu_ns, next->rank_ns) < MAX(least->cpu_ns, least->rank_ns))
            least = next;
    }
    if (use->program_count < USE_MOST_PROGRAMS)
        least = &use->programs[use->program_count++];
    *least = (struct use_program){.name = *name};
    return least;
}

static void widen_bins(struct use *use)
{
    for (uint32_t i = 1; i < use->bin_count; i++) {
        struct use_bin bin = use->bins[i];
        use->bins[i] = (struct use_bin){0};
        use->bins[i / 2].cpu_ns += bin.cpu_ns;
        use->bins[i / 2].blocked_ns += bin.blocked_ns;
    }
    use->bin_count = (use->bin_count + 1) / 2;
    use->bin_ns *= 2;
}

void use_add_to_bins(struct use *use, int64_t from_ns, int64_t to_ns, struct use_bin amount)
{
    from_ns = MAX(from_ns, 0);
    to_ns = MAX(to_ns, from_ns + 1);
    use->bin_ns = MAX(use->bin_ns, FIRST_BIN_NS);
    while (to_ns > use->bin_ns * USE_MOST_BINS)
        widen_bins(use);
    for (int64_t i = from_ns / use->bin_ns; i * use->bin_ns < to_ns; i++) {
        double part = (double)(MIN(to_ns, (i + 1) * use->bin_ns) - MAX(from_ns, i * use->bin_ns)) /
                      (double)(to_ns - from_ns);
        use->bins[i].cpu_ns += (int64_t)(part * (double)amount.cpu_ns);
        use->bins[i].blocked_ns += (int64_t)(part * (double)amount.blocked_ns);
        use->bin_count = MAX(use->bin_count, (uint32_t)i + 1);
    }
}

double use_cpu_ns_between(const struct use *use, int64_t from_ns, int64_t to_ns)
{
    double ns = use->bin_count == 0 && use->known & USE_TOTALS ? (double)use->cpu_ns : 0;
    for (int64_t i = 0; i < use->bin_count; i++) {
        int64_t overlap_ns = MIN(to_ns, (i + 1) * use->bin_ns) - MAX(from_ns, i * use->bin_ns);
        ns += (double)use->bins[i].cpu_ns * (double)MAX(overlap_ns, 0) / (double)use->bin_ns;
    }
    return ns;
}

static void code_ms(struct codec *codec, int64_t *ns)
{
    enum { NS_PER_MS = 1000 * 1000 };
    int64_t ms = (*ns + NS_PER_MS / 2) / NS_PER_MS;
    codec_ns(codec, &ms);
    if (codec_require(codec, ms <= CODEC_MOST_NS / NS_PER_MS) && !codec->output)
        *ns = ms * NS_PER_MS;
}

static void code_program(struct codec *codec, struct use_program *program)
{
    const char *executable = program->name.executable;
    const char *script = program->name.script;
    codec_string(codec, &executable);
    codec_string(codec, &script);
    program->name = program_name_of(executable, script);
    code_ms(codec, &program->cpu_ns);
    code_ms(codec, &program->rank_ns);
}

void use_code(struct codec *codec, struct use *use)
{
    codec_u32(codec, &use->known, UINT32_MAX);
    code_ms(codec, &use->cpu_ns);
    code_ms(codec, &use->blocked_ns);
    code_ms(codec, &use->runnable_ns);
    codec_u64(codec, &use->read_bytes);
    codec_u64(codec, &use->written_bytes);
    codec_u64(codec, &use->peak_memory_bytes);
    codec_u32(codec, &use->most_blocked_rank, UINT32_MAX);
    code_ms(codec, &use->most_blocked_ns);
    code_ms(codec, &use->bin_ns);
    codec_u32(codec, &use->bin_count, USE_MOST_BINS);
    codec_require(codec, use->bin_ns < CODEC_MOST_NS / USE_MOST_BINS &&
                             (use->bin_ns > 0 || use->bin_count == 0));
    for (uint32_t i = 0; i < use->bin_count; i++) {
        code_ms(codec, &use->bins[i].cpu_ns);
        code_ms(codec, &use->bins[i].blocked_ns);
    }
    codec_u32(codec, &use->program_count, USE_MOST_PROGRAMS);
    for (uint32_t i = 0; i < use->program_count; i++)
        code_program(codec, &use->programs[i]);
    codec_u32(codec, &use->gpu_count, USE_MOST_GPUS);
    for (struct use_gpu *gpu = use->gpus; gpu < use->gpus + use->gpu_count; gpu++) {
        codec_u32(codec, &gpu->index, UINT32_MAX);
        code_ms(codec, &gpu->busy_ns);
        codec_u64(codec, &gpu->peak_bytes);
        codec_u64(codec, &gpu->total_bytes);
    }
}
