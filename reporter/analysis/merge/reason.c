// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/merge/reason.h"

void reason_add_obstacles(struct obstacles *all, const struct obstacles *more)
{
    for (size_t i = 0; i < OBSTACLE_ROOM; i++)
        if (strcmp(more->names[i], all->names[i]) > 0)
            memcpy(all->names[i], more->names[i], OBSTACLE_NAME_BYTES);
}

const char *reason_of_obstacles(struct summary *summary, const struct obstacles *obstacles)
{
    char text[OBSTACLE_TEXT_BYTES];
    for (unsigned obstacle = OBSTACLE_NONE + 1; obstacle < OBSTACLE_ROOM; obstacle++) {
        if (obstacles->names[obstacle][0]) {
            obstacle_describe(obstacle, obstacles->names[obstacle], text);
            return summary_text(summary, text);
        }
    }
    return NULL;
}

const char *reason_with_obstacles(struct summary *summary, const char *missing,
                                  const struct obstacles *obstacles)
{
    const char *obstacle = reason_of_obstacles(summary, obstacles);
    return obstacle ? summary_printf(summary, "%s; %s", missing, obstacle) : missing;
}
