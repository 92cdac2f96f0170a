// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/dump_writer.h"

#include <time.h>

#include "reporter/model/dump_format.h"
#include "schema/base/text.h"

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
#define X(name, heading, ...) heading ","
    fputs("JobID,JobName,State,Start,End,ElapsedRaw,Suspended,NNodes,NCPUS,NGPUS,ConsumedEnergyRaw,"
          "ReqCPUFreq,"
          "User,Account,Partition,QOS,NodeCores,NodeGPUs,"
          "NTasks,Executable,LostShare,StepJoules,NodeWatts,Simulated,"
          "StepSeconds,NodeList,JobIDRaw,PeriodStart,PeriodEnd,"
          "ReqCPUS,Timelimit,ReqMem,NodeMemoryGiB,Cluster,Eligible,Billing,"
          "TotalCPU,TRESUsageInTot,Ranks,Programs," LEDGER_FIGURES(X) "DumpVersion\n",
          out);
#undef X
}

static void write_allocation(const struct allocation *allocation, int64_t now, FILE *out)
{
    double length = (double)((allocation->end ? allocation->end : now) - allocation->start);
    double suspended = suspended_seconds(allocation, now);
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

static void write_if_known(double value, FILE *out)
{
    dump_write_number(value > 0 ? value : NAN, out);
}

static void write_measured(const struct measured *measured, FILE *out)
{
    write_if_known(measured->ranks, out);
    dump_write_text(measured->programs, out);
#define X(name, ...) dump_write_number(measured->name, out);
    LEDGER_FIGURES(X)
#undef X
}

static void write_usage(const struct job_step *step, FILE *out)
{
    const struct allocation *own = &step->allocation;
    g_autoptr(GString) usage = g_string_new(NULL);
    if (own->cpu_polled)
        g_string_printf(usage, "cpu=%.0f:%06.3f", floor(own->cpu_seconds / 60),
                        floor(fmod(own->cpu_seconds, 60) * 1000) / 1000);
    if (own->memory_bytes > 0)
        g_string_append_printf(usage, "%smem=%.0f", usage->len ? "," : "", own->memory_bytes);
    write_if_known(own->cpu_seconds, out);
    dump_write_text(usage->str, out);
    write_measured(&step->measured, out);
}

static void write_id(const struct job *job, FILE *out)
{
    if (job->label)
        fputs(job->label, out);
    else
        fprintf(out, "%u", job->id);
}

static void write_step(const struct job *job, const struct job_step *step, int64_t now, FILE *out)
{
    struct step_label label = step_label(step->id, step->component);
    write_id(job, out);
    fprintf(out, ".%s", label.text);
    write_allocation(&step->allocation, job->allocation.end ? job->allocation.end : now, out);
    fputs(",,,,,,", out);
    dump_write_number(step->tasks, out);
    dump_write_text(step->measured.executable, out);
    dump_write_number(step->measured.lost_share, out);
    dump_write_number(step->measured.joules, out);
    dump_write_number(step->measured.node_watts, out);
    fputs(step->measured.simulated ? ",1" : ",", out);
    write_if_known(step->measured.seconds, out);
    // It matters only for a step on some of its job's nodes.
    bool listed = step->allocation.nodes < job->allocation.nodes && step->node_list &&
                  strlen(step->node_list) < FIELD_MOST_BYTES;
    dump_write_text(listed ? step->node_list : NULL, out);
    fprintf(out, ",%u.%s,,,,,,,,,", job->id, label.text);
    write_usage(step, out);
    fprintf(out, ",%d\n", DUMP_VERSION);
}

void dump_write_job(const struct job *job, int64_t now, FILE *out)
{
    write_id(job, out);
    write_allocation(&job->allocation, now, out);
    dump_write_text(job->user, out);
    dump_write_text(job->account, out);
    dump_write_text(job->partition, out);
    dump_write_text(job->qos, out);
    dump_write_number(job->shape.cores, out);
    dump_write_number(job->shape.gpus, out);
    fprintf(out, ",,,,,,,,,%u", job->id);
    write_time(job->covered.start, out);
    write_time(job->covered.end, out);
    write_if_known(job->asked_cpus, out);
    write_if_known(job->limit_seconds, out);
    write_if_known(job->allocation.memory_bytes / 0x1p20, out);
    write_if_known(job->shape.memory_gib, out);
    dump_write_text(job->cluster, out);
    write_time(job->eligible, out);
    dump_write_number(job->billing, out);
    write_if_known(job->allocation.cpu_seconds, out);
    fputc(',', out);
    write_measured(&nothing_measured, out);
    fprintf(out, ",%d\n", DUMP_VERSION);

    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].allocation.start != 0)
            write_step(job, &job->steps[i], now, out);
}
