// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/running_job.h"

#include <unistd.h>

enum { LABEL, ID, UID, STATE, NODES, NAME, FIELD_COUNT };

char **running_job_environment(void)
{
    static const char *const kept[] = {"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT",
                                       "WORKVIZ_CONF", NULL};
    static const char *const dropped[] = {"SLURM_", "_SLURM_", "SRUN_", "SQUEUE_", "WORKVIZ"};
    char **environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
            if (g_str_has_prefix(*name, dropped[i]) && !g_strv_contains(kept, *name))
                environment = g_environ_unsetenv(environment, *name);
    return g_environ_setenv(environment, "WORKVIZ", "off", true);
}

static char *ask_squeue(const char *id, GError **error)
{
    const char *command[] = {"squeue", "-h", "-t", "all", "-S", "i", "-o", "%i %A %U %T %D %j",
                             "-j",     id,   NULL};
    g_auto(GStrv) environment = running_job_environment();
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &errors, &status, error))
        return NULL;
    if (status == 0 || strstr(errors, "Invalid job id"))
        return g_steal_pointer(&output);
    error_set(error, "squeue: %.*s", (int)strcspn(errors, "\n"), errors);
    return NULL;
}

static bool add_component(const char *id, char **fields, struct running_job *job, GError **error)
{
    if (strtoul(fields[UID], NULL, 10) != getuid() && getuid() != 0)
        return FAIL(error, "job %s is not yours", id);
    if (strcmp(fields[STATE], "RUNNING") != 0)
        return FAIL(error, "job %s is not running, but %s", id, fields[STATE]);
    job->is_own = strtoul(fields[UID], NULL, 10) == getuid();
    const char *plus = strchr(fields[LABEL], '+');
    struct component component = {(uint32_t)strtoul(fields[ID], NULL, 10),
                                  (uint32_t)strtoul(fields[plus ? LABEL : ID], NULL, 10),
                                  plus ? (int32_t)strtol(plus + 1, NULL, 10) : -1,
                                  (uint32_t)strtoul(fields[NODES], NULL, 10)};
    if (job->component_count == 0) {
        g_strlcpy(job->label, plus ? id : fields[LABEL], sizeof job->label);
        g_strlcpy(job->name, fields[NAME], sizeof job->name);
    }
    job->components[job->component_count++] = component;
    job->nodes += component.nodes;
    return true;
}

bool running_job_find(const char *id, struct running_job *job, GError **error)
{
    g_autofree char *output = ask_squeue(id, error);
    if (!output)
        return false;
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    g_autofree char *leader = g_strconcat(id, "+", NULL);
    *job = (struct running_job){0};
    for (char **line = lines; *line && job->component_count < JOB_MOST_COMPONENTS; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", FIELD_COUNT);
        if (g_strv_length(fields) == FIELD_COUNT &&
            (strcmp(fields[LABEL], id) == 0 || strcmp(fields[ID], id) == 0 ||
             g_str_has_prefix(fields[LABEL], leader)) &&
            !add_component(id, fields, job, error))
            return false;
    }
    return job->component_count > 0 ||
           FAIL(error, "Slurm is not running a job %s; for one that has ended, use workviz job",
                id);
}
