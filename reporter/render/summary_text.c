// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/summary_text.h"

#include <math.h>

#include "reporter/render/grid.h"
#include "reporter/render/readings_text.h"
#include "reporter/render/text.h"

enum { MOST_SHOWN = 5, BAR_WIDTH = 30 };

// A smaller part of the step, or of its lost time, is noise.
#define LEAST_SHOWN 0.001

static char *duration(double seconds)
{
    if (seconds >= 3600)
        return g_strdup_printf("%.2f h", seconds / 3600);
    if (seconds >= 0.1 || seconds == 0)
        return g_strdup_printf("%.2f s", seconds);
    return seconds >= 1e-3 ? g_strdup_printf("%.1f ms", seconds * 1e3)
                           : g_strdup_printf("%.0f us", seconds * 1e6);
}

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static void write_heading(const struct summary *summary, FILE *out)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Step %.0f.%s: %s", summary->job_id, summary->step_id,
                    summary->name ? summary->name : "");
    if (!isnan(summary->ranks))
        g_string_append_printf(line, ", %.0f rank%s", summary->ranks, plural(summary->ranks));
    if (summary->runs > 1)
        g_string_append_printf(line, " in %.0f runs", summary->runs);
    if (!isnan(summary->nodes))
        g_string_append_printf(line, ", %.0f node%s", summary->nodes, plural(summary->nodes));
    if (!isnan(summary->elapsed_seconds)) {
        g_autofree char *elapsed = duration(summary->elapsed_seconds);
        g_string_append_printf(line, ", %s", elapsed);
    }
    if (summary->account)
        g_string_append_printf(line, ", account %s", summary->account);
    g_autofree char *plain = text_plain(line->str);
    fprintf(out, "%s\n", plain);
}

static void write_verdict(const struct summary *summary, FILE *out)
{
    if (summary->status != STATUS_COMPLETE) {
        g_autofree char *reason = text_plain(summary->reason ? summary->reason : "no reason given");
        fprintf(out, "  %s: %s.\n",
                summary->status == STATUS_PARTIAL ? "Partial, so lost time is unknown"
                                                  : "Not measured",
                reason);
        return;
    }
    g_autofree char *lost = duration(summary->lost_seconds);
    g_autofree char *hours =
        text_amount(summary->lost_share * summary->nodes * summary->elapsed_seconds / 3600);
    fprintf(out, "  Lost %s (%.1f%% of the step) with most ranks waiting for a few.\n", lost,
            100 * summary->lost_fraction);
    fprintf(out, "  That waiting took %.1f%% of its usage: %s node-hours.\n",
            100 * summary->lost_share, hours);
    if (summary->unfinished_ranks > 0)
        fprintf(out, "  %.0f rank%s ended without completing MPI_Finalize.\n",
                summary->unfinished_ranks, plural(summary->unfinished_ranks));
}

static struct grid *start_list(const char *heading, const char *second_figure)
{
    struct grid *grid = grid_new();
    grid_number(grid, "Time");
    grid_number(grid, "%s", second_figure);
    grid_text(grid, heading);
    grid_end_heading(grid);
    return grid;
}

static void add_row(struct grid *grid, double seconds, double whole_seconds, const char *text)
{
    grid_take_number(grid, duration(seconds));
    grid_number(grid, "%.1f%%", 100 * seconds / whole_seconds);
    grid_text(grid, text);
}

static void write_list(const struct grid *grid, FILE *out)
{
    fputc('\n', out);
    grid_write(grid, GRID_PLAIN, out);
}

static void write_split(const struct summary *summary, FILE *out)
{
    struct {
        const char *name;
        double seconds;
    } classes[] = {
        {"productive", summary->productive_seconds},
        {"lost", summary->lost_seconds},
        {"communication", summary->communication_seconds},
        {"unresolved", summary->unresolved_seconds},
        {"start-up", summary->startup_seconds},
        {"outside MPI runs", summary->elapsed_seconds},
    };
    size_t last = G_N_ELEMENTS(classes) - 1;
    g_autoptr(Grid) grid = start_list("Where the step's time went", "Share");
    for (size_t i = 0; i <= last; i++) {
        double part = CLAMP(classes[i].seconds / summary->elapsed_seconds, 0, 1);
        g_autofree char *bar = g_strnfill((gsize)lround(part * BAR_WIDTH), '#');
        g_autofree char *text = g_strdup_printf("%-17s%s", classes[i].name, bar);
        add_row(grid, MAX(classes[i].seconds, 0), summary->elapsed_seconds, g_strchomp(text));
        classes[last].seconds -= classes[i].seconds;
    }
    write_list(grid, out);

    g_autofree char *margin = duration(summary->margin_seconds);
    fprintf(out, "  Work within %s of a wait is unresolved: too short to blame.\n", margin);
    fprintf(out,
            "  Load balance %.0f%%, communication efficiency %.0f%%, parallel efficiency %.0f%%.\n",
            100 * summary->load_balance, 100 * summary->communication_efficiency,
            100 * summary->parallel_efficiency);
}

static void write_blame(const struct summary *summary, FILE *out)
{
    if (summary->lost_fraction < LEAST_SHOWN)
        return;
    double least = LEAST_SHOWN * summary->lost_seconds;
    g_autoptr(Grid) ranks = start_list("Ranks that the others waited for", "Of lost");
    guint count = 0;
    for (; count < MIN(summary->culprits->len, MOST_SHOWN); count++) {
        const struct culprit *culprit = &g_array_index(summary->culprits, struct culprit, count);
        if (culprit->seconds < least)
            break;
        g_autofree char *text = g_strdup_printf("rank %.0f on %s", culprit->rank, culprit->node);
        add_row(ranks, culprit->seconds, summary->lost_seconds, text);
    }
    if (count > 0)
        write_list(ranks, out);

    g_autoptr(Grid) places = start_list("Where they were", "Of lost");
    for (count = 0; count < MIN(summary->places->len, MOST_SHOWN); count++) {
        const struct blamed_place *place =
            &g_array_index(summary->places, struct blamed_place, count);
        if (place->seconds < least)
            break;
        add_row(places, place->seconds, summary->lost_seconds, place->name);
    }
    if (count > 0)
        write_list(places, out);
}

static void write_calls(const struct summary *summary, FILE *out)
{
    g_autoptr(Grid) grid = start_list("MPI calls, summed over ranks", "Count");
    for (guint i = 0; i < MIN(summary->calls->len, MOST_SHOWN); i++) {
        const struct call_total *call = &g_array_index(summary->calls, struct call_total, i);
        grid_take_number(grid, duration(call->seconds));
        grid_number(grid, "%.0f", call->count);
        grid_text(grid, call->name);
    }
    write_list(grid, out);
}

void summary_write_text(const struct summary *summary, FILE *out)
{
    write_heading(summary, out);
    write_verdict(summary, out);
    readings_write_text(summary, out);
    if (summary->status != STATUS_COMPLETE)
        return;
    write_split(summary, out);
    write_blame(summary, out);
    write_calls(summary, out);
}
