// SPDX-License-Identifier: GPL-2.0-or-later
// One run of a job as Slurm's accounting knows it, whichever source it came from. A number that is
// not known is NaN, and a text NULL.
#pragma once

#include <stdint.h>

#include "reporter/model/period.h"
#include "schema/abi/ticket.h"
#include "schema/base/config.h"

#define NO_COMPONENT UINT32_C(0xfffffffe) // Slurm's NO_VAL

// What jobs and steps both have.
struct allocation {
    const char *name;
    const char *state;
    const char *cpu_frequency;
    int64_t start; // Unix time; 0 if it never started
    int64_t end;   // 0 if it has not ended
    double suspended_seconds;
    double nodes;
    double cpus;
    double gpus;
    double joules; // Slurm's figure, which is for the whole of its nodes

    // These are known only if above 0.
    double cpu_seconds;
    double memory_bytes; // what a job was given; the sum of the peaks of a step's tasks
    bool cpu_polled;     // so the CPU time also has processes that were killed
};

// The fields of a step's summary that its ledger and its job's findings need, which the database,
// the dump and the digest each carry in this order: X(name, the dump's heading, the digest's
// format).
#define LEDGER_FIGURES(X)                                 \
    X(stalled_share, "StalledShare", "%.3g")              \
    X(waiting_share, "WaitingShare", "%.3g")              \
    X(mpi_io_share, "MPIIOShare", "%.3g")                 \
    X(working_share, "WorkingShare", "%.3g")              \
    X(role_share, "RoleShare", "%.3g")                    \
    X(cpu_seconds, "CPUSeconds", "%.5g")                  \
    X(blocked_seconds, "BlockedSeconds", "%.4g")          \
    X(runnable_seconds, "RunnableSeconds", "%.3g")        \
    X(holder_blocked_share, "HolderBlockedShare", "%.2g") \
    X(idle_nodes, "IdleNodes", "%.0f")                    \
    X(read_bytes, "ReadBytes", "%.3g")                    \
    X(written_bytes, "WrittenBytes", "%.3g")              \
    X(peak_memory_bytes, "PeakMemoryBytes", "%.3g")       \
    X(node_memory_bytes, "NodeMemoryBytes", "%.3g")       \
    X(gpu_busy_seconds, "GPUBusySeconds", "%.4g")         \
    X(gpus_used, "GPUsUsed", "%.0f")                      \
    X(gpus_simulated, "GPUsSimulated", "%.0f")            \
    X(threads, "Threads", "%.0f")                         \
    X(thread_wait_share, "ThreadWaitShare", "%.3g")

// What a step's summary adds.
struct measured {
    const char *executable;
    const char *programs; // as programs_write gives them
    double lost_share;
    double joules;
    double node_watts;
    bool simulated;
    bool summarised; // set only from the database
    bool pooled;     // lost_share is the mean of several steps, whose energy is not known
    double seconds;  // its summary's elapsed time

    double ranks;
#define X(name, ...) double name;
    LEDGER_FIGURES(X)
#undef X
};

// A step's part of what its job had, over its whole life. job_charge fills it in.
struct charge {
    bool known;
    const char *state;
    int64_t start;
    double seconds; // while it was not suspended
    double cpus;
    double nodes;
    double node_seconds;
    double joules;
    double node_watts;
    bool estimated; // the joules are a share of a reading
};

struct job_step {
    int32_t id;
    uint32_t component;
    const char *node_list;
    double tasks;
    struct allocation allocation;
    struct measured measured;
    struct charge charge;
};

// What it takes to write to a job's row, and to no other.
struct job_row {
    uint32_t array_id; // 0 if it is no array task
    uint32_t array_task;
    uint32_t state;
    const char *admin_comment;
    const char *system_comment;
};

struct job {
    uint32_t id;
    const char *label;  // as its owner knows it, such as 6_1 or 9+1; NULL if that is its id
    uint64_t db_index;  // from a dump, any number that tells it from the job before
    uint32_t leader_id; // of its heterogeneous job; else its own id
    uint32_t uid;
    const char *user;
    const char *account;
    const char *partition;
    const char *qos;
    const char *cluster;
    int64_t eligible; // when it could first have started; 0 if that is not known
    double billing;   // its billing TRES, times the usage factor of its QOS
    struct allocation allocation;
    double asked_cpus; // these two are known only if above 0
    double limit_seconds;
    struct job_row row; // only from slurmdbd
    struct node_shape shape;
    struct job_step *steps;
    size_t step_count;
    bool steps_unlisted;      // the source says nothing of steps
    const struct job *before; // its row from before it was resized, once that is joined to it
    struct period covered;    // a dump stands only for this part of the job; 0 leaves an end open
};

// Receives jobs in batches, which live only until it returns.
struct job_sink {
    bool (*take)(void *context, struct job *jobs, size_t count, GError **error);
    void *context;
};

#define NO_SRUN "no_srun" // the name of a job that ran no numbered step

// The step that `workviz top` runs beside the others, which is no part of the job's work.
#define TOP_STEP_NAME "workviz-top"

// Is told how a long read is going.
struct observer {
    void (*warn)(void *context, const char *message);
    void (*progress)(void *context, double done); // from 0; 1 at the end; NaN if not known
    void *context;
};

static inline void observer_ignore_progress(void *context, double done)
{
    (void)context, (void)done;
}

// What a source may narrow its search by.
struct job_query {
    struct period period;
    const GPtrArray *accounts; // NULL for all
    const char *user;          // NULL for all
    struct observer observer;
    bool skips_ledger; // so CPU time and memory need not be read
};

extern const struct measured nothing_measured;

// Whether a text, which may be NULL, is this word. The first byte rules out nearly all others.
static inline bool text_is(const char *text, const char *word)
{
    return text && text[0] == word[0] && strcmp(text, word) == 0;
}

// NULL if the job has no such step.
const struct job_step *job_find_step(const struct job *job, int32_t id);

// From the start of the job's first row to the end of this one, which is `now` if it has none.
struct period job_life(const struct job *job, int64_t now);

// The time of this row alone.
struct period job_row_life(const struct job *job, int64_t now);

// NaN if it has none. Slurm writes a year for that, too.
static inline double job_limit_seconds(const struct job *job)
{
    return job->limit_seconds > 0 && job->limit_seconds < 365 * DAY_SECONDS ? job->limit_seconds
                                                                            : NAN;
}

// A dump gives a job that runs an end: the time at which it was made.
static inline bool job_is_running(const struct job *job)
{
    const struct allocation *whole = &job->allocation;
    return whole->end == 0 || text_is(whole->state, "RUNNING") ||
           text_is(whole->state, "SUSPENDED");
}

// Takes the larger of the CPU time that Slurm had from waiting for processes and that from polling
// them, which is NaN if it did not poll.
static inline void allocation_set_cpu(struct allocation *allocation, double waited, double polled)
{
    allocation->cpu_seconds = fmax(waited, polled);
    allocation->cpu_polled = polled > 0;
}

// The job's batch or interactive step; NULL if it has none.
const struct job_step *job_script(const struct job *job);

// For those who may not see what nodes draw.
void job_forget_energy(struct job *job);

// The part of a period that the job's source stands for.
struct period job_covered(const struct job *job, struct period period);

// Whether any of the job's rows has a step.
bool job_has_steps(const struct job *job);

// Slurm ends a job's row when it resizes the job, and starts another.
#define RESIZING "RESIZING"
bool job_follows(const struct job *row, const struct job *earlier);

// Also right for what is suspended now, or ended so: Slurm then keeps a Unix time in its place.
double suspended_seconds(const struct allocation *allocation, int64_t now);

enum launcher { LAUNCHER_NONE, LAUNCHER_OPEN_MPI, LAUNCHER_HYDRA };

struct launcher_daemon {
    const char *name;
    enum launcher launcher;
};

// A NULL name ends it.
extern const struct launcher_daemon launcher_daemons[];

// Whose mpirun started the step, to run its daemons in.
enum launcher step_launcher(const struct job_step *step);

// The step's name or, for a launcher's, that of the executable that its ranks ran, if known.
const char *step_program(const struct job_step *step, const char *executable);

// Slurm calls a step cancelled whatever ended its job. This gives the cause, such as TIMEOUT.
const char *step_state(const struct job *job, const struct job_step *step);

struct step_label {
    char text[24];
};

// As sacct writes it after the dot: 0, 0+1, batch.
struct step_label step_label(int32_t id, uint32_t component);

// Reads batch, extern or interactive, in any case.
bool step_id_of_name(const char *name, int32_t *id);

// As its owner knows it, for the caller to free.
char *job_name(const struct job *job);

// By id, and then by time. A row that never started is a later attempt than any that did.
int job_order(const void *left, const void *right);

// Some of Slurm's jobs, by their last rows. Both are NULL for all of them.
struct job_choice {
    GArray *ends;    // struct period: those that ended within any of these, or run, for one from 0
    GArray *indexes; // uint64_t, rising: and these
};

struct job_choice job_choice_new(void);
struct job_choice job_choice_since(int64_t time); // those that run, or have ended since
void job_choice_clear(struct job_choice *choice);
bool job_is_chosen(const struct job_choice *choice, const struct job *job);
int db_index_order(const void *left, const void *right);
