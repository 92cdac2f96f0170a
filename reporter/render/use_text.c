// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/use_text.h"

#include "reporter/render/grid.h"
#include "reporter/render/paragraph.h"
#include "schema/base/text.h"

enum { MOST_SHOWN = 6 };

#define LEAST_NAMED_BYTES 1e6
#define LEAST_NAMED_SHARE 0.01

static void write_files(const struct summary *summary, FILE *out)
{
    bool blocked = summary->blocked_seconds >= LEAST_NAMED_SHARE * summary->elapsed_seconds;
    if (!blocked && !(summary->read_bytes + summary->written_bytes >= LEAST_NAMED_BYTES))
        return;
    fprintf(out, "  Files: read %s, wrote %s", text_size(summary->read_bytes).text,
            text_size(summary->written_bytes).text);
    if (blocked)
        fprintf(out, "; blocked for %s, summed over threads",
                text_duration(summary->blocked_seconds, ROUGH).text);
    fputs(".\n", out);
}

// Of a list that is too long, those at its two ends are shown.
static bool is_shown(guint index, guint count)
{
    return index < MOST_SHOWN / 2 || index + MOST_SHOWN / 2 >= count;
}

static void write_gpus(const struct summary *summary, FILE *out)
{
    for (guint i = 0; i < summary->gpus->len; i++) {
        const struct gpu_use *gpu = &g_array_index(summary->gpus, struct gpu_use, i);
        if (is_shown(i, summary->gpus->len))
            paragraph_line(out, "  GPU %.0f on %s%s: busy %.0f%% of the time; memory %s of %s.",
                           gpu->index, gpu->node ? gpu->node : "?",
                           summary->gpus_simulated > 0 ? " (simulated)" : "", 100 * gpu->busy_share,
                           text_memory(gpu->peak_memory_bytes).text,
                           text_memory(gpu->memory_bytes).text);
    }
}

static void write_programs(const struct summary *summary, FILE *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    EACH(const struct program_share, program, summary->programs) {
        const char *name = program->name ? program->name : "?";
        if (summary->programs->len == 1 && !program->script && text_is(summary->name, name))
            return;
        g_string_append_printf(text, "%s%s%s%s", text->len ? ", " : "Ran: ", name,
                               program->script ? " " : "", program->script ? program->script : "");
        if (summary->programs->len > 1)
            g_string_append_printf(text, " (%.0f%%)", 100 * program->share);
    }
    if (text->len > 0)
        paragraph_wrap(out, " ", g_string_append_c(text, '.')->str);
}

void use_write_text(const struct summary *summary, FILE *out)
{
    write_programs(summary, out);
    if (summary->peak_memory_bytes > 0)
        fprintf(out, "  CPU time: %s. Memory: %s at the peak.\n",
                text_duration(summary->cpu_seconds, ROUGH).text,
                text_memory(summary->peak_memory_bytes).text);
    write_files(summary, out);
    write_gpus(summary, out);
}

void use_write_nodes(const struct summary *summary, FILE *out)
{
    if (summary->node_use->len < 2)
        return;
    g_autoptr(Grid) grid = grid_new();
    grid_number(grid, "CPUs busy");
    grid_number(grid, "Blocked");
    grid_number(grid, "Memory");
    grid_text(grid, summary->node_use->len > MOST_SHOWN ? "The least and most busy nodes" : "Node");
    grid_end_heading(grid);
    for (guint i = 0; i < summary->node_use->len; i++) {
        const struct node_use *node = &g_array_index(summary->node_use, struct node_use, i);
        if (!is_shown(i, summary->node_use->len))
            continue;
        grid_number(grid, "%.1f", node->cpu_seconds / summary->elapsed_seconds);
        grid_number(grid, "%s", text_duration(node->blocked_seconds, PRECISE).text);
        grid_number(grid, "%s", text_memory(node->peak_memory_bytes).text);
        grid_text(grid, node->node);
    }
    fputc('\n', out);
    grid_write(grid, GRID_PLAIN, out);
}
