// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/step_view.h"

#include "reporter/model/finding.h"
#include "reporter/model/place.h"
#include "schema/base/text.h"

#define LABEL(text) "  " text "  "
#define NO_LABEL LABEL("           ")
#define LEAST_QUIET_NS (2 * NS_PER_SECOND)

// A smaller part of the run, or of its lost time, is noise.
#define LEAST_LOST 0.01
#define LEAST_BLAME 0.05

enum { BAR_WIDTH = 20, MOST_CALLS_SHOWN = 2, MOST_BLAMED_SHOWN = 3 };

static void draw_heading(const struct summary *summary, struct frame *frame)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Step %s", summary->step_id);
    if (!isnan(summary->ranks)) {
        g_autofree char *name = g_path_get_basename(summary->executable);
        g_string_append_printf(text, ": %s, %.0f rank%s", name, summary->ranks,
                               plural(summary->ranks));
    }
    frame_add(frame, STYLE_HEADING, "%s", text->str);
}

static bool most_wait(const struct stall *now)
{
    return now->waiting + now->ended >= now->outside;
}

static void draw_waiting(const struct live_step *step, struct frame *frame)
{
    const struct stall *now = &step->now;
    uint64_t ranks = now->waiting + now->outside + now->ended;
    g_autofree char *bar = frame_bar(frame, (double)now->waiting / (double)ranks, BAR_WIDTH);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s  %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT, bar, now->waiting,
                    ranks);
    for (size_t i = 0; i < MIN(now->call_count, MOST_CALLS_SHOWN); i++)
        g_string_append_printf(text, "%s %u in %s", i ? "," : ":", now->calls[i].call.count,
                               now->calls[i].call.name);
    if (now->ended > 0)
        g_string_append_printf(text, "; %" G_GUINT64_FORMAT " ended", now->ended);
    frame_wrap(frame, most_wait(now) && now->outside > 0 ? STYLE_WARNING : STYLE_PLAIN,
               LABEL("Waiting now"), text->str);
}

static void draw_lost(const struct live_step *step, struct frame *frame)
{
    struct summary *summary = step->summary;
    if (isnan(summary->lost_fraction)) {
        frame_add(frame, STYLE_PLAIN, LABEL("Lost so far") "unknown %s",
                  step->calls_left_out ? "while calls are left out"
                                       : "until every rank is heard of");
        return;
    }
    g_autofree char *bar = frame_bar(frame, summary->lost_fraction, BAR_WIDTH);
    frame_wrap(
        frame, summary->lost_fraction < 0.1 ? STYLE_GOOD : STYLE_WARNING, LABEL("Lost so far"),
        summary_printf(
            summary, "%s  %.0f%% of %s, %.0f%% of its node-hours", bar,
            100 * summary->lost_fraction, text_duration(summary->elapsed_seconds, ROUGH).text,
            100 * summary->lost_rank_seconds / summary->ranks / summary->elapsed_seconds));
}

static void draw_holders(const struct live_step *step, struct symbols *symbols, struct frame *frame)
{
    struct summary *summary = step->summary;
    const struct stall *now = &step->now;
    size_t shown = 0;
    for (; most_wait(now) && shown < G_N_ELEMENTS(now->named) && now->named[shown].node; shown++) {
        const struct stalled_rank *named = &now->named[shown];
        const struct part_place *own = &named->rank.place;
        struct blamed_place place = place_describe(summary, own);
        symbols_name_place(symbols, summary, &place);
        g_autofree char *rank = rank_name(named->rank.rank, named->node);
        frame_wrap(frame, STYLE_WARNING, shown ? NO_LABEL : LABEL("Holding now"),
                   summary_printf(summary, "%s%s%s", rank, own->name[0] ? ", " : "",
                                  own->name[0] ? place.name : ""));
    }
    if (shown > 0 && now->outside > shown)
        frame_add(frame, STYLE_WARNING, NO_LABEL "and %" G_GUINT64_FORMAT " more",
                  now->outside - shown);
}

static void draw_blame(struct summary *summary, struct frame *frame)
{
    if (!(summary->lost_fraction >= LEAST_LOST))
        return;
    g_autoptr(GString) ranks = g_string_new(NULL);
    for (guint i = 0; i < MIN(summary->culprits->len, MOST_BLAMED_SHOWN); i++) {
        const struct culprit *culprit = &g_array_index(summary->culprits, struct culprit, i);
        g_autofree char *rank = rank_name(culprit->rank, culprit->node);
        double share = culprit->seconds / summary->lost_seconds;
        if (i == 0 || share >= LEAST_BLAME)
            g_string_append_printf(ranks, "%s%s (%.0f%%)", i ? ", " : "", rank, 100 * share);
    }
    frame_wrap(frame, STYLE_PLAIN, LABEL("Waited for "), ranks->str);
    for (guint i = 0; i < summary->places->len; i++) {
        const struct blamed_place *place = &g_array_index(summary->places, struct blamed_place, i);
        double share = place->seconds / summary->lost_seconds;
        if (i == 0 || share >= LEAST_BLAME)
            frame_wrap(frame, STYLE_PLAIN, i ? NO_LABEL : LABEL("Where      "),
                       summary_printf(summary, "%s (%.0f%%)", place->name, 100 * share));
    }
}

static void draw_step(const struct live_step *step, struct symbols *symbols, struct frame *frame)
{
    struct summary *summary = step->summary;
    g_array_set_size(summary->places, MIN(summary->places->len, MOST_BLAMED_SHOWN));
    symbols_name_summary(symbols, summary);
    draw_heading(summary, frame);
    if (step->now.ns == 0) {
        frame_add(frame, STYLE_PLAIN, "  No rank is between MPI_Init and MPI_Finalize.");
        return;
    }
    g_autofree char *stall =
        summary->findings->len > 0
            ? finding_text(&g_array_index(summary->findings, struct finding, 0))
            : NULL;
    if (stall)
        frame_wrap(frame, STYLE_ALARM, LABEL("STALL      "), stall);
    else if (step->now.ns >= LEAST_QUIET_NS && !step->calls_left_out)
        frame_add(frame, STYLE_PLAIN, LABEL("Quiet      ") "no MPI call has completed for %s",
                  text_duration((double)step->now.ns / 1e9, ROUGH).text);
    draw_waiting(step, frame);
    draw_holders(step, symbols, frame);
    draw_lost(step, frame);
    draw_blame(summary, frame);
}

void step_view_draw(const GArray *steps, struct symbols *symbols, struct frame *frame)
{
    for (guint i = 0; i < steps->len; i++) {
        const struct live_step *step = &g_array_index(steps, struct live_step, i);
        // A script that only starts other steps is not worth a place beside them.
        if (i > 0 && step->now.ns == 0 && !g_ascii_isdigit(step->summary->step_id[0]))
            continue;
        draw_step(step, symbols, frame);
        frame_add(frame, STYLE_PLAIN, "%s", "");
    }
    if (steps->len > 0)
        return;
    frame_wrap(frame, STYLE_PLAIN, "", "No step of this job is running with --workviz.");
    frame_add(frame, STYLE_PLAIN, "%s", "");
}
