// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/scua/kept_dump.h"

#include "reporter/render/dump_writer.h"

void kept_dump_write_header(const struct scua_rules *rules, FILE *out)
{
    fprintf(out,
            "JobID,ExeName,User,Account,Nodes,NTasks,Runtime,State,Energy,MaxRSS,MeanRSS,CPUFreq,%"
            "sSubJobID%s\n",
            rules->unit == UNIT_GPU ? "NGPUS," : "",
            rules->as_scua ? ""
                           : ",Executable,Cores,WholeNodes,NodeSeconds,CoreSeconds,GPUSeconds,"
                             "StepJoules,NodeWatts,LostShare,Simulated");
}

void kept_dump_write_row(const struct scua_row *row, const struct scua_rules *rules, FILE *out)
{
    const struct usage *usage = &row->usage;
    bool outside = usage->kind == USAGE_OUTSIDE;
    fprintf(out, "%u", usage->job_id);
    dump_write_text(outside ? OUTSIDE_STEPS : usage->name, out);
    dump_write_text(usage->user, out);
    dump_write_text(usage->account, out);
    dump_write_number(usage->nodes, out);
    dump_write_number(isnan(usage->tasks) ? usage->cores : usage->tasks, out);
    dump_write_number(usage->seconds, out);
    dump_write_text(usage->state, out);
    dump_write_number(row->joules, out);
    fputs(",,", out); // memory enters no table
    dump_write_text(usage->cpu_frequency ? usage->cpu_frequency : "Unknown", out);
    if (rules->unit == UNIT_GPU)
        dump_write_number(usage->gpus, out);
    dump_write_number(outside ? NAN : (double)MAX(usage->step_id, 0), out);

    if (!rules->as_scua) {
        const double workings[] = {usage->cores,
                                   usage->whole_nodes,
                                   usage->amounts[UNIT_NODE],
                                   usage->amounts[UNIT_CORE],
                                   usage->amounts[UNIT_GPU],
                                   usage->joules,
                                   usage->node_watts,
                                   usage->lost_share,
                                   usage->simulated};
        dump_write_text(usage->executable, out);
        for (size_t i = 0; i < G_N_ELEMENTS(workings); i++)
            dump_write_number(workings[i], out);
    }
    fputc('\n', out);
}
