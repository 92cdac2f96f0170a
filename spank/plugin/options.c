// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "schema/abi/board.h"
#include "spank/plugin/environment.h"

// With an option's name after it, how sbatch and salloc pass that on.
#define INHERITED "SLURM_SPANK__SLURM_SPANK_OPTION_workviz_"

enum { OPTION_MODE, OPTION_OUTPUT, OPTION_EVENTS, OPTION_WAIT };

struct options options = {.event_cap = SLOT_USUAL_EVENTS, .wait_seconds = -1};

static int on_option(int which, const char *argument, int remote);

static struct spank_option table[] = {
    {"workviz", MODE_WORDS,
     "measure the time that MPI ranks lose waiting for others, and the energy used", 2, OPTION_MODE,
     on_option},
    {"workviz-output", "DIR|none",
     "where your own copy goes (default: workviz-JOB.STEP if given to srun; else in "
     "~/" COPIES_IN_HOME ", where 'workviz show JOB' finds it)",
     1, OPTION_OUTPUT, on_option},
    {"workviz-events", "1..2000000",
     "the most events that each rank keeps in a trace (default 100000)", 1, OPTION_EVENTS,
     on_option},
    {"workviz-wait", "0..600",
     "the most seconds that srun waits for its folder and summary; 0 for none", 1, OPTION_WAIT,
     on_option},
};

// Slurm hands over an inherited option first, and again for each component of a heterogeneous step,
// with the variable's own text as its argument.
static bool is_own(const char *variable, const char *argument, unsigned *calls)
{
    const char *inherited = getenv(variable);
    return !inherited || (++*calls > 1 && argument != inherited);
}

static bool take(int which, const char *argument)
{
    static unsigned calls[2];
    unsigned number = 0;
    switch (which) {
    case OPTION_MODE:
        // A bare --workviz arrives as NULL, "" or "(null)", depending on what passed it on.
        options.mode =
            !argument[0] || strcmp(argument, "(null)") == 0 ? MODE_ON : mode_parse(argument);
        options.own_mode |= is_own(INHERITED "workviz", argument, &calls[which]);
        return options.mode != MODE_INVALID;
    case OPTION_OUTPUT:
        options.own_output |= is_own(INHERITED "workviz_output", argument, &calls[which]);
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

bool options_want_no_copy(void)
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
    return options.output[0] && !options_want_no_copy() ? MODE_ON : MODE_UNSET;
}
