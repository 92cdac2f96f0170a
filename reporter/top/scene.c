// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/scene.h"

#include <poll.h>

#include "reporter/top/gauges.h"
#include "reporter/top/probe.h"
#include "reporter/top/step_view.h"

struct scene {
    char *title;
    struct link *link;   // for a job
    struct probe *probe; // for this node
    struct symbols *symbols;
    struct gauges *gauges;
    GPtrArray *coming; // a snapshot for each node, or NULL
    GPtrArray *shown;
    guint answers; // that are coming
    guint shown_answers;
    bool settled;
    unsigned refreshes;
    GDateTime *time;
};

static GPtrArray *no_snapshots(guint nodes)
{
    GPtrArray *snapshots = g_ptr_array_new_with_free_func(snapshot_free);
    g_ptr_array_set_size(snapshots, (gint)nodes);
    return snapshots;
}

// Root may watch other users' steps, but opens none of their files.
static struct scene *scene_new(char *title, guint nodes, bool is_own)
{
    struct scene *scene = g_new(struct scene, 1);
    *scene = (struct scene){
        .title = title,
        .symbols = is_own ? symbols_new() : NULL,
        .gauges = gauges_new(),
        .coming = no_snapshots(nodes),
        .shown = no_snapshots(nodes),
        .settled = true,
        .time = g_date_time_new_now_local(),
    };
    return scene;
}

struct scene *scene_of_job(const struct running_job *job, const char *config_path, GError **error)
{
    struct link *link = link_start(job, config_path, error);
    if (!link)
        return NULL;
    struct scene *scene =
        scene_new(g_strdup_printf("Job %s on %u node%s: %s", job->label, job->nodes,
                                  job->nodes == 1 ? "" : "s", job->name),
                  job->nodes, job->is_own);
    scene->link = link;
    return scene;
}

struct scene *scene_of_node(struct config *config)
{
    struct scene *scene =
        scene_new(g_strdup_printf("Node %s", config->node.name), 1, getuid() != 0);
    scene->probe = probe_new(config, 0);
    return scene;
}

void scene_free(struct scene *scene)
{
    g_clear_pointer(&scene->link, link_stop);
    g_clear_pointer(&scene->probe, probe_free);
    g_clear_pointer(&scene->symbols, symbols_free);
    gauges_free(scene->gauges);
    g_ptr_array_unref(scene->coming);
    g_ptr_array_unref(scene->shown);
    g_date_time_unref(scene->time);
    g_free(scene->title);
    g_free(scene);
}

void scene_settle(struct scene *scene)
{
    if (scene->settled || (scene->answers == 0 && scene->refreshes == 0))
        return;
    g_ptr_array_unref(scene->shown);
    scene->shown = scene->coming;
    scene->shown_answers = scene->answers;
    scene->coming = no_snapshots(scene->shown->len);
    scene->answers = 0;
    scene->settled = true;
    scene->refreshes++;
    g_date_time_unref(scene->time);
    scene->time = g_date_time_new_now_local();
    gauges_update(scene->gauges, scene->shown);
}

// An answer that comes too late for its refresh counts in the next, unless a newer one replaces it.
static void take_snapshot(void *context, uint32_t node_index, struct snapshot *snapshot)
{
    struct scene *scene = context;
    if (node_index >= scene->coming->len) {
        snapshot_free(snapshot);
        return;
    }
    scene->answers += !scene->coming->pdata[node_index];
    snapshot_free(scene->coming->pdata[node_index]);
    scene->coming->pdata[node_index] = snapshot;
    if (scene->answers == scene->coming->len)
        scene_settle(scene);
}

void scene_ask(struct scene *scene)
{
    scene->settled = false;
    if (scene->link)
        link_ask(scene->link);
    else
        take_snapshot(scene, 0, probe_take(scene->probe));
}

bool scene_wait(struct scene *scene, int wait_ms, int other_fd)
{
    if (scene->link)
        return link_wait(scene->link, wait_ms, other_fd, (struct link_sink){take_snapshot, scene});
    poll(&(struct pollfd){other_fd, POLLIN, 0}, 1, wait_ms);
    return true;
}

bool scene_is_settled(const struct scene *scene)
{
    return scene->settled;
}

unsigned scene_refreshes(const struct scene *scene)
{
    return scene->refreshes;
}

const char *scene_complaint(const struct scene *scene)
{
    return scene->link ? link_complaint(scene->link) : NULL;
}

struct frame *scene_draw(struct scene *scene, size_t width)
{
    struct frame *frame = frame_new(width);
    g_autofree char *time = g_date_time_format(scene->time, "%H:%M:%S");
    frame_add(frame, STYLE_HEADING, "%s  %s", time, scene->title);
    if (scene->refreshes == 0) {
        frame_add(frame, STYLE_PLAIN, "Starting a probe on each node...");
        return frame;
    }
    if (scene->shown_answers < scene->shown->len)
        frame_add(frame, STYLE_ALARM, "Only %u of %u nodes answered.", scene->shown_answers,
                  scene->shown->len);
    frame_add(frame, STYLE_PLAIN, "%s", "");
    if (scene->link && scene->shown_answers > 0) {
        g_autoptr(GArray) steps = live_steps_of(scene->shown);
        step_view_draw(steps, scene->symbols, frame);
    }
    gauges_draw(scene->gauges, frame);
    return frame;
}
