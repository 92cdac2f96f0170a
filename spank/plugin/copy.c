// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/copy.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spank/plugin/environment.h"
#include "spank/plugin/options.h"

// The variable holds these numbers, each with a space after it, then the two paths.
enum { PID, AWAITED_SECONDS, EXISTING_BYTES, INODE, DEVICE, COPIES_BYTES, NUMBER_COUNT };

// The user's --workviz-output as an absolute path, or else the working directory. One that was
// given to sbatch is relative to where that ran, wherever the script has gone since.
static bool find_folder(char folder[COPY_PATH_BYTES])
{
    char here[COPY_PATH_BYTES];
    const char *output = options.output;
    if (output[0] == '/')
        return snprintf(folder, COPY_PATH_BYTES, "%s", output) < COPY_PATH_BYTES;
    bool inherited = output[0] && !options.own_output && spank_context() == S_CTX_LOCAL;
    const char *base = inherited ? getenv("SLURM_SUBMIT_DIR") : getcwd(here, sizeof here);
    return base && base[0] == '/' &&
           snprintf(folder, COPY_PATH_BYTES, "%s%s%s", base, output[0] ? "/" : "", output) <
               COPY_PATH_BYTES;
}

// Finds how much of the path exists, after making what it can of the rest if `make` is set.
static void find_existing(struct copy_order *order, bool make)
{
    char path[COPY_PATH_BYTES];
    size_t length = strlen(order->folder);
    for (size_t bytes = 1; bytes <= length; bytes++) {
        if (bytes > 1 && bytes < length && order->folder[bytes] != '/')
            continue;
        snprintf(path, sizeof path, "%.*s", (int)bytes, order->folder);
        if (make && access(path, F_OK) != 0)
            mkdir(path, 0700);
        if (access(path, F_OK) != 0)
            break;
        order->existing_bytes = (uint32_t)bytes;
    }
    snprintf(path, sizeof path, "%.*s", (int)order->existing_bytes, order->folder);
    order->existing = folder_identify(path);
}

void copy_announce(spank_t spank, unsigned awaited_seconds)
{
    struct copy_order order = {0};
    const char *copies = environment_get(spank, COPIES_VARIABLE);
    unsetenv(DIRECTORY_VARIABLE);
    if (!mode_profiles(options_mode(spank)) || options_want_no_copy())
        return;
    if (copies[0] != '/' || strlen(copies) >= sizeof order.copies)
        copies = "";
    // An srun that will not wait makes the user's folder now, so that no node has to later.
    if ((awaited_seconds > 0 || options.output[0]) && find_folder(order.folder))
        find_existing(&order, awaited_seconds == 0 && spank_context() == S_CTX_LOCAL);
    else
        order.folder[0] = '\0';
    if (!order.folder[0] && !copies[0])
        return;

    char text[sizeof order + 128];
    snprintf(text, sizeof text, "%d %u %" PRIu32 " %" PRIu64 " %" PRIu64 " %zu %s%s", getpid(),
             order.folder[0] ? awaited_seconds : 0, order.existing_bytes, order.existing.inode,
             order.existing.device, strlen(copies), copies, order.folder);
    setenv(DIRECTORY_VARIABLE, text, 1);
}

// Returns the process id of the srun that announced it; 0 if there is no sound announcement.
static uint32_t read_announcement(const char *text, struct copy_order *order)
{
    uint64_t numbers[NUMBER_COUNT];
    for (int i = 0; i < NUMBER_COUNT; i++) {
        char *end = NULL;
        numbers[i] = strtoull(text, &end, 10);
        if (end == text || *end != ' ')
            return 0;
        text = end + 1;
    }
    uint64_t copies_bytes = numbers[COPIES_BYTES];
    if (copies_bytes >= sizeof order->copies || copies_bytes > strlen(text) ||
        strlen(text + copies_bytes) >= sizeof order->folder ||
        numbers[EXISTING_BYTES] > strlen(text + copies_bytes) ||
        numbers[AWAITED_SECONDS] > MOST_WAIT_SECONDS)
        return 0;
    memcpy(order->copies, text, copies_bytes);
    memcpy(order->folder, text + copies_bytes, strlen(text + copies_bytes));
    order->awaited_seconds = (uint32_t)numbers[AWAITED_SECONDS];
    order->existing_bytes = (uint32_t)numbers[EXISTING_BYTES];
    order->existing = (struct folder_identity){numbers[INODE], numbers[DEVICE]};
    return (uint32_t)numbers[PID];
}

static void name_step(spank_t spank, uint32_t job_id, int32_t step_id, char name[COPY_NAME_BYTES])
{
    // The components of a heterogeneous job share the first one's folder.
    if (!settings_number(environment_get(spank, "SLURM_JOB_ID_HET_GROUP_0"), UINT32_MAX, &job_id))
        settings_number(environment_get(spank, "SLURM_JOB_ID_PACK_GROUP_0"), UINT32_MAX, &job_id);
    if (step_id >= 0)
        snprintf(name, COPY_NAME_BYTES, COPY_PREFIX "%" PRIu32 ".%" PRId32, job_id, step_id);
    else
        snprintf(name, COPY_NAME_BYTES, COPY_PREFIX "%" PRIu32 ".%s", job_id,
                 step_id == STEP_BATCH ? "batch" : "interactive");
}

static void address_to_srun(struct copy_order *order, uint32_t pid)
{
    size_t used = strlen(order->folder);
    size_t room = sizeof order->folder - used;
    if (!options.output[0] &&
        (size_t)snprintf(order->folder + used, room, "/%s", order->name) >= room)
        order->folder[0] = '\0';
    // Clusters that share a home folder use the same job ids.
    used = strlen(order->name);
    snprintf(order->name + used, sizeof order->name - used, "-%" PRIu32, pid);
}

bool copy_read_order(spank_t spank, uint32_t job_id, int32_t step_id, struct copy_order *order)
{
    *order = (struct copy_order){0};
    if (options_want_no_copy())
        return false;
    uint32_t pid = read_announcement(environment_get(spank, DIRECTORY_VARIABLE), order);
    name_step(spank, job_id, step_id, order->name);
    if (order->awaited_seconds > 0)
        address_to_srun(order, pid);

    unsigned array_id = 0;
    unsigned task = 0;
    size_t used = strlen(order->name);
    if (settings_number(environment_get(spank, "SLURM_ARRAY_JOB_ID"), UINT32_MAX, &array_id) &&
        settings_number(environment_get(spank, "SLURM_ARRAY_TASK_ID"), UINT32_MAX, &task))
        snprintf(order->name + used, sizeof order->name - used, "@%u_%u", array_id, task);
    return true;
}
