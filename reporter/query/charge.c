// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/charge.h"

#include "reporter/usage/apportion.h"

void charge_jobs(const struct config *config, struct controller *controller, struct job *jobs,
                 size_t count)
{
    for (struct job *job = jobs; job < jobs + count; job++) {
        job->shape = config_shape(config, job->partition);
        if (isnan(job->shape.cores))
            node_shape_fill(&job->shape, controller_shape(controller, job->partition, NULL));
        node_shape_fill(&job->shape, &(struct node_shape){.max_watts = DEFAULT_MAX_WATTS});
    }
    jobs_charge(jobs, count, time(NULL));
}
