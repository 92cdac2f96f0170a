// SPDX-License-Identifier: GPL-2.0-or-later
// What is known of one step. A number that is not known is NaN, and a text NULL.
#pragma once

#include <math.h>

#include "reporter/model/job.h"
#include "reporter/model/programs.h"
#include "reporter/model/summary_fields.h"

enum {
    SUMMARY_VERSION = 1,
    SUMMARY_MOST_LISTED = 10,
    SUMMARY_MOST_PORTS = 8,
    SUMMARY_MOST_NODES = 32,
    SUMMARY_SLICES = 48
};

#define REASON_UNPUBLISHED "this site does not show it to users"
#define REASON_UNPROFILED "it ran without --workviz, or the profiler could not be added"

enum status { STATUS_COMPLETE, STATUS_PARTIAL, STATUS_NOT_MEASURED };

struct culprit {
    double rank;
    const char *node;
    double seconds;
    double thread; // if its own team waited for it; else NaN
};

// An address in a program, or a line of a script; there is none if the object is NULL.
struct site {
    const char *object;
    double offset;
    const char *build_id;
    const char *function;
    const char *file;
    double line;
};

#define NO_SITE ((struct site){.offset = NAN, .line = NAN})

struct blamed_place {
    const char *name;  // the label, and then the site
    const char *label; // "before MPI_Wait", or a kernel's or region's name
    double seconds;
    struct site site;
};

struct call_total {
    const char *name;
    double count;
    double seconds; // summed over ranks
};

// All that passed a port of one node while the step ran, whoever sent it.
struct port_total {
    const char *node;
    const char *name;
    const char *kind;
    double sent_bytes;
    double received_bytes;
    double sent_packets;
    double received_packets;
    double errors;
    const char *error_counters;
};

struct node_use {
    const char *node;
    double cpus;
    double cpu_seconds;
    double blocked_seconds;
    double peak_memory_bytes;
    double watts; // known only if the step had the node to itself
};

struct gpu_use {
    const char *node;
    double index;
    double busy_share;
    double peak_memory_bytes;
    double memory_bytes;
};

#define TYPE_NUMBER double
#define TYPE_TEXT const char *
#define TYPE_FLAG bool
#define TYPE_STATUS enum status
#define TYPE_SERIES GArray *   // SUMMARY_SLICES doubles, or none
#define TYPE_PORTS GArray *    // struct port_total
#define TYPE_NODES GArray *    // struct node_use
#define TYPE_GPUS GArray *     // struct gpu_use
#define TYPE_PROGRAMS GArray * // struct program_share
#define TYPE_CULPRITS GArray * // struct culprit
#define TYPE_PLACES GArray *   // struct blamed_place
#define TYPE_CALLS GArray *    // struct call_total
#define TYPE_FINDINGS GArray * // struct finding

typedef struct summary {
#define X(kind, name, ...) TYPE_##kind name;
    SUMMARY_FIELDS(X)
#undef X
    GStringChunk *strings;
} Summary;

// Not measured, with nothing known.
struct summary *summary_new(void);
void summary_free(void *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

// A copy that lives as long as the summary; NULL for NULL.
const char *summary_text(struct summary *summary, const char *text);
const char *summary_printf(struct summary *summary, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Fills in which step it is, and whose, from Slurm's accounting; and its energy, if no sensor
// gave that.
void summary_identify(struct summary *summary, const struct job *job, const struct job_step *step);

// Where the nodes measured no energy, takes the step's part of Slurm's. Sets the lost energy.
void summary_settle_energy(struct summary *summary, const struct job_step *step);

// For those who may not see what nodes draw.
void summary_forget_energy(struct summary *summary);

// Its texts live as long as the summary.
struct measured summary_measured(struct summary *summary);

bool summary_has_finding(const struct summary *summary, const char *kind);

// Its OpenMP threads, or else its ranks.
static inline double summary_workers(const struct summary *summary)
{
    return fmax(summary->threads, summary->ranks);
}

// Whether its processes did more than start others and wait for them.
bool summary_is_active(const struct summary *summary);

// Whether waits for a CPU could explain half of the lost time in which some rank worked.
bool summary_lacked_cpus(const struct summary *summary);

// Whether it was just half of the ranks that waited in the lost time, and not most.
bool summary_half_waited(const struct summary *summary);

// Whether one of its error counters has stopped at its maximum.
bool port_is_saturated(const struct port_total *port);

// Its node_hours, or else its nodes for all of its time.
double summary_node_hours(const struct summary *summary);

// "6_1.0", for the caller to free; NULL outside Slurm.
char *summary_label(const struct summary *summary);

// The time after start-up in which its runs were measured.
double summary_run_seconds(const struct summary *summary);

// The orders of a summary's culprits, places and calls.
int culprit_order(const void *left, const void *right);
int blamed_place_order(const void *left, const void *right);
int call_total_order(const void *left, const void *right);

const char *status_name(enum status status);

// The fields as a table, from which JSON is both written and read. A NULL name ends it.
struct field {
    const char *name;
    enum {
        FIELD_NUMBER,
        FIELD_TEXT,
        FIELD_FLAG,
        FIELD_STATUS,
        FIELD_WORDS, // a finding's text; the member is the whole finding
        FIELD_FACTS,
        FIELD_SERIES,
        FIELD_LIST
    } kind;
    enum { IN_DETAIL, IN_COLUMN } stored;
    size_t offset;
    const struct field *item_fields;
    size_t item_size;
};

extern const struct field summary_fields[];
extern const struct field finding_fields[];
