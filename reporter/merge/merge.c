// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/merge.h"

#include "reporter/merge/step_total.h"
#include "schema/abi/marks.h"

// Parts stay in memory between passes until they add up to this.
enum { HELD_MOST_BYTES = 32 * 1024 * 1024 };

// A step can hold a run for each of its tasks. Runs share these instants, and past this many bytes
// of their own the merge gives them up.
enum { ALL_INSTANTS = 512 * MARK_COUNT, RUNS_MOST_BYTES = 256 * 1024 * 1024 };

struct source {
    void *handle;
    struct part *held;
};

struct merge {
    struct part_loader loader;
    GHashTable *runs; // struct merged_run, by id
    GArray *sources;  // the parts that have pieces
    size_t held_bytes;
    size_t run_bytes;
};

static bool is_too_large(const struct merge *merge)
{
    return merge->run_bytes > RUNS_MOST_BYTES;
}

static void free_merged_run(void *merged)
{
    run_free(((struct merged_run *)merged)->run);
    g_free(merged);
}

static void clear_source(void *source)
{
    g_clear_pointer(&((struct source *)source)->held, part_free);
}

static void outline_piece(struct merge *merge, struct step_total *total, const struct part *part,
                          const struct piece *piece)
{
    struct merged_run *merged = g_hash_table_lookup(merge->runs, &piece->run);
    size_t bytes_before = merged ? merged->run->bytes : 0;
    if (!merged) {
        merged = g_new(struct merged_run, 1);
        *merged = (struct merged_run){piece->run, run_new(), total};
        merged->run->id = piece->run;
        g_hash_table_insert(merge->runs, &merged->id, merged);
    }
    // As unsigned numbers, the ids of batch and interactive steps come last.
    if ((uint32_t)total->step->step_id < (uint32_t)merged->home->step->step_id)
        merged->home = total;
    g_hash_table_add(total->runs, merged);
    run_outline(merged->run, part, piece);
    merge->run_bytes += merged->run->bytes - bytes_before;
}

static bool outline_part(struct merge *merge, struct step_total *total, void *handle,
                         GError **error)
{
    g_autoptr(Part) part = merge->loader.load(merge->loader.context, handle, error);
    if (!part)
        return false;
    if (!g_hash_table_add(total->node_indexes, GUINT_TO_POINTER(part->node_index)))
        return true;

    step_total_add(total, part);
    for (guint i = 0; i < part->pieces->len && !is_too_large(merge); i++) {
        const struct piece *piece = &g_array_index(part->pieces, struct piece, i);
        outline_piece(merge, total, part, piece);
        merge->held_bytes += piece->moments->len + piece->ranks->len * sizeof(struct part_rank) +
                             piece->spot_ms->len * sizeof(uint32_t) +
                             piece->spots->len * sizeof(struct part_spot);
    }
    if (part->pieces->len > 0) {
        merge->held_bytes += sizeof *part + part->suspensions->len * sizeof(struct interval);
        struct source source = {handle, merge->held_bytes < HELD_MOST_BYTES ? g_steal_pointer(&part)
                                                                            : NULL};
        g_array_append_val(merge->sources, source);
    }
    return true;
}

static void blame_piece(struct merge *merge, const struct merged_run *merged,
                        const struct part *part, const struct piece *piece)
{
    size_t bytes_before = merged->run->bytes;
    evidence_add_blame(&merged->home->evidence, merged->run, part->node, piece->ranks->len,
                       run_blame(merged->run, part, piece));
    merge->run_bytes += merged->run->bytes - bytes_before;
}

enum pass { PASS_COUNT, PASS_BLAME };

static bool make_pass(struct merge *merge, enum pass pass, GError **error)
{
    for (guint i = 0; i < merge->sources->len && !is_too_large(merge); i++) {
        const struct source *source = &g_array_index(merge->sources, struct source, i);
        g_autoptr(Part) loaded =
            source->held ? NULL : merge->loader.load(merge->loader.context, source->handle, error);
        const struct part *part = source->held ? source->held : loaded;
        if (!part)
            return false;

        EACH(const struct piece, piece, part->pieces) {
            const struct merged_run *merged = g_hash_table_lookup(merge->runs, &piece->run);
            if (pass == PASS_COUNT)
                run_count(merged->run, piece);
            else
                blame_piece(merge, merged, part, piece);
        }
    }
    return true;
}

static bool merge_totals(struct merge *merge, struct step_total *totals, size_t count,
                         GError **error)
{
    for (size_t i = 0; i < count; i++)
        for (guint j = 0; j < totals[i].step->parts->len; j++)
            if (!outline_part(merge, &totals[i], totals[i].step->parts->pdata[j], error))
                return false;

    for (size_t i = 0; i < count; i++)
        step_total_lend_evidence(&totals[i]);
    for (size_t i = 0; i < count; i++)
        totals[i].suspensions = suspensions_of(&totals[i].stops);

    g_autoptr(GList) runs = g_hash_table_get_values(merge->runs);
    int64_t most_instants = MIN(ALL_INSTANTS / MAX(g_hash_table_size(merge->runs), 1), MARK_COUNT);
    for (const GList *item = runs; item; item = item->next) {
        const struct merged_run *merged = item->data;
        run_settle(merged->run, most_instants, merged->home->suspensions);
    }
    if (!make_pass(merge, PASS_COUNT, error))
        return false;
    for (const GList *item = runs; item; item = item->next)
        run_infer_lateness(((const struct merged_run *)item->data)->run);
    if (!make_pass(merge, PASS_BLAME, error))
        return false;

    for (size_t i = 0; i < count; i++)
        step_total_lend_node(&totals[i]);
    for (size_t i = 0; i < count; i++)
        step_total_summarise(&totals[i], is_too_large(merge));
    return true;
}

bool merge_steps(struct merge_step **steps, size_t count, struct part_loader loader, GError **error)
{
    struct merge merge = {
        .loader = loader,
        .runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_merged_run),
        .sources = g_array_new(false, false, sizeof(struct source)),
    };
    g_array_set_clear_func(merge.sources, clear_source);
    struct step_total *totals = g_new(struct step_total, count);
    for (size_t i = 0; i < count; i++)
        totals[i] = step_total_new(steps[i]);

    bool merged = merge_totals(&merge, totals, count, error);

    for (size_t i = 0; i < count; i++)
        step_total_clear(&totals[i]);
    g_free(totals);
    g_array_unref(merge.sources);
    g_hash_table_unref(merge.runs);
    return merged;
}
