// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "schema/board.h"
#include "spank/plugin/environment.h"

enum { OPTION_MODE, OPTION_OUTPUT, OPTION_EVENTS, OPTION_WAIT };

struct options options = {.event_cap = SLOT_USUAL_EVENTS, .wait_seconds = -1};

static int on_option(int which, const char *argument, int remote);

static struct spank_option table[] = {
    {"workviz", MODE_WORDS,
     "measure the time that MPI ranks lose waiting for others, and the energy used", 2, OPTION_MODE,
     on_option},
    {"workviz-output", "DIR|none", "where your own copy goes (default workviz-JOB.STEP)", 1,
     OPTION_OUTPUT, on_option},
    {"workviz-events", "1..2000000",
     "the most events that each rank keeps in a trace (default 100000)", 1, OPTION_EVENTS,
     on_option},
    {"workviz-wait", "0..600", "the most seconds that srun waits to print a summary; 0 prints none",
     1, OPTION_WAIT, on_option},
};

static bool take(int which, const char *argument)
{
    unsigned number = 0;
    switch (which) {
    case OPTION_MODE:
        // A bare --workviz arrives in one of three forms, by the road it took.
        options.mode =
            !argument[0] || strcmp(argument, "(null)") == 0 ? MODE_ON : mode_parse(argument);
        options.mode_count++;
        return options.mode != MODE_INVALID;
    case OPTION_OUTPUT:
        return argument[0] && strlen(argument) < sizeof options.output &&
               snprintf(options.output, sizeof options.output, "%s", argument) > 0;
    case OPTION_EVENTS:
        return settings_number(argument, SLOT_MOST_EVENTS, &options.event_cap) &&
               options.event_cap > 0;
    default:
        if (!settings_number(argument, MOST_WAIT_SECONDS, &number))
            return false;
        options.wait_seconds = (int)number;
        return true;
    }
}

static int on_option(int which, const char *argument, int remote)
{
    if (take(which, argument ? argument : "") || remote)
        return ESPANK_SUCCESS;
    slurm_error("workviz: --%s takes %s, not '%s'", table[which].name, table[which].arginfo,
                argument);
    return -1;
}

void options_register(spank_t spank)
{
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        spank_option_register(spank, &table[i]);
}

static bool wants_no_copy(void)
{
    return strcmp(options.output, "none") == 0;
}

enum mode options_mode(spank_t spank)
{
    const char *variable = environment_get(spank, "WORKVIZ");
    if (options.mode != MODE_UNSET)
        return options.mode;
    if (variable[0])
        return mode_parse(variable);
    return options.output[0] && !wants_no_copy() ? MODE_ON : MODE_UNSET;
}

bool options_folder(spank_t spank, uint32_t job_id, int32_t step_id, char folder[TICKET_PATH_BYTES])
{
    const char *directory =
        environment_get(spank, step_id < 0 ? "SLURM_SUBMIT_DIR" : DIRECTORY_VARIABLE);
    // The components of a heterogeneous job share the first one's folder.
    if (!settings_number(environment_get(spank, "SLURM_JOB_ID_HET_GROUP_0"), UINT32_MAX, &job_id))
        settings_number(environment_get(spank, "SLURM_JOB_ID_PACK_GROUP_0"), UINT32_MAX, &job_id);

    char name[48];
    if (step_id >= 0)
        snprintf(name, sizeof name, "workviz-%" PRIu32 ".%" PRId32, job_id, step_id);
    else
        snprintf(name, sizeof name, "workviz-%" PRIu32 ".%s", job_id,
                 step_id == STEP_BATCH ? "batch" : "interactive");

    bool absolute = options.output[0] == '/';
    bool fits = snprintf(folder, TICKET_PATH_BYTES, "%s%s%s", absolute ? "" : directory,
                         absolute ? "" : "/",
                         options.output[0] ? options.output : name) < TICKET_PATH_BYTES;
    if (fits && !wants_no_copy() && (absolute || directory[0] == '/'))
        return true;
    folder[0] = '\0';
    return false;
}
