// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/job.h"

#include <math.h>

const struct measured nothing_measured = {
    .lost_share = NAN, .joules = NAN, .node_watts = NAN, .seconds = NAN};

struct step_label step_label(int32_t id, uint32_t component)
{
    struct step_label label;
    if (id == STEP_BATCH)
        g_strlcpy(label.text, "batch", sizeof label.text);
    else if (id == STEP_EXTERN)
        g_strlcpy(label.text, "extern", sizeof label.text);
    else if (id == STEP_INTERACTIVE)
        g_strlcpy(label.text, "interactive", sizeof label.text);
    else if (component == NO_COMPONENT)
        g_snprintf(label.text, sizeof label.text, "%d", id);
    else
        g_snprintf(label.text, sizeof label.text, "%d+%u", id, component);
    return label;
}

const struct job_step *job_find_step(const struct job *job, int32_t id)
{
    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].id == id)
            return &job->steps[i];
    return NULL;
}
