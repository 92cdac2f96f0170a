// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/task.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "schema/abi/handover.h"
#include "schema/abi/preload.h"
#include "schema/abi/program.h"
#include "spank/plugin/environment.h"

enum { MOST_WORDS = 16 };

// The ranks of a line of --multi-prog: "*", or a list such as "0,2-5".
static bool ranks_hold(const char *ranks, unsigned long rank)
{
    for (char *end = NULL; *ranks >= '0' && *ranks <= '9'; ranks = end + (*end == ',')) {
        unsigned long first = strtoul(ranks, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        if (rank >= first && rank <= last)
            return true;
    }
    return *ranks == '*';
}

// Cuts a task's first words out of the text of a --multi-prog file. False if it has no line there.
static bool multi_prog_words(char *text, uint32_t rank, char *words[MOST_WORDS + 1])
{
    for (char *line = NULL; (line = strsep(&text, "\n"));) {
        char *rest = NULL;
        const char *ranks = strtok_r(line, " \t\r", &rest);
        if (!ranks || !ranks_hold(ranks, rank))
            continue;
        for (size_t i = 0; i < MOST_WORDS; i++)
            words[i] = strtok_r(NULL, " \t\r'", &rest);
        return words[0] != NULL;
    }
    return false;
}

// The file that Slurm will run for a task's first word.
static const char *resolve(spank_t spank, const struct ticket *ticket, const char *word,
                           char path[PATH_MAX])
{
    if (word[0] && word[strlen(word) - 1] == '/') { // the folder that srun --bcast copied it to
        snprintf(path, PATH_MAX, "%sslurm_bcast_%u.%d_%s", word, ticket->job_id, ticket->step_id,
                 ticket->node);
        return path;
    }
    bool searched = word[0] != '/' && word[0] != '.';
    return searched && program_find(word, environment_get(spank, "PATH"), path) ? path : word;
}

void task_judge(spank_t spank, const struct ticket *ticket, const char *shim)
{
    int count = 0;
    uint32_t rank = 0;
    char **words = NULL;
    if (spank_get_item(spank, S_JOB_ARGV, &count, &words) != ESPANK_SUCCESS || count < 1 ||
        !words || !words[0] || spank_get_item(spank, S_TASK_GLOBAL_ID, &rank) != ESPANK_SUCCESS)
        return;

    // Nothing tells of --multi-prog but that the first word is no program, and the second its text.
    char path[PATH_MAX];
    char *own_words[MOST_WORDS + 1] = {0};
    enum program_kind kind = program_read(AT_FDCWD, resolve(spank, ticket, words[0], path)).kind;
    char *text = count > 1 && kind <= PROGRAM_UNKNOWN ? strdup(words[1]) : NULL;
    if (text && multi_prog_words(text, rank, own_words))
        words = own_words;

    struct start start = {resolve(spank, ticket, words[0], path), words, environment_all(spank),
                          .folder = AT_FDCWD};
    struct hindrance hindrance = handover_judge(&start, file_name_of(shim));
    if (hindrance.obstacle)
        obstacle_note(start.environment, hindrance.obstacle, hindrance.name);
    if (hindrance.withholds)
        environment_unload(spank, shim);
    free(text);
}
