// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/steps.h"

#include "reporter/model/summary_json.h"
#include "reporter/render/summary_text.h"
#include "reporter/render/verdict.h"

void steps_write_json(const struct job_report *job, const GPtrArray *profiles, FILE *out)
{
    g_autoptr(json_object) root = json_object_new_object();
    if (job)
        json_put(root, "job", job_report_to_json(job));
    json_object *steps = json_put(root, "steps", json_object_new_array());
    for (guint i = 0; i < profiles->len; i++)
        json_append(steps, summary_to_json(profile_at(profiles, i)->summary));
    json_print(out, root);
}

void steps_write_text(const GPtrArray *profiles, bool brief, FILE *out)
{
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        fputs(i && !brief ? "\n" : "", out);
        (brief ? summary_write_brief : summary_write_text)(profile->summary, out);
        g_autofree char *traces = verdict_traces(profile->traces);
        if (traces)
            fprintf(out, "%s  %s\n", brief ? "" : "\n", traces);
    }
}
