// SPDX-License-Identifier: GPL-2.0-or-later
// What `workviz top` shows: a job's nodes through their probes, or else this node.
#pragma once

#include "reporter/top/frame.h"
#include "reporter/top/link.h"

struct scene *scene_of_job(const struct running_job *job, const char *config_path, GError **error);

// The configuration's paths must name the node.
struct scene *scene_of_node(struct config *config);

void scene_free(struct scene *scene);

// Begins a refresh. It is over when every node has answered, or at scene_settle.
void scene_ask(struct scene *scene);

// Waits up to `wait_ms` for answers, or for input on `other_fd`. False if the probes have ended.
bool scene_wait(struct scene *scene, int wait_ms, int other_fd);

// Ends a refresh with the answers that have come.
void scene_settle(struct scene *scene);

bool scene_is_settled(const struct scene *scene);

// How many refreshes have had an answer.
unsigned scene_refreshes(const struct scene *scene);

// What srun said of why the probes ended; NULL if nothing.
const char *scene_complaint(const struct scene *scene);

struct frame *scene_draw(struct scene *scene, size_t width);
