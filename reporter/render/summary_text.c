// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/summary_text.h"

#include <math.h>

#include "reporter/model/finding.h"
#include "reporter/model/place.h"
#include "reporter/render/grid.h"
#include "reporter/render/paragraph.h"
#include "reporter/render/readings_text.h"
#include "reporter/render/use_text.h"
#include "reporter/render/verdict.h"
#include "schema/base/text.h"

enum { MOST_SHOWN = 5, MOST_IN_BRIEF = 3, BAR_WIDTH = 30 };

// A smaller part of the step, or of its lost time, is noise.
#define LEAST_SHOWN 0.001
#define LEAST_BESIDE_DEADLOCK 0.05
#define LEAST_EXPLAINED 0.05

static void write_verdict(const struct summary *summary, FILE *out)
{
    g_auto(Verdict) verdict = verdict_of(summary);
    paragraph_line(out, "%s", verdict.title);
    paragraph_line(out, "  %s", verdict.headline);
    for (guint i = 0; i < verdict.lines->len; i++)
        paragraph_line(out, "  %s", (const char *)verdict.lines->pdata[i]);
}

static void write_findings(const struct summary *summary, FILE *out)
{
    for (guint i = 0; i < summary->findings->len; i++) {
        g_autofree char *text = finding_text(&g_array_index(summary->findings, struct finding, i));
        paragraph_wrap(out, "  -", text ? text : "");
    }
}

static double percent_at(const GArray *series, guint index)
{
    return index < series->len ? g_array_index(series, double, index) : 0;
}

static void write_timeline(const struct summary *summary, FILE *out)
{
    static const char *const heights[2][8] = {{"1", "2", "3", "4", "5", "6", "7", "8"},
                                              {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};
    if (summary->lost_timeline->len == 0)
        return;
    const char *const *height = heights[g_get_charset(NULL) ? 1 : 0];
    fputs("\n  Timeline  0 |", out);
    for (guint i = 0; i < summary->lost_timeline->len; i++) {
        double lost = percent_at(summary->lost_timeline, i);
        double productive = percent_at(summary->productive_timeline, i);
        double communication = percent_at(summary->communication_timeline, i);
        double rest = 100 - lost - productive - communication;
        if (lost >= 100.0 / 16)
            fputs(height[lround(MIN(lost, 100) * 8 / 100) - 1], out);
        else if (rest <= MAX(productive, communication))
            fputc(productive >= communication ? '=' : '~', out);
        else
            fputc('.', out);
    }
    fprintf(out, "| %s\n  %s to %s eighths lost, = productive, ~ communication, . other\n",
            text_duration(summary->elapsed_seconds, PRECISE).text, height[0], height[7]);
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
    grid_number(grid, "%s", text_duration(seconds, PRECISE).text);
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
        {summary->mpi_calls == 0 ? "all waiting" : "communication", summary->communication_seconds},
        {"brief waits", summary->unresolved_seconds},
        {"paused", summary->paused_seconds},
        {"start-up", summary->startup_seconds},
        {summary->mpi_calls == 0 ? "outside OpenMP" : "outside MPI runs", summary->elapsed_seconds},
    };
    if (isnan(summary->productive_seconds + summary->startup_seconds) ||
        !(summary->elapsed_seconds > 0))
        return;
    size_t last = G_N_ELEMENTS(classes) - 1;
    g_autoptr(Grid) grid = start_list("Where the step's time went", "Share");
    for (size_t i = 0; i <= last; i++) {
        if (strcmp(classes[i].name, "paused") == 0 && !(classes[i].seconds > 0))
            continue;
        double part = fmin(fmax(classes[i].seconds / summary->elapsed_seconds, 0), 1);
        g_autofree char *bar = g_strnfill((gsize)lround(part * BAR_WIDTH), '#');
        g_autofree char *text = g_strdup_printf("%-17s%s", classes[i].name, bar);
        add_row(grid, MAX(classes[i].seconds, 0), summary->elapsed_seconds, g_strchomp(text));
        classes[last].seconds -= classes[i].seconds;
    }
    write_list(grid, out);

    fprintf(out, "  Brief waits are for work of under %s, which is too short to blame.\n",
            text_duration(summary->margin_seconds, PRECISE).text);
    if (isfinite(summary->load_balance + summary->communication_efficiency))
        fprintf(
            out,
            "  Load balance %.0f%%, communication efficiency %.0f%%, parallel efficiency %.0f%%.\n",
            100 * summary->load_balance, 100 * summary->communication_efficiency,
            100 * summary->parallel_efficiency);
}

static bool is_worth_naming(const struct summary *summary, double seconds)
{
    double least = summary->deadlock_seconds > 0 ? LEAST_BESIDE_DEADLOCK : LEAST_SHOWN;
    return summary->lost_fraction >= LEAST_SHOWN && seconds >= least * summary->lost_seconds;
}

static void write_blame(const struct summary *summary, FILE *out)
{
    g_autoptr(Grid) ranks = start_list(summary->threads > 0 ? "Those that the others waited for"
                                                            : "Ranks that the others waited for",
                                       "Of lost");
    guint count = 0;
    for (; count < MIN(summary->culprits->len, MOST_SHOWN); count++) {
        const struct culprit *culprit = &g_array_index(summary->culprits, struct culprit, count);
        if (!is_worth_naming(summary, culprit->seconds))
            break;
        g_autofree char *text = culprit_name(summary, culprit);
        add_row(ranks, culprit->seconds, summary->lost_seconds, text);
    }
    if (count > 0)
        write_list(ranks, out);

    g_autoptr(Grid) places = start_list("Where they were", "Of lost");
    for (count = 0; count < MIN(summary->places->len, MOST_SHOWN); count++) {
        const struct blamed_place *place =
            &g_array_index(summary->places, struct blamed_place, count);
        if (!is_worth_naming(summary, place->seconds))
            break;
        add_row(places, place->seconds, summary->lost_seconds, place->name ? place->name : "");
    }
    if (count > 0)
        write_list(places, out);
}

static guint count_hot_functions(const struct summary *summary)
{
    guint count = 0;
    EACH(const struct blamed_place, hot, summary->hot_functions)
        count += summary->lost_fraction >= LEAST_EXPLAINED &&
                 hot->seconds >= LEAST_EXPLAINED * summary->lost_seconds;
    return count;
}

// "solve (solve.c:12)", for the caller to free.
static char *hot_function_text(const struct blamed_place *hot)
{
    if (!hot->site.file)
        return g_strdup(hot->name ? hot->name : "");
    g_autofree char *file = g_path_get_basename(hot->site.file);
    return g_strdup_printf("%s (%s:%.0f)", hot->name ? hot->name : "", file, hot->site.line);
}

static void write_hot_functions(const struct summary *summary, FILE *out)
{
    g_autoptr(Grid) grid = start_list("Where they spent more time than the others", "Of lost");
    guint count = MIN(count_hot_functions(summary), MOST_SHOWN);
    for (guint i = 0; i < count; i++) {
        const struct blamed_place *hot =
            &g_array_index(summary->hot_functions, struct blamed_place, i);
        g_autofree char *text = hot_function_text(hot);
        add_row(grid, hot->seconds, summary->lost_seconds, text);
    }
    if (count > 0)
        write_list(grid, out);
    if (summary->samples_refused && summary->lost_fraction >= LEAST_EXPLAINED)
        paragraph_wrap(out, " ",
                       "Which functions took the time is not known, as a node does not allow "
                       "sampling (see kernel.perf_event_paranoid, and ulimit -l).");
}

static void write_calls(const char *heading, const GArray *calls, FILE *out)
{
    g_autoptr(Grid) grid = start_list(heading, "Count");
    for (guint i = 0; i < MIN(calls->len, MOST_SHOWN); i++) {
        const struct call_total *call = &g_array_index(calls, struct call_total, i);
        grid_number(grid, "%s", text_duration(call->seconds, PRECISE).text);
        grid_number(grid, "%.0f", call->count);
        grid_text(grid, call->name ? call->name : "");
    }
    if (calls->len > 0)
        write_list(grid, out);
}

void summary_write_text(const struct summary *summary, FILE *out)
{
    write_verdict(summary, out);
    use_write_text(summary, out);
    readings_write_text(summary, out);
    if (summary->findings->len > 0)
        fputs("\n  Findings\n", out);
    write_findings(summary, out);
    if (summary->status == STATUS_COMPLETE) {
        write_timeline(summary, out);
        write_split(summary, out);
        write_blame(summary, out);
        write_hot_functions(summary, out);
        write_calls("MPI calls, summed over ranks", summary->calls, out);
        write_calls("Kernels, summed over ranks", summary->kernels, out);
        write_calls("Regions, summed over ranks", summary->regions, out);
    }
    use_write_nodes(summary, out);
    readings_write_ports(summary, out);
}

// The ranks and places above it already name a straggler, or a late thread.
static void write_first_finding(const struct summary *summary, FILE *out)
{
    EACH(const struct finding, finding, summary->findings) {
        g_autofree char *text = finding_first_sentence(finding);
        if (text && !text_is(finding->kind, "straggler") &&
            !text_is(finding->kind, "thread_imbalance")) {
            paragraph_line(out, "  Found: %s", text);
            return;
        }
    }
}

void summary_write_brief(const struct summary *summary, FILE *out)
{
    write_verdict(summary, out);
    g_autoptr(GString) ranks = g_string_new(NULL);
    for (guint i = 0; i < MIN(summary->culprits->len, MOST_IN_BRIEF); i++) {
        const struct culprit *culprit = &g_array_index(summary->culprits, struct culprit, i);
        double percent = 100 * culprit->seconds / summary->lost_seconds;
        g_autofree char *rank = culprit_name(summary, culprit);
        if (is_worth_naming(summary, culprit->seconds) && (i == 0 || percent >= 1))
            g_string_append_printf(ranks, "%s%s (%.0f%%)", i ? ", " : "", rank, percent);
    }
    if (ranks->len > 0)
        paragraph_line(out, "  Waited for: %s", ranks->str);
    for (guint i = 0; i < MIN(summary->places->len, MOST_IN_BRIEF - 1); i++) {
        const struct blamed_place *place = &g_array_index(summary->places, struct blamed_place, i);
        double percent = 100 * place->seconds / summary->lost_seconds;
        if (is_worth_naming(summary, place->seconds) && (i == 0 || percent >= 5))
            paragraph_line(out, "  %-12s%s (%.0f%%)",
                           i ? "" : "Where:", place->name ? place->name : "", percent);
    }
    if (count_hot_functions(summary) > 0) {
        const struct blamed_place *hot = (const struct blamed_place *)summary->hot_functions->data;
        g_autofree char *text = hot_function_text(hot);
        paragraph_line(out, "  Slower in:  %s, by %s", text,
                       text_duration(hot->seconds, PRECISE).text);
    }
    struct summary without_network = *summary;
    without_network.ip_sent_bytes = NAN;
    readings_write_text(&without_network, out);
    write_first_finding(summary, out);
}
