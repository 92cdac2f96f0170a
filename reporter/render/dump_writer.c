// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/dump_writer.h"

#include <time.h>

#include "reporter/render/text.h"
#include "reporter/source/dump/dump_layout.h"

void dump_write_text(const char *text, FILE *out)
{
    g_autofree char *field = text_csv(text ? text : "");
    fprintf(out, ",%s", field);
}

void dump_write_number(double value, FILE *out)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "";
    if (isfinite(value) &&
        g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
        g_ascii_dtostr(text, sizeof text, value);
    fprintf(out, ",%s", text);
}

static void write_time(int64_t time, FILE *out)
{
    char text[32] = "";
    struct tm utc;
    if (time != 0 && gmtime_r(&time, &utc))
        strftime(text, sizeof text, "%FT%TZ", &utc);
    fprintf(out, ",%s", text);
}

void dump_write_header(FILE *out)
{
    fputs("JobID,JobName,State,Start,End,ElapsedRaw,Suspended,NNodes,NCPUS,NGPUS,ConsumedEnergyRaw,"
          "ReqCPUFreq,"
          "User,Account,Partition,QOS,NodeCores,NodeGPUs,"
          "NTasks,Executable,LostShare,StepJoules,NodeWatts,Simulated,DumpVersion\n",
          out);
}

static void write_allocation(const struct allocation *allocation, int64_t now, FILE *out)
{
    double length = (double)((allocation->end ? allocation->end : now) - allocation->start);
    double suspended = CLAMP(allocation->suspended_seconds, 0, MAX(length, 0));
    dump_write_text(allocation->name, out);
    dump_write_text(allocation->state, out);
    write_time(allocation->start, out);
    write_time(allocation->end, out);
    dump_write_number(MAX(length, 0) - suspended, out);
    dump_write_number(suspended, out);
    dump_write_number(allocation->nodes, out);
    dump_write_number(allocation->cpus, out);
    dump_write_number(allocation->gpus, out);
    dump_write_number(allocation->joules, out);
    dump_write_text(allocation->cpu_frequency, out);
}

void dump_write_job(const struct job *job, int64_t now, FILE *out)
{
    fprintf(out, "%u", job->id);
    write_allocation(&job->allocation, now, out);
    dump_write_text(job->user, out);
    dump_write_text(job->account, out);
    dump_write_text(job->partition, out);
    dump_write_text(job->qos, out);
    dump_write_number(job->shape.cores, out);
    dump_write_number(job->shape.gpus, out);
    fprintf(out, ",,,,,,,%d\n", DUMP_VERSION);

    for (size_t i = 0; i < job->step_count; i++) {
        const struct job_step *step = &job->steps[i];
        if (step->allocation.start == 0)
            continue;
        fprintf(out, "%u.%s", job->id, step_label(step->id, step->component).text);
        write_allocation(&step->allocation, job->allocation.end ? job->allocation.end : now, out);
        fputs(",,,,,,", out);
        dump_write_number(step->tasks, out);
        dump_write_text(step->measured.executable, out);
        dump_write_number(step->measured.lost_share, out);
        dump_write_number(step->measured.joules, out);
        dump_write_number(step->measured.node_watts, out);
        fprintf(out, ",%s,%d\n", step->measured.simulated ? "1" : "", DUMP_VERSION);
    }
}
